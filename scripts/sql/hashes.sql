-- The trees against hash tables and a sorted array, each on the same keys.

SELECT format('CALL run_maps(%L, %L, %L)', 'hashes', name,
	format('(SELECT structure, nkeys AS size, bytes FROM bench_keys(ARRAY(SELECT %s FROM generate_series(1, %s::int8) i ORDER BY %s)))',
		key, count, arrival))
FROM (VALUES
	('random', 'hashint8extended(i, 0)', 1000000, 'i'),
	('random, few', 'hashint8extended(i, 0)', 10000, 'i'),
	('dense, in order', 'i', 1000000, 'i'),
	('dense, shuffled', 'i', 1000000, 'hashint8extended(i, 0)'),
	('timestamps, in order', '1700000000000000 + i * 1000 + abs(hashint8(i) % 1000)', 1000000, 'i')
) AS k (name, key, count, arrival) \gexec

\C 'Our tree against other maps, in ns a key (x: as a multiple of ours)'
SELECT benchmark, structure, tenths(ratio(bytes, size)) AS "bytes a key",
	map_ns(m, 'lookup') AS "find ns", map_times(m, 'load') AS "x insert", map_times(m, 'lookup') AS "x find",
	map_times(m, 'miss') AS "x miss", map_times(m, 'range') AS "x range", map_times(m, 'delete') AS "x delete"
FROM map_runs m WHERE section = 'hashes' ORDER BY id;
