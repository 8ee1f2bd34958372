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

CREATE TEMP TABLE subject (idx text, columns text, definition text, place serial);
INSERT INTO subject VALUES
    ('empty_texts', '31 empty texts, uuid', format('wide (%s, token)', :'empty_names')),
    ('addresses', '3 texts, the first two repeated', 'narrow (district, street, house)'),
    ('small_int', 'int, 20,000 rows', 'narrow (id) WHERE id <= 20000'),
    ('large_int', format('int, %s million rows', :millions), 'large (id)'),
    ('one_page', 'int, 300 rows', 'narrow (id) WHERE id <= 300'),
    ('duplicates', 'int, 100 values', 'narrow (status)'),
    ('one_uuid', 'uuid', 'narrow (token)'),
    ('one_text', 'text, 32 bytes', 'narrow (hash)'),
    ('long_text', 'text, 450 bytes', 'narrow (rpad(hash, 450)) WHERE id <= 20000'),
    ('two_ints', '2 ints, the first unique', 'narrow (id, status)'),
    ('two_texts', '2 texts, the first unique', 'narrow (hash, street)'),
    ('with_nulls', '3 ints, with NULLs', 'narrow (optional, status, id)');
SELECT format('CREATE INDEX %I ON %s', idx, definition) FROM subject ORDER BY place \gexec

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
	pg_size_pretty(pg_relation_size(idx::regclass)) AS size
FROM subject JOIN runs ON (section, benchmark) = ('variants', idx) ORDER BY place;

CREATE TEMP VIEW speedups AS
	SELECT r AS run, r.id, section, phase, contender, with_interval(x) AS speedup,
		nullif(benchmark, lag(benchmark) OVER (PARTITION BY section, phase ORDER BY r.id)) AS index
	FROM runs r JOIN ratios x USING (section, benchmark, contender)
	WHERE is_default AND phase = coalesce(figures->>'operation', phase);

\C 'Search, per key, and sort, per tuple'
SELECT phase AS operation, index, contender AS variant, round(figure(run, 'ns_per_operation')) AS ns,
	tenths(run, 'column_compares') AS compares, speedup
FROM speedups WHERE section = 'variants' ORDER BY phase, id;

\C 'Layouts, per search'
SELECT index, contender AS layout, round(figure(run, 'ns_per_search')) AS ns,
	tenths(run, 'cache_lines') AS "cache lines", speedup
FROM speedups WHERE section = 'layouts' ORDER BY id;
