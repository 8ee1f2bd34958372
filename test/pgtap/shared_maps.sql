-- bench_concurrent and bench_buffer_map, which check each answer themselves.
BEGIN;
SELECT * FROM no_plan();
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 2000;

CREATE TEMP VIEW structures AS
SELECT structure FROM unnest('{radix_tree_concurrent, radix_tree, core_radix_tree, dshash}'::text[]) structure
WHERE structure <> 'core_radix_tree' OR current_setting('server_version_num')::int >= 170000;

-- What a note says on the cores depends on the machine: see server/workers.
CREATE FUNCTION pg_temp.but_cores(note text) RETURNS text
RETURN nullif(regexp_replace(note, '(; )?more workers than cores.*', ''), '');

SELECT results_eq(
    format('SELECT structure, workers_launched, reads_per_second > 0, writes_per_second > 0, pg_temp.but_cores(note)
            FROM bench_concurrent(%s, %s, %s, %L)', readers, writers, nkeys, shape),
    format('SELECT structure, %s, nullif(%s > 0, false), nullif(%s > 0, false), NULL::text FROM structures',
           readers + writers, readers, writers),
    format('%s read and %s write %s %s keys', readers, writers, nkeys, shape))
FROM (VALUES (1, 0, 1, 'random'), (0, 1, 300, 'dense'), (0, 2, 5000, 'random'), (2, 2, 1, 'dense'), (1, 1, 100000, 'random'))
    v (readers, writers, nkeys, shape);
SELECT set_eq('SELECT phase FROM bench_ratios()', '{read, write}'::text[], 'reads and writes have ratios');
SELECT ok(abs(ratio / median - 1) < 5e-4, format('the %s ratio is the median of its rounds, whose work differs', phase))
FROM bench_ratios('dshash') JOIN (
    SELECT phase, a.contender,
        exp(percentile_cont(0.5) WITHIN GROUP (ORDER BY ln(b.ns::float8 / b.operations * a.operations / a.ns))) AS median
    FROM bench_samples() a JOIN bench_samples() b USING (phase, round)
    WHERE a.contender = 'radix_tree' AND b.contender = 'dshash' GROUP BY 1, 2) s USING (phase, contender);

SET max_parallel_workers = 2;
SELECT set_eq('SELECT workers_launched, pg_temp.but_cores(note) FROM bench_concurrent(5, 1, 100)',
              $$VALUES (2, 'too few workers: 1 read and 1 wrote')$$, 'with two workers, each role has one');
SET max_parallel_workers = 0;
SELECT set_eq('SELECT workers_launched, writes_per_second, note FROM bench_concurrent(1, 1, 100)',
              $$VALUES (0, NULL::float8, 'too few workers: 1 read and 0 wrote')$$, 'with none, the caller reads');
SELECT set_eq($$SELECT note ~ 'workers launched: 0' FROM bench_buffer_map(100)$$, 'VALUES (true)', 'or maps buffers');
RESET max_parallel_workers;

SELECT results_eq(
    format('SELECT structure, buffers, bytes > 0 AND lookup_ns > 0 AND fresh_lookup_ns > 0 AND drop_relation_us > 0,
                   replace_ns IS NOT NULL, split_part(note, %L, 1)::int
            FROM bench_buffer_map(%s, %s, %s)', ' ', buffers, relations, workers),
    format($$SELECT unnest('{radix_tree, dynahash, flat_hash}'::text[]), %s::int8, true, %L::bool, %s$$,
           buffers, buffers >= 2 * greatest(workers, 1), least(relations, buffers)),
    format('%s buffers of %s relations, %s workers', buffers, relations, workers))
FROM (VALUES (1, 100, 2), (2, 1, 0), (7, 3, 3), (5000, 5000, 2), (100000, 1, 1), (100000, 100, 2))
    v (buffers, relations, workers);
SELECT set_eq($$SELECT phase FROM bench_ratios() WHERE contender = 'dynahash' AND verdict = 'baseline'$$,
              '{lookup, fresh_lookup, replace, drop}'::text[], 'dynahash is the baseline');

-- An entry has 40 bytes and a bucket of 8, and buckets come in powers of two.
CREATE TEMP TABLE sizes AS SELECT structure, bytes / buffers::float8 AS each FROM bench_buffer_map(130000, 100, 0);
SELECT ok(each BETWEEN 48 AND 49, 'dynahash takes what the server''s table does') FROM sizes WHERE structure = 'dynahash';
SELECT ok(each BETWEEN 48 AND 50, 'so does flat_hash') FROM sizes WHERE structure = 'flat_hash';
SELECT ok(each BETWEEN 8 AND 20, 'the tree takes less') FROM sizes WHERE structure = 'radix_tree';

CREATE TABLE cached AS SELECT id FROM generate_series(1, 226 * 1000) id;
SELECT ok(bool_and(buffers BETWEEN 1000 AND (SELECT setting::int FROM pg_settings WHERE name = 'shared_buffers')),
          'with no number, the tags are the server''s')
FROM bench_buffer_map();

-- The tags take 8.8 MB, each hash table 5 MB, and our tree under 2 MB.
SET bench_radix_tree.memory_limit = '13MB';
SELECT results_eq($$SELECT structure, bytes IS NULL, note ~ 'memory_limit' FROM bench_buffer_map(100000, 100, 0)$$,
                  $$VALUES ('radix_tree', false, false), ('dynahash', true, true), ('flat_hash', true, true)$$,
                  'a table that outgrows memory_limit gets a note');
SELECT set_eq($$SELECT reads_per_second IS NULL AS no_figure, note ~ 'memory_limit'
                FROM bench_concurrent(1, 0, 600000, 'dense') WHERE structure IN ('radix_tree', 'dshash')$$,
              'VALUES (false, NULL), (true, true)', 'so does a map');

SELECT throws_ok('SELECT ' || call, code, NULL, call) FROM (VALUES
    ('bench_concurrent(NULL)', '22004'),
    ('bench_concurrent(1, NULL)', '22004'),
    ('bench_concurrent(1, 1, NULL)', '22004'),
    ('bench_concurrent(1, 1, 1, NULL)', '22004'),
    ('bench_concurrent(0, 0)', '22023'),
    ('bench_concurrent(-1)', '22023'),
    ('bench_concurrent(1024, 1)', '22023'),
    ('bench_concurrent(1, 2147483647)', '22023'),
    ('bench_concurrent(1, 1, 0)', '22023'),
    ('bench_concurrent(1, 1, 9223372036854775807)', '22023'),
    ($$bench_concurrent(1, 1, 1, 'sparse')$$, '22023'),
    ('bench_concurrent(1, 1, 4000000000)', '54000'),
    ('bench_concurrent(1, 1, 800000)', '54000'),
    ('bench_buffer_map(1, NULL)', '22004'),
    ('bench_buffer_map(1, 1, NULL)', '22004'),
    ('bench_buffer_map(0)', '22023'),
    ('bench_buffer_map(9223372036854775807)', '22023'),
    ('bench_buffer_map(1, 0)', '22023'),
    ('bench_buffer_map(1, 1, -1)', '22023'),
    ('bench_buffer_map(100000000)', '54000'),
    ('bench_buffer_map(145000, 100, 0)', '54000')) v (call, code);

SELECT * FROM finish();
ROLLBACK;
