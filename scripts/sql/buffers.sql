-- Our tree as the buffer mapping table, on generated tags and on this server's own.

-- Fill the shared buffers with tables of many sizes, and their indexes and maps.
\warn 'INFO:  filling the shared buffers'
SELECT format('CREATE UNLOGGED TABLE cached_%s (id int PRIMARY KEY, filler char(400))', n),
	format('INSERT INTO cached_%s SELECT i, %L FROM generate_series(1, %s) i', n, '', 1500000 / (n * n))
FROM generate_series(1, 100) n \gexec

SELECT format('CALL run_maps(%L, %L, %L)', 'buffers', with_workers(name, workers),
	format('(SELECT structure, buffers AS size, bytes FROM bench_buffer_map(%s, 100, %s))', buffers, workers))
FROM (VALUES ('real', 'NULL'), ('generated', '1000000')) AS t (name, buffers), unnest('{1,2}'::int[]) workers
ORDER BY name DESC, workers \gexec

SELECT format('DROP TABLE cached_%s', n) FROM generate_series(1, 100) n \gexec

\C 'Buffer mapping (x: as a multiple of radix_tree)'
SELECT benchmark, structure, size AS buffers, kb(bytes) AS "kB", map_ns(m, 'lookup') AS "lookup ns",
	map_times(m, 'lookup') AS "x lookup", map_times(m, 'fresh_lookup') AS "x fresh lookup",
	map_times(m, 'replace') AS "x replace", map_times(m, 'drop') AS "x drop"
FROM map_runs m WHERE section = 'buffers' ORDER BY id;
