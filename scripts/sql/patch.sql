-- scripts/bench --patch: the server's tree against a changed copy of its header.

CREATE FUNCTION bench_patch_keys(shape text, number int4, OUT stock int8, OUT patched int8)
	AS 'bench_radix_tree' LANGUAGE C VOLATILE PARALLEL UNSAFE;
CREATE FUNCTION bench_patch_tids(workload text, blocks int4, OUT stock int8, OUT patched int8)
	AS 'bench_radix_tree' LANGUAGE C VOLATILE PARALLEL UNSAFE;

-- The sizes are small enough for many builds.  Each fanout fills one size of node.
CREATE TABLE patch_benchmarks (benchmark text, call text, id serial);
INSERT INTO patch_benchmarks VALUES
	('random_keys', $$bench_patch_keys('random', 100000)$$),
	('dense_timestamps', $$bench_patch_keys('dense_timestamps', 300000)$$),
	('sparse_timestamps', $$bench_patch_keys('sparse_timestamps', 100000)$$),
	('file_blocks', $$bench_patch_keys('file_blocks', 300000)$$),
	('fanout_4', $$bench_patch_keys('fanout', 4)$$),
	('fanout_16', $$bench_patch_keys('fanout', 16)$$),
	('fanout_48', $$bench_patch_keys('fanout', 48)$$),
	('fanout_256', $$bench_patch_keys('fanout', 256)$$),
	('tids_dense', $$bench_patch_tids('dense', 20000)$$),
	('tids_uuid', $$bench_patch_tids('uuid', 50000)$$),
	('tids_oltp_2', $$bench_patch_tids('oltp_2', 400000)$$);

CREATE PROCEDURE run_patch(benchmark text, call text) LANGUAGE sql
SET bench_radix_tree.max_lookups = 400000 AS $$
	CALL measure('patch', benchmark,
		format($query$SELECT c.* FROM %s, LATERAL (VALUES ('stock', NULL, stock), ('patched', NULL, patched)) c$query$, call));
$$;

SELECT format('CALL run_patch(%L, %L)', benchmark, call)
FROM patch_benchmarks WHERE benchmark = ANY (string_to_array(:'patch_benchmarks', ' ')) ORDER BY id \gexec
