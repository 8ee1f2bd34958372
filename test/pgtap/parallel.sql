-- A parallel pass equals the serial one, for every workload and shared store.
BEGIN;
SELECT plan(18);
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 30000;

SELECT set_eq($$SELECT store FROM bench_vacuum_parallel(blocks => 100)$$,
              $$SELECT store FROM bench_stores() WHERE available AND store LIKE '%shared'$$,
              'the default stores are the shared ones');

SELECT is(array_agg(DISTINCT ARRAY[p.dead_tids, p.lookups, p.matches]),
          ARRAY[ARRAY[s.dead_tids, s.lookups, s.matches]],
          workload || ' gives the serial answer with 0, 1, 2 and 4 workers')
FROM bench_workloads(),
    bench_vacuum(workload, '{array}', blocks => 12000) s,
    unnest('{0, 1, 2, 4}'::int[]) workers,
    bench_vacuum_parallel(workload, workers, NULL, 12000) p
GROUP BY workload, s.dead_tids, s.lookups, s.matches ORDER BY workload;

-- The input takes 7 MB, twice, and the server's store over 12 MB.
SET bench_radix_tree.memory_limit = '20MB';
SELECT CASE WHEN available THEN
    results_eq($$SELECT store, dead_tids, note ~ 'memory_limit' IS NOT TRUE
                 FROM bench_vacuum_parallel('dense', 2, NULL, 840000)$$,
               $$VALUES ('tidstore_shared', 94920000::int8, true),
                        ('core_tidstore_shared', NULL, false)$$,
               'a store that outgrows memory_limit gets a note')
    ELSE skip('needs PostgreSQL 17') END
FROM bench_stores() WHERE store = 'core_tidstore_shared';
SELECT CASE WHEN available THEN
    throws_ok($$SELECT bench_vacuum_parallel('dense', 2, '{core_tidstore_shared}', 840000)$$,
              '54000', NULL, 'or an error, if it is the only one')
    ELSE skip('needs PostgreSQL 17') END
FROM bench_stores() WHERE store = 'core_tidstore_shared';

SELECT * FROM finish();
ROLLBACK;
