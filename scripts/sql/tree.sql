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

\C 'Our radix tree, the server''s (in 17 and later), and the same TIDs in a sorted array and an IntegerSet'
SELECT * FROM show_trees('tree');
