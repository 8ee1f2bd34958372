-- The shared stores: under parallel workers, and in little memory.

-- In a short run, each worker's first touch of the segments would weigh too much.
SET bench_radix_tree.max_lookups = 20000000;

SELECT format('CALL measure(%L, %L, %L)', 'parallel', workload || ' workers ' || workers,
	format('SELECT store, %s, peak_bytes, workers_launched, load_ms, lookup_ms, lookup_spread
		FROM bench_vacuum_parallel(%L, %s)', blocks, workload, workers))
FROM bench_workloads(), generate_series(1, 2) workers
WHERE workload IN ('uuid', 'oltp_2', 'oltp_20')
ORDER BY workload, workers \gexec

\C 'Parallel workers on a shared store'
SELECT benchmark, label(r) AS store, figure(r, 'workers_launched') AS launched, kb(r) AS "kB",
	tenths(r, 'load_ms') AS "load ms", tenths(r, 'lookup_ms') AS "lookup ms",
	x_time(r, 'load') AS "x load", x_time(r, 'lookup') AS "x lookup"
FROM runs r WHERE section = 'parallel' ORDER BY id;

-- The server's shared store makes a pass for each dead page: keep those few.
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 1000;

SELECT format('CALL run_vacuum(%L, %L, %L, %L, %s, %L)', 'passes', workload || ' in ' || work_mem,
	workload, ARRAY(SELECT store FROM bench_stores() WHERE available AND store ~ '^(core_)?tidstore(_shared)?$'),
	blocks, work_mem)
FROM (VALUES ('uuid', 20000), ('oltp_2', 40000)) AS w (workload, blocks),
	unnest('{64kB,128kB,256kB,1MB}'::text[]) work_mem
ORDER BY workload, pg_size_bytes(work_mem) \gexec

\C 'Index passes in little memory'
SELECT benchmark, contender, figure(r, 'index_passes') FROM runs r WHERE section = 'passes' ORDER BY id
\crosstabview
