-- bench_bitmap.  It checks each page of both bitmaps itself, so a call that returns was right.
BEGIN;
SELECT no_plan();
SET bench_radix_tree.repeats = 1;

-- This comes first, as the kernel keeps only the process's highest mark.  The input takes
-- 12 MB, and the server's hash table would take 75 MB while it doubles.
CREATE FUNCTION most_resident_kb() RETURNS int8
    RETURN substring(pg_read_file('/proc/self/status', 0, 4096, true) FROM 'VmHWM:\s*(\d+)')::int8;
CREATE TABLE before AS SELECT most_resident_kb() AS kb;
SET bench_radix_tree.memory_limit = '70MB';
SELECT is(note, 'does not fit in bench_radix_tree.memory_limit', 'the server''s bitmap is stopped')
FROM bench_bitmap(1000000000, 1, '{0.001}', work_mem => '1TB') WHERE store = 'tidbitmap';
SELECT CASE WHEN kb IS NULL OR pg_read_file('/proc/self/maps', 0, 1000000, true) LIKE '%libasan%' THEN skip('no figure from Linux')
    ELSE cmp_ok(most_resident_kb() - kb, '<=', 70 * 1024::int8, 'before the process has grown by more than memory_limit') END
FROM before;
RESET bench_radix_tree.memory_limit;

SELECT results_eq($$SELECT store, input_tids, pages, lossy_pages, heap_ms, rows_visited, rows_returned, note
                    FROM bench_bitmap(1000, 50, '{1, 1}')$$,
                  $$SELECT store, 100000::int8, 1000::int8, 0::int8, NULL::float8, NULL::int8, NULL::int8, NULL::text
                    FROM unnest('{tidbitmap,tidstore}'::text[]) store$$,
                  'a row for each bitmap, with no heap');
SELECT results_eq($$SELECT phase FROM bench_ratios() WHERE contender = 'tidbitmap' AND verdict = 'baseline'$$,
                  ARRAY['build', 'combine', 'iterate', 'total'], 'the phases, with the server''s as the baseline');
SELECT is((SELECT sum(ns) FILTER (WHERE phase <> 'total') - sum(ns) FILTER (WHERE phase = 'total') FROM bench_samples()),
          0::numeric, 'the total is the sum of the others');

CREATE TEMP TABLE ample AS
SELECT operation, index_order, selectivity, b.*
FROM unnest('{and,or}'::text[]) operation, unnest('{shuffled,heap,runs}'::text[]) index_order,
    (VALUES ('{0.02}'::float8[]), ('{0, 0.1}'), ('{0.001, 0.3}'), ('{0.2, 0.1, 0.5}')) v (selectivity),
    bench_bitmap(6000, 70, selectivity, operation, index_order, '64MB') b;
SELECT is(count(DISTINCT (input_tids, pages, lossy_pages)), 1::int8,
          format('%s of %s: the same for both bitmaps and in every order', operation, selectivity))
FROM ample GROUP BY operation, selectivity;
SELECT ok(input_tids BETWEEN 8000 AND 8800 AND pages BETWEEN 4400 AND 4700, 'rows match at the given rate')
FROM ample WHERE selectivity = '{0.02}' LIMIT 1;
SELECT is_empty('SELECT * FROM ample WHERE lossy_pages > 0 OR note IS NOT NULL', 'nothing is lossy');

-- The server's hash table has 48 bytes an entry, and exists twice while it doubles.
SELECT ok(peak_bytes > 1.5 * 48 * 8192, 'the peak is taken within a call')
FROM ample WHERE store = 'tidbitmap' AND selectivity = '{0.02}' LIMIT 1;

CREATE TEMP TABLE scarce AS
SELECT work_mem, blocks, tids, b.*
FROM unnest('{64kB,300kB}'::text[]) work_mem, unnest('{shuffled,heap,runs}'::text[]) index_order,
    (VALUES (3000, 291), (60000, 61), (3000000, 20)) v (blocks, rows), unnest('{2000,150000}'::float8[]) tids,
    bench_bitmap(blocks, rows, ARRAY[tids / blocks / rows], 'and', index_order, work_mem) b
WHERE store = 'tidstore';
SELECT is_empty('SELECT * FROM scarce WHERE peak_bytes > pg_size_bytes(work_mem) AND (blocks, tids) <> (3000000, 150000)',
                'ours keeps to work_mem');
