-- Ten times the size, with blocks set in order and at random, and over 1 GB.

SELECT format('CALL run_vacuum(%L, %L, %L, %L, %s)',
	'scaling', workload || ' x' || scale, workload, '{tidstore}', blocks * scale)
FROM bench_workloads(), unnest('{1,10}'::int[]) scale
WHERE workload IN ('oltp_2', 'narrow_5') ORDER BY workload, scale \gexec

SELECT format('CALL run_shape(%L, %L, %L, %s)',
	'scaling', workload || ' x' || scale, workload, blocks / 10 * scale)
FROM bench_vacuum_shapes(), unnest('{1,10}'::int[]) scale
WHERE workload = 'random_load' ORDER BY scale \gexec

SET bench_radix_tree.repeats = 1;
CALL run_vacuum('scaling', 'over 1 gb', 'uuid', '{tidstore}',
	blocks => 6600000, rows_per_block => 2048, dead_fraction => 0.1);

\C 'At ten times the size'
SELECT benchmark, label(r) AS store, size AS blocks, figure(r, 'dead_tids') AS dead_tids, kb(r) AS "kB",
	tenths(r, 'load_ms') AS "load ms", tenths(r, 'iterate_ms') AS "iterate ms", tenths(r, 'lookup_ns') AS "lookup ns"
FROM runs r WHERE section = 'scaling' ORDER BY id;
