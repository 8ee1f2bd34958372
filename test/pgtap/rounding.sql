-- Every function gives its times, rates and ratios to four significant digits.
BEGIN;
SELECT * FROM no_plan();
SET bench_radix_tree.repeats = 2;
SET bench_radix_tree.max_lookups = 3000;
SET vacuum_cost_delay = 7;
SET vacuum_cost_limit = 13;

CREATE TABLE t AS SELECT id FROM generate_series(1, 2000) id;
CREATE INDEX t_idx ON t (id);
SAVEPOINT dead_rows;
INSERT INTO t SELECT generate_series(1, 500);
ROLLBACK TO dead_rows;

CREATE TABLE calls (function text, arguments text, id serial);
INSERT INTO calls VALUES
    ('bench_vacuum', 'blocks => 300'),
    ('bench_ratios', ''),
    ('bench_vacuum_shape', $$'skewed', blocks => 300$$),
    ('bench_vacuum_pattern', '100, 3, 3, 1, 2'),
    ('bench_vacuum_tids', 'ARRAY(SELECT ctid FROM t)'),
    ('bench_vacuum_table', $$'t'$$),
    ('bench_vacuum_parallel', 'blocks => 300, workers => 0'),
    ('bench_vacuum_plan', $$'t'$$),
    ('bench_vacuum_costs', $$'t'$$),
    ('bench_seq_search', '0, 100'),
    ('bench_shuffle_search', '0, 100'),
    ('bench_load_random_int', '700'),
    ('bench_search_random_nodes', '700'),
    ('bench_search_keys', $$'file_blocks', 700$$),
    ('bench_fixed_height_search', '1'),
    ('bench_node_churn', '3'),
    ('bench_keys', 'ARRAY(SELECT id FROM t)'),
    ('bench_wide_keys', 'ARRAY(SELECT id::text FROM t)'),
    ('bench_concurrent', '1, 0, 700'),
    ('bench_buffer_map', '700, 7, 0'),
    ('bench_bitmap', $$300, 61, '{0.3, 0.3}'$$),
    ('bench_bitmap_scan', $$'t', '{id < 700}'$$),
    ('bench_query', $$'TABLE t'$$),
    ('bench_btree_search', $$'t_idx'$$),
    ('bench_btree_layout', $$'t_idx', '{veb}'$$);

-- The two that are left out are means of counts, which are exact.
CREATE VIEW rounded_columns AS
SELECT proname::text AS function, attname::text
FROM pg_proc JOIN pg_type t ON t.oid = prorettype JOIN pg_attribute ON attrelid = typrelid
WHERE probin LIKE '%bench_radix_tree' AND atttypid = 'float8'::regtype
    AND attname NOT IN ('column_compares', 'cache_lines');

SELECT set_eq('SELECT function FROM calls', 'SELECT function FROM rounded_columns',
              'the calls are all the functions that have such a column');

CREATE FUNCTION most_digits(name text, arguments text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    digits int;
BEGIN
    EXECUTE format($query$
        SELECT max(length(trim(replace(value::numeric::text, '.', ''), '0')))
        FROM %I(%s) r, jsonb_each_text(to_jsonb(r))
        WHERE key IN (SELECT attname FROM rounded_columns WHERE function = $1)$query$, name, arguments)
    INTO digits USING name;
    RETURN digits;
END $$;

SELECT ok(most_digits(function, arguments) BETWEEN 1 AND 4, function) FROM (TABLE calls ORDER BY id) c;
SELECT is(most_digits('bench_vacuum', 'blocks => 300'), 4, 'and none gives up more digits than that');
SELECT is_empty('SELECT * FROM bench_ratios() WHERE (ratio BETWEEN ratio_low AND ratio_high) IS NOT TRUE',
                'a rounded interval holds its ratio');

SET bench_radix_tree.repeats = 1;
SELECT count(*) AS stores FROM bench_vacuum('uuid', '{array, tidstore}', blocks => 100) \gset
SELECT results_eq($$SELECT rounds, ratio > 0, ratio_low, ratio_high, verdict FROM bench_ratios()
                    WHERE phase = 'load' AND contender = 'tidstore'$$,
                  $$VALUES (1, true, NULL::float8, NULL::float8, 'unclear')$$,
                  'a single round gives a ratio, and no interval');

SELECT * FROM finish();
ROLLBACK;