SELECT is_empty('SELECT * FROM scarce WHERE peak_bytes > greatest(pg_size_bytes(work_mem), blocks / 8 * 1.4)',
                'unless that is too little for a bit a page');
SELECT is_empty($$SELECT * FROM scarce WHERE (lossy_pages > 0) <> (note LIKE 'lossy for want of work_mem%' IS TRUE)$$,
                'it says so when it is lossy');
SELECT is_empty($$SELECT * FROM scarce WHERE work_mem = '64kB' AND tids > 2000 AND lossy_pages = 0$$, 'as it must be here');
SELECT is_empty($$SELECT * FROM scarce WHERE work_mem = '300kB' AND tids = 2000 AND lossy_pages > 0$$, 'and need not be here');

CREATE FUNCTION peak_with_seed(seed int) RETURNS int8 LANGUAGE sql AS $$
    SELECT set_config('bench_radix_tree.seed', seed::text, true);
    SELECT peak_bytes FROM bench_bitmap(300000, 291, '{0.0011237686139747996}', 'or', 'runs', '64kB') WHERE store = 'tidstore'
$$;
SELECT cmp_ok(max(peak_with_seed(seed)), '<=', 65536::int8, 'also where its lossy pages take most of that')
FROM generate_series(1, 8) seed;
RESET bench_radix_tree.seed;
SELECT cmp_ok(max(pages) FILTER (WHERE store = 'tidstore'), '<=', max(pages) FILTER (WHERE store = 'tidbitmap'),
              'in a huge table it visits no more pages than the server''s')
FROM bench_bitmap(100000000, 1, '{0.0002}', work_mem => '64kB');

SELECT ok(peak_bytes <= 65536 * CASE operation WHEN 'and' THEN 2 ELSE 1 END,
          format('%s of %s in 64kB', operation, selectivity))
FROM unnest('{and,or}'::text[]) operation,
    (VALUES ('{0.05, 0.05}'::float8[]), ('{0.0002, 0.3}'), ('{0.3, 0.01, 0.1}'), ('{0.3, 0.0002}')) v (selectivity),
    bench_bitmap(30000, 40, selectivity, operation, work_mem => '64kB')
WHERE store = 'tidstore';
SELECT is(lossy_pages, 0::int8, 'a small exact first input keeps the result exact')
FROM bench_bitmap(30000, 40, '{0.0002, 0.3}', work_mem => '64kB') WHERE store = 'tidstore';

SET work_mem = '64kB';
SELECT ok(lossy_pages > 0, 'NULL is the setting') FROM bench_bitmap(5000, 10, '{0.5}') WHERE store = 'tidbitmap';
SELECT lives_ok($$SELECT bench_bitmap(4294967295, 291, '{1e-9}', work_mem => '4MB')$$, 'the largest table');

SELECT throws_ok('SELECT bench_bitmap(' || arguments || ')', state, NULL, arguments)
FROM (VALUES ($$0, 1, '{1}'$$, '22023'), ($$4294967296, 1, '{0}'$$, '22023'), ($$1, 292, '{1}'$$, '22023'),
    ($$1, 1, '{}'$$, '22023'), ($$1, 1, '{1.5}'$$, '22023'), ($$1, 1, '{NaN}'$$, '22023'), ($$1, 1, '{NULL}'$$, '22004'),
    ($$1, 1, NULL$$, '22004'), ($$1, 1, array_fill(1::float8, '{101}')$$, '22023'), ($$1, 1, '{1}', 'xor'$$, '22023'),
    ($$1, 1, '{1}', 'and', 'sorted'$$, '22023'), ($$1, 1, '{1}', work_mem => '1kB'$$, '22023'),
    ($$4294967295, 291, '{0.5}'$$, '54000')) v (arguments, state);

SET bench_radix_tree.memory_limit = '16MB';
SELECT results_eq($$SELECT pages IS NULL, note FROM bench_bitmap(1000000, 10, '{0.03}', work_mem => '1GB')$$,
                  $$VALUES (true, 'does not fit in bench_radix_tree.memory_limit'), (false, NULL)$$,
                  'a bitmap that outgrows memory_limit gets a note');

SELECT * FROM finish();
ROLLBACK;
