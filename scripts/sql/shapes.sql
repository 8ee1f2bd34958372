-- Tables unlike the named workloads, to show whether the gains are general.

SELECT format('CALL run_shape(%L, %2$L, %2$L, %s)', 'shapes', workload, blocks) FROM bench_vacuum_shapes() \gexec

\C 'Other shapes of table'
SELECT * FROM show_stores('shapes');
