-- The shared stores: under parallel workers, and in little memory.

-- In a short run, each worker's first touch of the segments would weigh too much.
SET bench_radix_tree.max_lookups = 20000000;

SELECT format('INSERT INTO parallel_runs SELECT %L, %s, %s, p.*
		FROM progress(%L), bench_vacuum_parallel(%1$L, %3$s) p',
	workload, blocks, workers, format('%s with workers = %s', workload, workers)),
	format('DO $$ BEGIN PERFORM keep_rounds(%L, %L); END $$', 'parallel', with_workers(workload, workers))
FROM bench_workloads(), generate_series(1, 2) workers
WHERE workload IN ('uuid', 'oltp_2', 'oltp_20')
ORDER BY workload, workers \gexec

\C 'Parallel workers on a shared store (x: as a multiple of tidstore_shared)'
SELECT benchmark, store, workers_launched AS workers, kb(peak_bytes) AS "kB",
	tenths(load_ms) AS "load ms", tenths(lookup_ms) AS "lookup ms",
	times(speedup('parallel', call, 'lookup', 'tidstore_shared', store)) AS "x lookup",
	CASE WHEN parallel_runs.workers > 1 THEN times(ratio(round_time('parallel', with_workers(benchmark, 1), 'lookup', store),
		round_time('parallel', call, 'lookup', store))) END AS "against one worker",
	CASE WHEN parallel_runs.workers > 1 THEN times(ratio(round_time('parallel', with_workers(benchmark, 1), 'load', store),
		round_time('parallel', call, 'load', store))) END AS "its load"
FROM parallel_runs, with_workers(benchmark, parallel_runs.workers) AS call
ORDER BY 1, 2, 3;

-- The server's shared store makes a pass for each dead page: keep those few.
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 1000;

SELECT format('CALL run_vacuum(%L, %L, %L, %L, %L, %s)', 'passes', workload || ' in ' || work_mem,
	workload, available('tidstore', 'tidstore_shared', 'core_tidstore', 'core_tidstore_shared'),
	work_mem, blocks)
FROM (VALUES ('uuid', 20000), ('oltp_2', 40000)) AS w (workload, blocks),
	unnest('{64kB,128kB,256kB,1MB}'::text[]) work_mem
ORDER BY workload, pg_size_bytes(work_mem) \gexec

\C 'Index passes in little memory'
SELECT benchmark, store, index_passes FROM vacuum_runs WHERE section = 'passes' ORDER BY id
\crosstabview
