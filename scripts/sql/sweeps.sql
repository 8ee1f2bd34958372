-- How the stores follow the share of dead rows, and the trees the fanout.

SET bench_radix_tree.max_lookups = 500000;

SELECT format('CALL run_vacuum(%L, %L, %L, NULL, blocks => 400000, dead_fraction => %s)',
	'sweeps', 'dead_fraction ' || fraction, 'oltp_2', fraction)
FROM unnest('{0.0001,0.001,0.003,0.01,0.03,0.1,0.3,0.6,0.9}'::numeric[]) fraction \gexec

SELECT format('CALL run_tree(%L, %L, %L)',
	'sweeps', 'fanout ' || fanout, format('bench_fixed_height_search(%s)', fanout))
FROM unnest('{2,3,4,5,8,9,12,15,16,17,24,32,33,48,49,64,65,96,128,192,256}'::int[]) fanout \gexec

\C 'Rows dead at random'
SELECT * FROM show_stores('sweeps');
\C 'The trees by fanout'
SELECT * FROM show_trees('sweeps');
