-- The B-tree benchmarks, on indexes of each key shape: scripts/bench --btree.
--
-- It runs in any database that has the extension, and uses only temporary
-- objects.  With the psql variable "full" on, the large index has 640 MB
-- instead of 210, for CPUs with more cache.

\if :{?full}
\else
    \set full off
\endif
\pset footer off
SET maintenance_work_mem = '512MB';

\warn Building the indexes
-- md5() is the source of randomness, so that every run has the same keys.
CREATE TEMP TABLE narrow AS
SELECT i AS id,
       i % 100 AS status,
       md5(i::text)::uuid AS token,
       md5(i::text) COLLATE "C" AS hash,
       nullif(i % 3, 0) AS optional,
       ('district ' || i % 20) COLLATE "C" AS district,
       ('street ' || i / 20 % 25) COLLATE "C" AS street,
       ('house ' || i / 500) COLLATE "C" AS house
FROM generate_series(1, 200000) i;

SELECT string_agg(format('c%s', i), ', ') AS empty_names,
       string_agg(format($$''::text COLLATE "C" AS c%s$$, i), ', ') AS empty_values
FROM generate_series(1, 31) i \gset
CREATE TEMP TABLE wide AS SELECT :empty_values, token FROM narrow WHERE id <= 100000;

SELECT CASE WHEN :'full'::bool THEN 30 ELSE 10 END AS millions \gset
CREATE TEMP TABLE large AS SELECT generate_series(1, :millions * 1000000) AS id;

CREATE INDEX empty_texts ON wide (:empty_names, token);
CREATE INDEX addresses ON narrow (district, street, house);
CREATE INDEX small_int ON narrow (id) WHERE id <= 20000;
CREATE INDEX large_int ON large (id);
CREATE INDEX one_page ON narrow (id) WHERE id <= 300;
CREATE INDEX duplicates ON narrow (status);
CREATE INDEX one_uuid ON narrow (token);
CREATE INDEX one_text ON narrow (hash);
CREATE INDEX long_text ON narrow (rpad(hash, 450)) WHERE id <= 20000;
CREATE INDEX two_ints ON narrow (id, status);
CREATE INDEX two_texts ON narrow (hash, street);
CREATE INDEX with_nulls ON narrow (optional, status, id);

CREATE TEMP TABLE subject (place serial, idx regclass, columns text, target numeric);
INSERT INTO subject (idx, columns, target) VALUES
    ('empty_texts', '31 empty texts, uuid', 3.5),
    ('addresses', '3 texts, the first two repeated', 1.1),
    ('small_int', 'int, 20,000 rows', NULL),
    ('large_int', format('int, %s million rows', :millions), NULL),
    ('one_page', 'int, 300 rows', NULL),
    ('duplicates', 'int, 100 values', NULL),
    ('one_uuid', 'uuid', NULL),
    ('one_text', 'text, 32 bytes', NULL),
    ('long_text', 'text, 450 bytes', NULL),
    ('two_ints', '2 ints, the first unique', NULL),
    ('two_texts', '2 texts, the first unique', NULL),
    ('with_nulls', '3 ints, with NULLs', NULL);

CREATE TEMP TABLE variant_result AS
SELECT 0 AS place, NULL::regclass AS idx, * FROM bench_btree_search('one_page') WITH ORDINALITY WITH NO DATA;
CREATE TEMP TABLE layout_result AS
SELECT 0 AS place, NULL::regclass AS idx, * FROM bench_btree_layout('one_page') WITH ORDINALITY WITH NO DATA;
CREATE TEMP TABLE ratio_result AS
SELECT 0 AS place, * FROM bench_ratios() WITH NO DATA;

-- "kind" is search or layout.
CREATE PROCEDURE pg_temp.measure(kind text, results text, of_index regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('INSERT INTO %I SELECT place, idx, result.*
                    FROM subject, bench_btree_%s($1) WITH ORDINALITY AS result WHERE idx = $1', results, kind)
    USING of_index;
    INSERT INTO ratio_result SELECT place, r.* FROM subject, bench_ratios() r WHERE idx = of_index;
END $$;

CREATE FUNCTION pg_temp.speedup(r ratio_result) RETURNS text
    RETURN round(r.ratio::numeric, 2) || CASE WHEN r.verdict = 'baseline' THEN ''
        ELSE format(' [%s, %s]', round(r.ratio_low::numeric, 2), round(r.ratio_high::numeric, 2)) END;

\warn Timing the variants
SET bench_radix_tree.repeats = 5;
SET bench_radix_tree.max_lookups = 20000;
SELECT format('CALL pg_temp.measure(%L, %L, %L)', 'search', 'variant_result', idx) FROM subject ORDER BY place \gexec

\warn Timing the layouts
-- Layouts differ little, and a turn is a whole round, so they need more runs.
SET bench_radix_tree.repeats = 11;
CALL pg_temp.measure('layout', 'layout_result', 'small_int');

-- Enough keys that the tuples they visit do not all stay in the cache.
SELECT set_config('bench_radix_tree.max_lookups', (:millions * 10000)::text, false) \gset
CALL pg_temp.measure('layout', 'layout_result', 'large_int');

-- scripts/bench judges the machine by the controls of all its sections.
\if :{?keep_controls}
    INSERT INTO ratios (section, contender, ratio, is_default, rounds)
    SELECT 'btree', contender, (ratio, ratio_low, ratio_high)::estimate, true, rounds
    FROM ratio_result WHERE contender = 'control';
\endif

\pset title 'Indexes'
SELECT DISTINCT ON (place) idx AS index, columns, key_shape,
       pg_size_pretty(pg_relation_size(idx)) AS size
FROM subject JOIN variant_result USING (place, idx)
ORDER BY place;

PREPARE show_variants (text) AS
SELECT CASE WHEN variant = 'core' THEN idx::text ELSE '' END AS index, variant,
       round(v.ns_per_operation) AS ns, round(column_compares::numeric, 1) AS compares, pg_temp.speedup(r)
FROM variant_result v JOIN ratio_result r ON (r.place, phase, contender) = (v.place, operation, variant)
WHERE operation = $1
ORDER BY v.place, ordinality;

\pset title 'Search, per key'
EXECUTE show_variants('search');
\pset title 'Sort, per tuple'
EXECUTE show_variants('sort');

\pset title 'Layouts, per search'
SELECT CASE WHEN ordinality = 1 THEN idx::text ELSE '' END AS index, layout, prefetch,
       round(ns_per_search) AS ns, round(cache_lines::numeric, 1) AS "cache lines", pg_temp.speedup(r)
FROM layout_result l JOIN ratio_result r
    ON (r.place, contender) = (l.place, layout || CASE WHEN prefetch THEN '_prefetch' ELSE '' END)
ORDER BY l.place, ordinality;

\pset title 'Targets: shape_prefix search against core'
SELECT idx AS index, coalesce(target || ' times faster', 'at most 5% slower') AS target, pg_temp.speedup(r),
       CASE WHEN ratio_low >= goal THEN 'met' WHEN ratio_high < goal THEN 'MISSED' ELSE 'unclear' END AS verdict
FROM subject JOIN ratio_result r USING (place), coalesce(target, 1 / 1.05) AS goal
WHERE contender = 'shape_prefix'
ORDER BY place;
\pset title
