-- Lookups where the server's store is at its best: tables so small that it fits the
-- CPU's cache, and so sparse that most of its searches end early.

SELECT ARRAY['tidstore', 'tidstore_batch', server_store()] AS stores \gset

SELECT format('CALL run_vacuum(%L, %L, %L, %L, %s, NULL, %s, %s, %L)', section,
	format('%s x %s, %s%% dead, %s', blocks, rows_per_block, percent, index_order),
	'oltp_2', :'stores', blocks, rows_per_block, percent / 100, index_order)
FROM (VALUES ('small', 5000, 61, 1), ('small', 5000, 226, 5), ('small', 10000, 61, 0.1), ('small', 10000, 157, 10),
		('small', 20000, 61, 2), ('small', 20000, 61, 25), ('small', 20000, 226, 1),
		('middling', 400000, 61, 1), ('middling', 400000, 61, 5), ('middling', 400000, 226, 2))
		AS t (section, blocks, rows_per_block, percent),
	unnest('{shuffled,heap}'::text[]) index_order \gexec

-- Drawing the TIDs takes a moment, where a workload would pass over every block.
CREATE FUNCTION random_tids(blocks int8, count int8) RETURNS tid[]
	RETURN ARRAY(SELECT format('(%s,%s)', floor(random() * blocks), 1 + floor(random() * 61))::tid
		FROM generate_series(1, count));

SELECT 'SET seed = 0', format('CALL run_stores(%L, %L, %s, %L)', terabytes || ' tb',
	format('%s tb, a dead row in %s blocks', terabytes, one_in), blocks,
	format('bench_vacuum_tids(random_tids(%s, %s), random_tids(%1$s, 1000000), %3$L)', blocks, blocks / one_in, with_user_stores(:'stores')))
FROM (VALUES (3, 1000), (3, 10000), (3, 70000), (24, 70000)) AS t (terabytes, one_in),
	CAST(terabytes * 2 ^ 27 AS int8) blocks \gexec

\C 'Small, middling and very sparse tables'
SELECT * FROM show_stores('small', 'middling', '3 tb', '24 tb');
