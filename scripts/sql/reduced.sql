-- Memory at a tenth of each workload's size, where fixed costs weigh more.

SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 100000;

SELECT format('CALL run_vacuum(%L, %2$L, %2$L, %L, %s)',
	'reduced', workload, ARRAY['tidstore', server_store()], blocks / 10)
FROM bench_workloads() \gexec

\C 'Memory at a tenth of the size'
SELECT benchmark, store, "kB", "x memory" FROM show_stores('reduced');
