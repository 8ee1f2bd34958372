-- bench_wide_keys: uuids and strings.  The function checks each answer itself.
BEGIN;
SELECT * FROM no_plan();
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 2000;

CREATE DOMAIN pg_temp.code AS text;
CREATE FUNCTION pg_temp.zeros(n int) RETURNS bytea RETURN decode(repeat('00', n), 'hex');

CREATE TEMP TABLE structures AS SELECT structure FROM bench_keys('{1}') WHERE structure <> 'core_radix_tree';

SELECT set_eq(
    format($$SELECT structure, nkeys, least(bytes, insert_ns, find_ns, miss_ns) > 0 AS measured, range_ns IS NOT NULL AS has_ranges,
                    substring(note FROM '^keys of (\d+) bytes')::int
             FROM bench_wide_keys(%s)$$, keys),
    format($$SELECT structure, %s::int8 AS nkeys, true AS measured, structure IN ('radix_tree', 'sorted_array') AS has_ranges, %s AS width
             FROM structures$$, nkeys, width),
    name)
FROM (VALUES
    ('one uuid', $$ARRAY[gen_random_uuid()]$$, 1, 16),
    ('uuids with repeats', $$ARRAY(SELECT md5((i % 9000)::text)::uuid FROM generate_series(1, 12000) i)$$, 9000, 16),
    ('the empty string', $$'{""}'::text[]$$, 1, 16),
    ('strings that begin alike', $$ARRAY(SELECT repeat('a', i) FROM generate_series(0, 64) i)$$, 65, 64),
    ('letters of several bytes', $$ARRAY(SELECT convert_from('\xc3a9', 'UTF8') || i FROM generate_series(1, 3000) i)$$, 3000, 16),
    ('varchar in two dimensions', $$'{{a,b},{b,seventeen letters}}'::varchar[]$$, 3, 32),
    ('a domain', $$'{a,b}'::pg_temp.code[]$$, 2, 16),
    ('bytes that differ only in trailing zeros', $$ARRAY(SELECT pg_temp.zeros(i) FROM generate_series(0, 16) i)$$, 17, 32),
    ('the same up to the limit, beside those that end in 1 to 100',
     $$ARRAY(SELECT pg_temp.zeros(i) FROM generate_series(0, 64) i
             UNION ALL SELECT set_byte(pg_temp.zeros(64), 63, i) FROM generate_series(1, 100) i)$$, 165, 64),
    ('every last byte', $$ARRAY(SELECT set_byte(pg_temp.zeros(64), 63, i) FROM generate_series(0, 255) i)$$, 256, 64),
    ('all ones', $$ARRAY[decode(repeat('ff', 16), 'hex')]$$, 1, 16)) v (name, keys, nkeys, width);

SELECT cmp_ok(bytes / nkeys::float8, '<', 32::float8, 'a random uuid takes under 32 bytes')
FROM bench_wide_keys(ARRAY(SELECT md5(i::text)::uuid FROM generate_series(1, 100000) i), '{radix_tree}');
SELECT set_eq('SELECT phase FROM bench_ratios()', '{load, lookup, miss, range, delete}'::text[], 'each phase has ratios');

SELECT throws_ok($$SELECT bench_wide_keys(ARRAY['a', repeat('x', 65)])$$, '22023', 'key 2 is too long: it has 65 bytes');
SELECT throws_ok('SELECT ' || call, code, NULL, call) FROM (VALUES
    ($$bench_wide_keys(NULL::text[])$$, '22004'),
    ($$bench_wide_keys('{a, NULL}'::text[])$$, '22004'),
    ($$bench_wide_keys('{}'::uuid[])$$, '22023'),
    ($$bench_wide_keys(ARRAY[pg_temp.zeros(1000000)])$$, '22023'),
    ($$bench_wide_keys('{1}'::int8[])$$, '42804'),
    ($$bench_wide_keys('{a}'::text[], '{core_radix_tree}')$$, '0A000'),
    ($$bench_wide_keys(ARRAY(SELECT set_byte(pg_temp.zeros(64), 63, i) FROM generate_series(0, 255) i) || ''::bytea)$$, '54000'))
    v (call, code);

SET bench_radix_tree.memory_limit = '1MB';
SELECT throws_ok($$SELECT bench_wide_keys(ARRAY(SELECT i::text FROM generate_series(1, 100000) i))$$, '54000', NULL,
                 'the keys count toward memory_limit');

SELECT * FROM finish();
ROLLBACK;
