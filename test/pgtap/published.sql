-- Figures that others published for the same inputs, at full size.
BEGIN;
SELECT plan(7);
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 1000;

SELECT results_eq('SELECT nkeys, array_mem_allocated FROM bench_seq_search(0, 1000000)',
                  'VALUES (1000000::int8, 180000000::int8)',
                  'a million blocks make a million keys and a 180 MB array');
SELECT is(nkeys, 9291812::int8, 'ten million filtered keys are 9,291,812 different ones')
FROM bench_search_random_nodes(10000000);

-- Masahiko Sawada, "PostgreSQL Meets ART", 2024
CREATE TEMP TABLE size AS
SELECT workload, store, peak_bytes / 1024.0 / 1024 AS mb
FROM unnest('{dense, uuid}'::text[]) workload,
    bench_vacuum(workload, ARRAY(SELECT store FROM bench_stores()
                                 WHERE available AND store IN ('array', 'core_tidstore')));

SELECT CASE WHEN mb IS NULL AND store = 'core_tidstore' THEN skip('needs PostgreSQL 17')
            WHEN store = 'core_tidstore' AND current_setting('debug_assertions')::bool
                THEN skip('assertions make its chunks larger')
            ELSE cmp_ok(abs(mb / expected - 1), '<', 0.005,
                        format('%s takes %s MB in %s', workload, expected, store)) END
FROM (VALUES ('dense', 'array', 286), ('dense', 'core_tidstore', 17.8),
             ('uuid', 'array', 143), ('uuid', 'core_tidstore', 28.4)) v(workload, store, expected)
    LEFT JOIN size USING (workload, store);

-- The thread "[PoC] Improve dead tuple storage for lazy vacuum"
SELECT is(dead_tids, 20000::int8, 'thread_sparse has 20,000 dead TIDs')
FROM bench_vacuum('thread_sparse', '{tidstore}');

SELECT * FROM finish();
ROLLBACK;
