-- What the tree benchmarks count.  Sizes are in test/pgtap/tree.sql.
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 50000;

SELECT nkeys, array_mem_allocated, lookups, height FROM bench_seq_search(0, 1000);
SELECT nkeys, array_mem_allocated, lookups, height FROM bench_shuffle_search(0, 10000);
SELECT nkeys, array_mem_allocated, lookups FROM bench_seq_search(0, 1000, random_block => true);
SELECT nkeys, array_mem_allocated, lookups FROM bench_shuffle_search(500, 1500, true, true);

-- Block numbers that do not fit 32 bits once shifted, and the last of all.
SELECT nkeys, lookups FROM bench_seq_search(8388600, 8388700);
SELECT nkeys, lookups FROM bench_shuffle_search(4294967000, 4294967296, shared => true);
SELECT nkeys, lookups FROM bench_seq_search(7, 8);

-- A single block may be left out.  Each call's own argument sets its seed, whatever the plan.
SELECT nkeys, count(*) FROM generate_series(1, 10) seed,
    bench_seq_search(0, 1 + 0 * set_config('bench_radix_tree.seed', seed::text, true)::int, true)
GROUP BY nkeys ORDER BY nkeys;

SELECT r.fanout, nkeys, height
FROM unnest('{1, 2, 4, 5, 6, 16, 17, 256}'::int[]) f, bench_fixed_height_search(f) r;

SELECT r.fanout, nkeys, height
FROM unnest('{2, 4, 16, 17, 48, 256}'::int[]) f, bench_node_churn(f) r;
SELECT nkeys FROM bench_node_churn(1);

SELECT nkeys, lookups FROM bench_load_random_int(1);
SELECT nkeys, lookups FROM bench_load_random_int(100000);
SELECT nkeys, lookups FROM bench_search_random_nodes(100000);

SELECT filter, nkeys
FROM unnest('{0, 255, 0xff, " 0XF0F ", 0x8000000000000001, 0xFFFFFFFFFFFFFFFF}'::text[]) filter,
    bench_search_random_nodes(10000, filter);

SELECT shape, nkeys, lookups
FROM unnest('{dense_timestamps, medium_timestamps, sparse_timestamps, " File_Blocks"}'::text[]) shape,
    bench_search_keys(shape, 20000);
