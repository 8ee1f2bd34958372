-- The trees against hash tables and a sorted array, each on the same keys.

SELECT format('CALL measure(%L, %L, %L)', 'hashes', name,
	format('SELECT structure, nkeys, bytes FROM bench_keys(ARRAY(SELECT %s FROM generate_series(1, %s::int8) i ORDER BY %s))',
		key, count, arrival))
FROM (VALUES
	('random', 'hashint8extended(i, 0)', 1000000, 'i'),
	('random, 32 bits', 'hashint8extended(i, 0) & 4294967295', 1000000, 'i'),
	('sparse timestamps, shuffled', '1700000000000000 + i * 1000000 + abs(hashint8(i) % 1000000)', 1000000, 'hashint8extended(i, 0)'),
	('random, few', 'hashint8extended(i, 0)', 10000, 'i'),
	('dense, in order', 'i', 1000000, 'i'),
	('dense, shuffled', 'i', 1000000, 'hashint8extended(i, 0)'),
	('timestamps, in order', '1700000000000000 + i * 1000 + abs(hashint8(i) % 1000)', 1000000, 'i')
) AS k (name, key, count, arrival) \gexec

CALL measure('hashes', 'uuids',
	'SELECT structure, nkeys, bytes FROM bench_wide_keys(ARRAY(SELECT md5(i::text)::uuid FROM generate_series(1, 1000000) i))');

\C 'Our tree against other maps, in ns a key'
SELECT benchmark, label(r) AS structure, round(bytes::numeric / size, 1) AS "bytes a key",
	round_ns(r, 'lookup') AS "find ns", x_time(r, 'load') AS "x insert", x_time(r, 'lookup') AS "x find",
	x_time(r, 'miss') AS "x miss", x_time(r, 'range') AS "x range", x_time(r, 'delete') AS "x delete"
FROM runs r WHERE section = 'hashes' ORDER BY id;
