-- The tree benchmarks' rows, and the memory that our tree promises.
BEGIN;
SELECT * FROM no_plan();
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 1000;

CREATE TEMP TABLE result (name text, nkeys int8, ours int8, core int8, node_counts jsonb);
INSERT INTO result
SELECT 'seq', nkeys, rt_mem_allocated, core_mem_allocated, node_counts
FROM bench_seq_search(0, 200000)
UNION ALL
SELECT 'half of the blocks', nkeys, rt_mem_allocated, core_mem_allocated, node_counts
FROM bench_shuffle_search(0, 200000, true)
UNION ALL
SELECT 'shared', nkeys, rt_mem_allocated, core_mem_allocated, node_counts
FROM bench_shuffle_search(0, 200000, false, true)
UNION ALL
SELECT 'fanout ' || f, nkeys, rt_mem_allocated, core_mem_allocated, node_counts
FROM unnest('{4, 15, 16, 17, 32, 64, 256}'::int[]) f, bench_fixed_height_search(f)
UNION ALL
SELECT 'churn ' || f, nkeys, rt_mem_allocated, core_mem_allocated, node_counts
FROM unnest('{4, 15, 16, 17, 32, 64, 256}'::int[]) f, bench_node_churn(f)
UNION ALL
SELECT 'random', nkeys, mem_allocated, core_mem_allocated, node_counts
FROM bench_load_random_int(1000000)
UNION ALL
SELECT 'random nodes', nkeys, mem_allocated, core_mem_allocated, node_counts
FROM bench_search_random_nodes(1000000)
UNION ALL
SELECT shape, nkeys, mem_allocated, core_mem_allocated, node_counts
FROM unnest('{dense_timestamps, medium_timestamps, sparse_timestamps, file_blocks}'::text[]) shape,
    bench_search_keys(shape, 300000);

SELECT is(count(core), CASE WHEN current_setting('server_version_num')::int >= 170000
                            THEN count(*) ELSE 0 END,
          'core figures are there from 17 on, and NULL before')
FROM result;

SELECT is_empty('SELECT * FROM result WHERE ours < 8 * nkeys',
                'no size is less than the values alone');

SELECT cmp_ok(ours::numeric, '<=', core * share, format('%s: at most %s of core''s memory', name, share))
FROM result,
    LATERAL (SELECT CASE name WHEN 'random' THEN 0.08 WHEN 'sparse_timestamps' THEN 0.2
                              ELSE 1.05 END) s(share)
WHERE core IS NOT NULL;

SELECT is(sum(value::int8), 65::numeric, 'two levels of fanout 64 are 65 nodes')
FROM result, jsonb_each_text(node_counts) WHERE name = 'churn 64';
SELECT is(sum(value::int8), (1280 + 5 + 1)::numeric, '327,680 consecutive keys are 1,286 nodes')
FROM result, jsonb_each_text(node_counts) WHERE name = 'fanout 256';

SELECT * FROM finish();
ROLLBACK;
