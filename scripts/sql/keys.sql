-- Keys such as other users of the tree would have.

SELECT format('CALL run_tree(%L, %L, %L)', 'keys', shape, format('bench_search_keys(%L)', shape))
FROM unnest('{dense_timestamps,medium_timestamps,sparse_timestamps,file_blocks}'::text[]) shape \gexec

\C 'The trees on other keys'
SELECT * FROM show_trees('keys');
