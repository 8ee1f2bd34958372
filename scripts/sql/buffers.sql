-- Our tree as the buffer mapping table, on generated tags and on this server's own.

-- Fill the shared buffers with tables of many sizes, and their indexes and maps.
\warn 'INFO:  filling the shared buffers'
SELECT format('CREATE UNLOGGED TABLE cached_%s (id int PRIMARY KEY, filler char(400))', n),
	format('INSERT INTO cached_%s SELECT i, %L FROM generate_series(1, %s) i', n, '', 1500000 / (n * n))
FROM generate_series(1, 100) n \gexec

SELECT format('CALL measure(%L, %L, %L)', 'buffers', name || ' workers ' || workers,
	format('SELECT structure, buffers, bytes FROM bench_buffer_map(%s, 100, %s)', buffers, workers))
FROM (VALUES ('real', 'NULL'), ('generated', '1000000')) AS t (name, buffers), unnest('{1,2}'::int[]) workers
ORDER BY name DESC, workers \gexec

SELECT format('DROP TABLE cached_%s', n) FROM generate_series(1, 100) n \gexec

\C 'Buffer mapping'
SELECT benchmark, label(r) AS structure, size AS buffers, kb(r) AS "kB", round_ns(r, 'lookup') AS "lookup ns",
	x_time(r, 'lookup') AS "x lookup", x_time(r, 'fresh_lookup') AS "x fresh lookup",
	x_time(r, 'replace') AS "x replace", x_time(r, 'drop') AS "x drop"
FROM runs r WHERE section = 'buffers' ORDER BY id;
