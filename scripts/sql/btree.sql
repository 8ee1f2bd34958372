-- The B-tree benchmarks, on indexes of each key shape: scripts/bench --btree.
-- With --full the large index has 640 MB instead of 210, for CPUs with more cache.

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

CREATE TEMP TABLE subject (place serial, idx regclass, columns text);
INSERT INTO subject (idx, columns) VALUES
    ('empty_texts', '31 empty texts, uuid'),
    ('addresses', '3 texts, the first two repeated'),
    ('small_int', 'int, 20,000 rows'),
    ('large_int', format('int, %s million rows', :millions)),
    ('one_page', 'int, 300 rows'),
    ('duplicates', 'int, 100 values'),
    ('one_uuid', 'uuid'),
    ('one_text', 'text, 32 bytes'),
    ('long_text', 'text, 450 bytes'),
    ('two_ints', '2 ints, the first unique'),
    ('two_texts', '2 texts, the first unique'),
    ('with_nulls', '3 ints, with NULLs');

SET bench_radix_tree.repeats = 5;
SET bench_radix_tree.max_lookups = 20000;
SELECT format('CALL measure(%L, %L, %L)', 'variants', idx,
	format('SELECT variant, NULL, NULL, * FROM bench_btree_search(%L)', idx))
FROM subject ORDER BY place \gexec

-- Layouts differ little, and a turn is a whole round, so they need more runs.  The large
-- index gets enough keys that the tuples they visit do not all stay in the cache.
SET bench_radix_tree.repeats = 11;
SELECT format('SET bench_radix_tree.max_lookups = %s', lookups), format('CALL measure(%L, %L, %L)', 'layouts', idx,
	format($$SELECT layout || CASE WHEN prefetch THEN '_prefetch' ELSE '' END, NULL, NULL, * FROM bench_btree_layout(%L)$$, idx))
FROM (VALUES ('small_int', 20000), ('large_int', :millions * 10000)) AS t (idx, lookups) \gexec

\C 'Indexes'
SELECT DISTINCT ON (place) idx AS index, columns, figures->>'key_shape' AS key_shape,
	pg_size_pretty(pg_relation_size(idx)) AS size
FROM subject JOIN runs ON (section, benchmark) = ('variants', idx::text) ORDER BY place;

PREPARE show_variants (text) AS
SELECT nullif(benchmark, lag(benchmark) OVER (ORDER BY r.id)) AS index, contender AS variant,
	round(figure(r, 'ns_per_operation')) AS ns, tenths(r, 'column_compares') AS compares, with_interval(x) AS speedup
FROM runs r JOIN ratios x USING (section, benchmark, contender)
WHERE section = 'variants' AND is_default AND phase = $1 AND figures->>'operation' = $1 ORDER BY r.id;

\C 'Search, per key'
EXECUTE show_variants('search');
\C 'Sort, per tuple'
EXECUTE show_variants('sort');

\C 'Layouts, per search'
SELECT nullif(benchmark, lag(benchmark) OVER (ORDER BY r.id)) AS index, contender AS layout,
	round(figure(r, 'ns_per_search')) AS ns, tenths(r, 'cache_lines') AS "cache lines", with_interval(x) AS speedup
FROM runs r JOIN ratios x USING (section, benchmark, contender)
WHERE section = 'layouts' AND is_default ORDER BY r.id;
