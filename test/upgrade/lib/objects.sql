-- What a user of the release :release may have built on it: a view on every function, a table of
-- that function's rows, and rights of their own.

CREATE EXTENSION bench_radix_tree;

CREATE TABLE orders AS SELECT generate_series(1, 2000) AS id;
CREATE INDEX orders_id ON orders (id);

CREATE TABLE calls (function name, arguments text);
INSERT INTO calls VALUES
	('bench_stores', ''),
	('bench_workloads', ''),
	('bench_vacuum_shapes', ''),
	('bench_info', ''),
	('bench_seq_search', 'minblk => 0, maxblk => 100, random_block => true, shared => true'),
	('bench_shuffle_search', '0, 100'),
	('bench_fixed_height_search', 'fanout => 2'),
	('bench_load_random_int', 'cnt => 1000'),
	('bench_search_random_nodes', $$cnt => 1000, filter => '0xFF00FF'$$),
	('bench_search_keys', $$shape => 'file_blocks', cnt => 1000$$),
	('bench_node_churn', 'fanout => 5'),
	('bench_vacuum', $$workload => 'uuid', stores => '{all}', work_mem => '1MB', blocks => 100,
		rows_per_block => 50, dead_fraction => 0.5, index_order => 'heap'$$),
	('bench_vacuum_shape', $$shape => 'skewed', blocks => 1000$$),
	('bench_vacuum_pattern', $$blocks => 100, dead_per_block => 10, offset_step => 2,
		consecutive_blocks => 1, block_step => 3, shuffle => false$$),
	('bench_vacuum_tids', $$dead => '{"(1,1)","(7,2)"}', probes => '{"(1,1)","(1,2)"}'$$),
	('bench_vacuum_parallel', $$workload => 'dense', workers => 0, blocks => 100$$),
	('bench_vacuum_table', $$rel => 'orders'$$),
	('bench_vacuum_advice', $$rel => 'orders', work_mem => '1MB', extra_dead => '{"(0,1)"}', use_model => true$$),
	('bench_vacuum_ranking', $$rel => 'orders', extra_dead => '{"(0,1)"}'$$),
	('bench_btree_search', $$idx => 'orders_id', variants => '{core,shape}'$$),
	('bench_btree_layout', $$idx => 'orders_id', layouts => '{veb}'$$);

INSERT INTO calls SELECT * FROM (VALUES
	('bench_bitmap', $$blocks => 1000, rows_per_block => 50, selectivity => '{0.1, 0.2}', operation => 'or',
		index_order => 'heap', work_mem => '1MB'$$),
	('bench_bitmap_scan', $$rel => 'orders', conditions => '{id < 100, id > 50}', operation => 'and', work_mem => '1MB'$$),
	('bench_vacuum_plan', $$rel => 'orders', work_mem => '1MB', moment => 'released', delete_where => 'id < 500'$$),
	('bench_vacuum_settings', $$moment => 'now', scale => 2, sample_pages => 100$$),
	('bench_vacuum_blockers', $$rel => 'orders'$$),
	('bench_dead_tids', $$rel => 'orders'$$),
	('bench_concurrent', $$readers => 1, writers => 0, nkeys => 1000, key_shape => 'dense'$$),
	('bench_buffer_map', 'buffers => 1000, relations => 10, workers => 0'),
	('bench_keys', $$keys => '{1, 5, 9}', structures => '{radix_tree}'$$),
	-- These two show the latest call, which the first one makes.
	('bench_ratios', $$baseline => (SELECT min(structure) FROM bench_keys('{1, 5, 9}', '{radix_tree}'))$$),
	('bench_samples', '')) since_1_1
WHERE :release >= 1.1;

SELECT format('CREATE VIEW %I AS SELECT * FROM %I(%s)', 'view_' || function, function, arguments),
	format('CREATE TABLE %I AS TABLE %I', 'rows_' || function, 'view_' || function),
	format('CREATE TABLE %I AS SELECT r AS whole FROM %I(%s) r', 'typed_' || function, function, arguments)
FROM calls \gexec

GRANT EXECUTE ON FUNCTION bench_vacuum_tids TO analyst;
GRANT SELECT ON view_bench_vacuum_tids TO analyst;
REVOKE EXECUTE ON FUNCTION bench_info FROM PUBLIC;

-- A row without what may differ between calls or releases: times, sizes, the tree's shape, wording.
CREATE FUNCTION answers(r anyelement) RETURNS jsonb LANGUAGE sql AS $$
	SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(r))
	WHERE key !~ '_ms$|_ns$|^ns_|spread|speedup|bytes|allocated|_kb$|^value$|description|note|cache_lines'
		'|_us$|second|pages_read|pages_dirtied|^reason$|^height$|^node_counts$'
		AND NOT (to_jsonb(r) ? 'contender' AND key NOT IN ('phase', 'contender'))
		-- On 14 this follows the size of pg_depend, to which these very views add.
		AND NOT (to_jsonb(r) @> '{"name": "shared_memory"}' AND key = 'recommended')
$$;
