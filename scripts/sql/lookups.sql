-- Lookups where the server's store is at its best: tables so small that it fits the
-- CPU's cache, and so sparse that most of its searches end early.

SELECT available('tidstore', 'tidstore_batch', server_store()) AS stores \gset

SELECT format('CALL run_vacuum(%L, %L, %L, %L, NULL, %s, %s, %s, %L)', section,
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

CREATE PROCEDURE run_sparse(section text, benchmark text, blocks int8, one_in int, stores text[])
BEGIN ATOMIC
	SELECT progress(benchmark), setseed(0);
	INSERT INTO vacuum_runs
	SELECT section, benchmark, blocks, 'shuffled', v.*
	FROM bench_vacuum_tids(random_tids(blocks, blocks / one_in), random_tids(blocks, 1000000), with_user_stores(stores)) v;
	SELECT keep_rounds(section, benchmark);
END;

SELECT format('CALL run_sparse(%L, %L, %s, %s, %L)', terabytes || ' tb',
	format('%s tb, a dead row in %s blocks', terabytes, one_in), terabytes * 2 ^ 27, one_in, :'stores')
FROM (VALUES (3, 1000), (3, 10000), (3, 70000), (24, 70000)) AS t (terabytes, one_in) \gexec

\C 'Lookups: how many times faster tidstore is than the server''s, and its batch than it'
SELECT benchmark, kb(peak_bytes) AS "kB", kb(rival_bytes) AS "server kB",
	tenths((round_time(section, benchmark, 'lookup', store)).value) AS "lookup ns", times(lookup) AS single,
	times(speedup(section, benchmark, 'lookup', 'tidstore_batch', store)) AS batch
FROM vacuum_ratios
WHERE section IN ('small', 'middling', '3 tb', '24 tb') AND store = 'tidstore' AND rival = server_store() ORDER BY id;
