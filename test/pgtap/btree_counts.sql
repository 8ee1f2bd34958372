-- The B-tree benchmarks' counts, against a model of the binary search in SQL.
BEGIN;
SELECT no_plan();
SET bench_radix_tree.repeats = 1;

-- One page of 250 tuples of 16 bytes.  The last column is constant, so each
-- absent key falls just after an entry, and all entries are used equally often.
CREATE TABLE page AS
SELECT 0::int2 AS lead, i::int2 AS id, 0::int2 AS last FROM generate_series(1, 250) i;
CREATE INDEX page_idx ON page (lead, id, last);

-- The search tree.  A path is the turns from the root: 0 left, 1 right.
CREATE VIEW node AS
WITH RECURSIVE node (low, high, mid, path) AS (
    SELECT 1, 251, 126, '' COLLATE "C"
    UNION ALL
    SELECT half.low, half.high, (half.low + half.high) / 2, path || turn
    FROM node, LATERAL (VALUES (low, mid, '0'), (mid + 1, high, '1')) AS half (low, high, turn)
    WHERE half.low < half.high)
SELECT *, length(path) AS depth FROM node;

CREATE VIEW visit AS
SELECT id, absent, node.*
FROM page, generate_series(0, 1) AS absent, node
WHERE id + absent BETWEEN low AND high;

CREATE TABLE measured AS SELECT * FROM bench_btree_search('page_idx');

-- Two columns decide, except at the entry itself.
SELECT is(column_compares, (SELECT sum(2 + (mid = id)::int) / 500.0 FROM visit)::float8,
          variant || ' compares every column up to the one that decides')
FROM measured WHERE operation = 'search' AND variant IN ('core', 'shape');

SELECT is(column_compares,
          (SELECT sum(2 + (mid = id)::int - (low > 1 AND high < 251)::int) / 500.0 FROM visit)::float8,
          variant || ' skips the first column once both bounds have it')
FROM measured WHERE operation = 'search' AND variant IN ('prefix', 'shape_prefix');

-- Each tuple's place from the lowest address on.  A build fills from the top.
CREATE VIEW place AS
SELECT layout, mid, row_number() OVER (PARTITION BY layout ORDER BY major, minor) - 1 AS place
FROM node, LATERAL (VALUES
    ('as_is', '', -mid),
    ('sequential', '', mid),
    ('eytzinger', '', depth * 1000 + mid),
    ('veb', left(path, depth / 2 * 2), depth * 1000 + mid),
    ('paired', left(path, -1), depth * 1000 + mid)) AS key (layout, major, minor);

-- 16 bytes at the end of the page are the B-tree's own.
SELECT is(cache_lines,
          (SELECT count(DISTINCT (id, absent, (current_setting('block_size')::int - 16 * (251 - place)) / 64))
           FROM visit JOIN place USING (mid) WHERE place.layout = result.layout)::float8 / 500,
          layout || ' puts the tuples where the model does')
FROM bench_btree_layout('page_idx') AS result WHERE NOT prefetch;

-- With unique keys in one column, only the high key can be skipped.  Every
-- leaf but the last has one, and all are full.
CREATE TABLE two_levels AS SELECT i AS id, i / 10 AS tenth FROM generate_series(1, 5000) i;
CREATE INDEX unique_idx ON two_levels (id);
SELECT ok(max(column_compares) - min(column_compares) BETWEEN 0.9 AND 1,
          'prefix does not compare a high key that is the parent''s separator')
FROM bench_btree_search('unique_idx') WHERE operation = 'search';

CREATE INDEX posting_idx ON two_levels (tenth);
SET bench_radix_tree.max_lookups = 0;
SELECT results_eq(
    $$SELECT operation, operations FROM bench_btree_search('posting_idx', '{core}')$$,
    $$VALUES ('search', 10000::int8), ('sort', 5000)$$,
    'max_lookups = 0: each heap TID is sorted, and searched for as present and as absent');
SET bench_radix_tree.max_lookups = 1;
SELECT is(array_agg(DISTINCT operations), '{1}', 'max_lookups = 1')
FROM bench_btree_search('posting_idx');
RESET bench_radix_tree.max_lookups;

CREATE TABLE heavy AS SELECT i || repeat('x', 64000) AS value FROM generate_series(1, 10) i;
CREATE INDEX heavy_idx ON heavy (value COLLATE "C");
SELECT cmp_ok(operations, '<', 500::int8, 'costly keys get fewer searches')
FROM bench_btree_search('heavy_idx', '{core}') WHERE operation = 'search';

SET bench_radix_tree.max_lookups = 1000;
CREATE FUNCTION counts(seed int) RETURNS float8[] LANGUAGE sql AS $$
    SELECT set_config('bench_radix_tree.seed', seed::text, true);
    SELECT array_agg(column_compares) FROM bench_btree_search('unique_idx');
$$;
SELECT is(counts(7), counts(7), 'a seed repeats its keys');
SELECT isnt(counts(7), counts(8), 'another seed draws other keys');

SET bench_radix_tree.repeats = 4;
SELECT is_empty($$
    SELECT * FROM (
        SELECT *, first_value(ns_per_operation) OVER (PARTITION BY operation ORDER BY variant) AS core
        FROM bench_btree_search('unique_idx')) AS result
    WHERE (abs(speedup * ns_per_operation / core - 1) < 2e-3 AND spread >= 0) IS NOT TRUE
$$, 'speedup is against core, within an operation');
SELECT is_empty($$
    SELECT * FROM (
        SELECT *, first_value(ns_per_search) OVER (ORDER BY layout, prefetch) AS as_is
        FROM bench_btree_layout('unique_idx')) AS result
    WHERE (abs(speedup * ns_per_search / as_is - 1) < 2e-3 AND spread >= 0) IS NOT TRUE
$$, 'speedup is against as_is without prefetch');

SELECT * FROM finish();
ROLLBACK;
