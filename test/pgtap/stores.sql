-- All stores agree, with each other and with SQL, in one pass or in many.
BEGIN;
SELECT * FROM no_plan();
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 10000;

CREATE TEMP VIEW available AS SELECT store FROM bench_stores() WHERE available;

SELECT set_eq($$SELECT store FROM bench_vacuum('uuid', '{all}', blocks => 10)$$,
              'TABLE available', '{all} is every available store');
SELECT set_eq($$SELECT store FROM bench_vacuum(blocks => 10)$$,
              $$SELECT * FROM available WHERE store IN
                ('array_minmax', 'intset', 'core_tidstore', 'roaring', 'tidstore')$$,
              'the default stores are those of five that are available');
SELECT throws_ok(format($$SELECT bench_vacuum('uuid', '{%s}')$$, store), '0A000',
                 NULL, store || ' says that this build lacks it')
FROM bench_stores() WHERE NOT available;

CREATE TEMP TABLE result AS
SELECT workload, work_mem, r.*
FROM bench_workloads(), unnest('{NULL, 256kB}'::text[]) work_mem,
    bench_vacuum(workload, '{all}', work_mem, 1200) r
UNION ALL
SELECT workload, NULL, r.*
FROM bench_vacuum_shapes(), bench_vacuum_shape(workload, '{all}', NULL, 600) r;

SELECT is(count(DISTINCT (dead_tids, dead_blocks, lookups, matches)), 1::int8,
          'all stores agree on ' || workload)
FROM result
WHERE store <> 'none' AND (workload <> 'random_load' OR note IS NULL)
GROUP BY workload ORDER BY workload;

SELECT is_empty($$SELECT * FROM result WHERE store = 'none' AND (matches, peak_bytes) <> (0, 0)$$,
                'none finds nothing and holds nothing');
SELECT is_empty($$SELECT * FROM result WHERE work_mem IS NULL AND index_passes <> 1$$,
                'with no work_mem there is one pass');
SELECT is_empty($$SELECT * FROM result WHERE store <> 'none' AND peak_bytes <= 0$$,
                'every store reports its memory');
SELECT is_empty($$SELECT * FROM result WHERE lookup_spread <> 0$$,
                'a single repeat has no spread');

-- Against SQL's own count, on TIDs with every offset and wide gaps.
SET bench_radix_tree.max_lookups = 0;
CREATE TEMP TABLE given AS
SELECT format('(%s,%s)', base + abs(hashint4(i)) % 3000 * 7 / 3, 1 + abs(hashint4(-i)) % width)::tid AS tid,
    i % 3 = 0 AS is_dead, base, width
FROM generate_series(1, 30000) i,
    (VALUES (0::int8, 5), (8388000, 291), (4294960000, 2048)) v(base, width);

SELECT is(array_agg(DISTINCT ARRAY[r.dead_tids, r.matches]), ARRAY[ARRAY[g.dead_tids, g.matches]],
          format('all stores agree with SQL on offsets up to %s', width))
FROM (SELECT width,
          array_agg(tid) FILTER (WHERE is_dead) AS dead,
          array_agg(tid) AS probes,
          count(DISTINCT tid) FILTER (WHERE is_dead) AS dead_tids,
          count(*) FILTER (WHERE tid IN (SELECT tid FROM given WHERE is_dead)) AS matches
      FROM given GROUP BY width) g,
    unnest('{NULL, 64kB}'::text[]) work_mem,
    bench_vacuum_tids(dead, probes, ARRAY(SELECT * FROM available WHERE store NOT IN ('none', 'core_tidstore_shared')),
                      work_mem) r
GROUP BY width, g.dead_tids, g.matches;

-- Probes are sampled evenly: here the first quarter of them are dead.
SET bench_radix_tree.max_lookups = 1000;
SELECT ok(lookups = 1000 AND matches BETWEEN 240 AND 260,
          format('%s given probes are sampled evenly', n))
FROM unnest('{1001, 1999, 2004, 50000}'::int[]) n,
    LATERAL (SELECT array_agg(format('(%s,1)', i)::tid) AS tids FROM generate_series(1, n) i) p,
    bench_vacuum_tids(tids[:n / 4], tids, '{tidstore}');
SELECT ok(lookups = 1000 AND matches BETWEEN 240 AND 260,
          format('a workload is sampled evenly in %s order', index_order))
FROM unnest('{heap, shuffled}'::text[]) index_order,
    bench_vacuum('tail', '{tidstore}', NULL, 10000, 100, 0.25, index_order);

SELECT ok(abs(est_total_ms - (load_ms + iterate_ms + lookup_ns * 1e6 * index_passes / 1e6))
              < 1e-3 * est_total_ms AND index_passes > 1,
          'est_total_ms covers all index entries and all passes')
FROM bench_vacuum('uuid', '{array}', '256kB', 10000, 100);

-- Passes fall as work_mem rises.
CREATE TEMP TABLE passes AS
SELECT store, kb, index_passes, peak_bytes, matches,
    lag(index_passes) OVER (PARTITION BY store ORDER BY kb) AS passes_before
FROM unnest('{128, 256, 1024, 65536}'::int[]) kb,
    bench_vacuum('narrow_5', ARRAY(SELECT * FROM available WHERE store NOT IN ('none', 'core_tidstore_shared')),
                 kb::text, 12000);

SELECT ok(bool_and(index_passes <= passes_before) AND max(index_passes) > 1 AND
              min(index_passes) = 1 AND count(DISTINCT matches) = 1,
          format('the passes of %s fall to one as work_mem rises', store))
FROM passes GROUP BY store ORDER BY store;

-- A store is full once it is over, and its last step of growth may double it.
SELECT is_empty($$SELECT * FROM passes
                  WHERE store NOT LIKE '%shared' AND
                      peak_bytes > kb * 1024 * 2$$,
                'the local stores stay within twice work_mem');

SELECT * FROM finish();
ROLLBACK;
