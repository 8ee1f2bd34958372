-- bench_keys: every structure takes any keys.  The function checks each answer itself.
BEGIN;
SELECT * FROM no_plan();
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 2000;

CREATE TEMP TABLE build AS SELECT bool_or(structure = 'judy') AS has_judy FROM bench_keys('{1}');
CREATE TEMP VIEW structures AS
SELECT * FROM (VALUES ('radix_tree', true, true), ('core_radix_tree', false, true), ('simplehash', false, true),
                      ('dynahash', false, true), ('sorted_array', true, false), ('judy', true, true)) s (structure, has_ranges, deletes)
WHERE (structure <> 'core_radix_tree' OR current_setting('server_version_num')::int >= 170000)
  AND (structure <> 'judy' OR (SELECT has_judy FROM build));

CREATE TEMP TABLE given (name, keys) AS VALUES
    ('one key', '{0}'::int8[]),
    ('one key again and again', array_fill(7::int8, '{5000}')),
    ('both ends', '{9223372036854775807, -9223372036854775808, 0, -1, 1}'),
    ('the highest', ARRAY(SELECT 9223372036854775807 - i FROM generate_series(0, 300) i)),
    ('two dimensions', '[0:1][5:7]={{3,1,2},{2,9,-4}}'),
    ('dense across zero', ARRAY(SELECT generate_series(10000, -10000, -1)::int8)),
    ('random with repeats', ARRAY(SELECT hashint8extended(i % 20000, 0) FROM generate_series(1, 30000) i)),
    ('equal low halves', ARRAY(SELECT i::int8 << 32 FROM generate_series(1, 20000) i));

SELECT results_eq(
    format($$SELECT structure, nkeys, least(bytes, insert_ns, find_ns, miss_ns) > 0 AND num_nulls(bytes, insert_ns, find_ns, miss_ns) = 0,
                    range_ns IS NOT NULL, delete_ns IS NOT NULL
             FROM bench_keys((SELECT keys FROM given WHERE name = %L))$$, name),
    format('SELECT structure, %s::int8, true, has_ranges, deletes FROM structures',
           (SELECT count(DISTINCT key) FROM unnest(keys) key)),
    name)
FROM given;

SELECT results_eq($$SELECT structure FROM bench_keys('{1, 2}', '{" DynaHash ", radix_tree, dynahash}')$$,
                  $$VALUES ('dynahash'), ('radix_tree')$$, 'structures come once, in the order given');
SELECT set_eq($$SELECT phase || ' ' || contender FROM bench_ratios() WHERE verdict = 'baseline' AND phase <> 'range'$$,
              '{load dynahash, lookup dynahash, miss dynahash, delete dynahash}'::text[], 'the baseline is the server''s');
SELECT set_eq($$SELECT contender FROM bench_samples() WHERE phase = 'range'$$, '{radix_tree}'::text[],
              'a phase has only those that can do it');

CREATE TEMP VIEW many AS SELECT ARRAY(SELECT generate_series(1, 100000)::int8) AS keys;
CREATE TEMP TABLE sizes AS SELECT structure, bytes / nkeys::float8 AS each FROM many, bench_keys(keys);
SELECT ok(each BETWEEN low AND high, format('%s takes %s to %s bytes for a dense key', structure, low, high))
FROM sizes JOIN (VALUES ('radix_tree', 8, 10), ('sorted_array', 16, 17), ('simplehash', 16, 64), ('dynahash', 40, 96))
    v (structure, low, high) USING (structure);

-- 50,000 keys fit in 65,536 buckets of 24 bytes, but a long run of them makes the table double.
CREATE TEMP TABLE grown AS
SELECT seed, bytes > 2 * 65536 * 24 AS has_doubled, note
FROM unnest('{1, 17, 18, 29}'::int[]) seed,
    bench_keys(ARRAY(SELECT hashint8extended(i, seed) FROM generate_series(1, 50000) i), '{simplehash}');
SELECT set_eq('SELECT has_doubled, note FROM grown',
              $$VALUES (false, 'has no order; made at its final size'),
                       (true, 'has no order; grew from 65536 to 131072 buckets')$$,
              'simplehash grows with some seeds, and its note tells which');
SELECT is(note, 'has no order; its buckets were made beforehand, and its entries as needed',
          'dynahash does not claim to be made at its final size')
FROM many, bench_keys(keys, '{dynahash}');

SET bench_radix_tree.memory_limit = '3500kB';
SELECT results_eq($$SELECT structure, bytes IS NULL, note ~ 'memory_limit' IS TRUE FROM many, bench_keys(keys, '{dynahash, radix_tree}')$$,
                  $$VALUES ('dynahash', true, true), ('radix_tree', false, false)$$,
                  'one that outgrows memory_limit gets a note');
SELECT throws_ok($$SELECT bench_keys(keys, '{dynahash}') FROM many$$, '54000', NULL, 'or an error, if it is the only one');
SET bench_radix_tree.memory_limit = '1MB';
SELECT throws_ok($$SELECT bench_keys(keys) FROM many$$, '54000', NULL, 'the keys count too');

SELECT throws_ok('SELECT ' || call, code, NULL, call) FROM (VALUES
    ($$bench_keys(NULL)$$, '22004'),
    ($$bench_keys('{1, NULL}')$$, '22004'),
    ($$bench_keys('{1}', '{NULL}')$$, '22004'),
    ($$bench_keys('{}')$$, '22023'),
    ($$bench_keys('{1}', '{}')$$, '22023'),
    ($$bench_keys('{1}', '{btree}')$$, '22023')) v (call, code);
SELECT throws_ok($$SELECT bench_keys('{1}', '{core_radix_tree}')$$, '0A000', NULL, 'this server has no tree')
WHERE NOT EXISTS (SELECT FROM structures WHERE structure = 'core_radix_tree');

SELECT throws_like($$SELECT bench_keys('{1}', '{judy}')$$, '%Judy library%', 'this build has no Judy')
FROM build WHERE NOT has_judy;

-- The memory of sparse keys.
RESET bench_radix_tree.memory_limit;
CREATE TEMP TABLE sparse AS
SELECT shape, structure, bytes / nkeys::float8 AS each
FROM (VALUES ('random', ARRAY(SELECT hashint8extended(i, 0) FROM generate_series(1, 100000) i)),
             ('random, 32 bits', ARRAY(SELECT hashint8extended(i, 0) & 4294967295 FROM generate_series(1, 100000) i)),
             ('timestamps', ARRAY(SELECT 789004800000000 + i * 1000000::int8 + abs(hashint4(i) % 1000000) FROM generate_series(1, 100000) i)))
    v (shape, keys), build,
    bench_keys(keys, CASE WHEN has_judy THEN '{radix_tree, judy}' ELSE '{radix_tree}' END::text[]);
SELECT cmp_ok(each, '<', 21::float8, shape || ': under 21 bytes a key') FROM sparse WHERE structure = 'radix_tree';
SELECT cmp_ok(ours.each, '<', 1.2 * judy.each, shape || ': near the size of JudyL')
FROM sparse ours JOIN sparse judy USING (shape) WHERE ours.structure = 'radix_tree' AND judy.structure = 'judy';

SELECT * FROM finish();
ROLLBACK;
