-- Our radix tree against the server's lib/radixtree.h.

CALL run_tree('tree', 'load_random_int', 'bench_load_random_int(1000000)');
CALL run_tree('tree', 'seq_search', 'bench_seq_search(0, 1000000)');
CALL run_tree('tree', 'shuffle_search', 'bench_shuffle_search(0, 1000000)');

\if :full
CALL run_tree('tree', 'seq_search random_block', 'bench_seq_search(0, 2000000, true)');
CALL run_tree('tree', 'shuffle_search random_block', 'bench_shuffle_search(0, 2000000, true)');
CALL run_tree('tree', 'search_random_nodes', 'bench_search_random_nodes(10000000)');
\endif

SELECT format('CALL run_tree(%L, %L, %L)', 'tree', name || ' ' || fanout, format('bench_%s(%s)', name, fanout))
FROM unnest('{fixed_height_search,node_churn}'::text[]) name,
	unnest(CASE WHEN :'full' THEN '{4,15,16,17,32,64,256}' ELSE '{16}' END::int[]) fanout
ORDER BY name, fanout \gexec

\C 'Our radix tree (x: the server''s tree, in 17 and later, as a multiple of ours)'
SELECT * FROM show_tree('tree');

\C 'The same TIDs in a sorted array and an IntegerSet (x: as a multiple of our tree)'
SELECT benchmark, rival, kb(r.bytes) AS "kB", times(ratio(r.bytes, t.bytes)) AS "x memory",
	times(speedup(section, benchmark, 'load', 'radix_tree', rival)) AS "x load",
	times(speedup(section, benchmark, 'lookup', 'radix_tree', rival)) AS "x search"
FROM tree_runs t, unnest('{array,intset}'::text[]) rival,
	LATERAL (SELECT (whole_row->>(rival || '_mem_allocated'))::int8) AS r (bytes)
WHERE section = 'tree' AND r.bytes IS NOT NULL ORDER BY id, rival;
