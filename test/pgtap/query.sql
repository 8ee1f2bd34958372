-- bench_query, with EXPLAIN ANALYZE and the plain query as the judges.
BEGIN;
SELECT no_plan();
SET bench_radix_tree.repeats = 1;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SET enable_indexscan = off;
SET enable_indexonlyscan = off;
SET enable_seqscan = off;

-- About 3,000 pages, of which the server's bitmap holds 1,024 in 64kB.
CREATE UNLOGGED TABLE t WITH (fillfactor = 25) AS
SELECT i AS id, abs(hashint4(i) % 100) AS a, abs(hashint4(-i) % 100) AS b, ARRAY[i % 1999] AS words, 1 / i::float8 AS f
FROM generate_series(1, 72000) i;
CREATE INDEX t_a ON t (a);
CREATE INDEX t_b ON t (b);
CREATE INDEX t_words ON t USING gin (words);
CREATE INDEX t_id ON t USING brin (id);
ANALYZE t;

-- The server's own count: exact pages, lossy pages, and rows that a recheck removed.
CREATE FUNCTION explained(query text, kb int8, OUT exact int8, OUT lossy int8, OUT removed int8) LANGUAGE plpgsql
    SET work_mem = '4MB' SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    scan jsonb;
BEGIN
    PERFORM set_config('work_mem', kb::text, true);
    EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query INTO scan;
    scan := jsonb_path_query_first(scan, 'strict $.** ? (exists (@."Exact Heap Blocks"))');
    SELECT scan->'Exact Heap Blocks', scan->'Lossy Heap Blocks', scan->'Rows Removed by Index Recheck' INTO exact, lossy, removed;
END $$;

CREATE TABLE results AS
SELECT name, query, r.*
FROM (VALUES ('one', 'a < 4'), ('and', 'a < 3 AND b < 3'), ('or', 'a < 2 OR b < 2'), ('brin', 'id < 9000'),
        ('gin', $$words @> '{7}'$$)) v (name, condition),
    concat('SELECT * FROM t WHERE ', condition) query, bench_query(query, '64kB') r;

SELECT results_eq($$SELECT contender, work_mem_kb = 64, lossy_pages > 0, plan, note FROM results WHERE name = 'one'$$,
                  $$VALUES ('core', true, true, 'Bitmap Heap Scan on t using t_a', 'lossy for want of work_mem'),
                           ('core_exact', false, false, 'Bitmap Heap Scan on t using t_a', NULL),
                           ('radix_scan', true, false, 'Custom Scan (RadixBitmapScan) on t using t_a', NULL)$$,
                  'the three contenders');
SELECT is(plan, 'Custom Scan (RadixBitmapScan) on t using t_a OR t_b', 'the plan shows how the indexes combine')
FROM results WHERE (name, contender) = ('or', 'radix_scan');
SELECT is(array_agg(DISTINCT rows), ARRAY[(SELECT count(*) FROM t WHERE a < 4)], 'rows') FROM results WHERE name = 'one';
SELECT is((exact_pages, lossy_pages), (exact, lossy), format('%s: the pages of %s are those of EXPLAIN', name, contender))
FROM results, explained(query, work_mem_kb) WHERE contender <> 'radix_scan';
SELECT is(count(DISTINCT (exact_pages, lossy_pages)), 1::int8, name || ': ours has the pages of core_exact')
FROM results WHERE contender <> 'core' GROUP BY name;
SELECT ok((explained(query, work_mem_kb)).removed = 0 AND (explained(query, work_mem_kb * 7 / 8)).removed > 0,
          name || ': core_exact has about the least work_mem')
FROM results WHERE contender = 'core_exact' AND name IN ('one', 'and', 'or');
SELECT is((work_mem_kb, lossy_pages > 0, note), (64::int8, true, 'BRIN''s pages are always lossy'::text), 'BRIN needs no more')
FROM results WHERE (name, contender) = ('brin', 'core_exact');
SELECT is(note, 'the planner did not take our scan, so nothing is gained', 'GIN alone')
FROM results WHERE (name, contender) = ('gin', 'radix_scan');
SELECT ok(r.work_mem_kb BETWEEN e.work_mem_kb * 7 / 8 AND e.work_mem_kb * 8 / 7, 'the search also goes down')
FROM results e, bench_query(query, '1GB') r WHERE (name, e.contender, r.contender) = ('one', 'core_exact', 'core_exact');
SELECT results_eq('SELECT phase, contender, verdict = ''baseline'' FROM bench_ratios()',
                  $$VALUES ('query', 'core', true), ('query', 'core_exact', false), ('query', 'radix_scan', false)$$, 'the ratios');
SELECT results_eq($$SELECT work_mem_kb, plan, note FROM bench_query('VALUES (1);') WHERE contender = 'core_exact'$$,
                  $$VALUES (4096::int8, 'no scan of a table', 'the plan has no bitmap scan')$$, 'NULL is the setting');
SELECT matches(plan, '^(Bitmap Heap Scan on t using t_a; ){4}and 2 more$', 'a long plan is cut short')
FROM bench_query(repeat('SELECT FROM t WHERE a = 1 UNION ALL ', 5) || 'SELECT FROM t WHERE a = 1') LIMIT 1;

-- The leader takes no part, so that all pages are the workers'.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET cpu_tuple_cost = 1;
SET parallel_leader_participation = off;
ALTER TABLE t SET (parallel_workers = 2);
SELECT is((r.exact_pages, r.lossy_pages, r.plan), (s.exact_pages, s.lossy_pages, 'Parallel ' || s.plan), 'in parallel: ' || contender)
FROM bench_query('SELECT * FROM t WHERE a < 4', '64kB') r JOIN results s USING (contender) WHERE name = 'one';
SET max_parallel_workers = 0;
SELECT matches(note, 'only 0 of 2 parallel workers started', 'workers that are missing')
FROM bench_query('SELECT * FROM t WHERE a < 4') LIMIT 1;
RESET max_parallel_workers;
RESET cpu_tuple_cost;
SET max_parallel_workers_per_gather = 0;

-- A function keeps its plan, which must be made anew for each contender, and after the call.
CREATE FUNCTION total() RETURNS int8 STABLE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(id) FROM t WHERE a < 4); END';
SELECT ok(total() > 0, 'a function that has a plan');
SELECT is((r.exact_pages, r.lossy_pages, r.note LIKE '%inside functions'), (s.exact_pages, s.lossy_pages, true), 'in a function: ' || contender)
FROM bench_query('SELECT total()', '64kB') r JOIN results s USING (contender) WHERE name = 'one';

-- Here the one worker runs the function, and the leader does not.
SET max_parallel_workers_per_gather = 1;
ALTER FUNCTION total() PARALLEL SAFE;
SELECT set_config(name, 'on', true) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \gset
SELECT is((r.exact_pages, r.lossy_pages), (s.exact_pages, s.lossy_pages), 'in a function in a worker: ' || contender)
FROM bench_query('SELECT total()', '64kB') r JOIN results s USING (contender) WHERE name = 'one';
SET max_parallel_workers_per_gather = 0;

-- Answers.
SELECT is_empty($$SELECT FROM bench_query('SELECT t, point(a, b), to_json(t), NULL, ROW(1, f), ''''::void FROM t WHERE a < 4', '64kB')
                  WHERE note LIKE '%differ%'$$, 'any type can be compared');

-- This one lies, and so stands for a scan that returns a wrong row.
CREATE FUNCTION memory(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$BEGIN RETURN pg_size_bytes(current_setting('work_mem')); END$$;
CREATE VIEW wrong AS SELECT id, a, f, CASE WHEN id = (SELECT max(id) FROM t WHERE a = 1) THEN memory(a) ELSE 0 END AS m FROM t WHERE a = 1 OR b < 2;
SELECT throws_ok(format('SELECT bench_query(%L, %L)', query, '64kB'), '22000', NULL, 'different rows are an error: ' || query)
FROM unnest(ARRAY['TABLE wrong', 'SELECT FROM wrong WHERE m <= 65536', 'SELECT count(*), sum(m), max(a) FROM wrong',
                  'SELECT DISTINCT m::text FROM wrong', 'SELECT m, m FROM wrong UNION ALL SELECT m, m FROM wrong']) query;
SELECT throws_like($$SELECT bench_query('SELECT sum(m) FROM wrong', '64kB')$$,
                   '"core" and "core_exact" returned the same number of rows, but not the same rows', 'the error for other values');
SELECT throws_like($$SELECT bench_query('SELECT DISTINCT 1 FROM wrong WHERE m > 65536', '64kB')$$,
                   '"core" and "core_exact" returned different numbers of rows: 0 and 1', 'and for another count');
SELECT matches(note, 'cannot be checked, as the query has .*' || reason, 'unless they may be: ' || query)
FROM (VALUES ('SELECT random() FROM wrong', 'volatile'), ('TABLE wrong LIMIT 9999', 'LIMIT'), ('SELECT sum(f * m) FROM wrong', 'aggregate sum'),
        ($$SELECT string_agg(m::text, '') FROM wrong$$, 'aggregate string_agg'), ('SELECT DISTINCT ON (id) m FROM wrong', 'DISTINCT ON'),
        ('SELECT m, row_number() OVER () FROM wrong', 'window'), ('SELECT ARRAY(SELECT m FROM wrong)', 'ARRAY'),
        ('SELECT m::numeric FROM wrong GROUP BY 1', 'equal values'), ('SELECT m::float8 FROM wrong UNION SELECT 1', 'equal values'),
        ('SELECT m FROM wrong, (SELECT count(*) FROM t TABLESAMPLE SYSTEM (1)) s', 'TABLESAMPLE'),
        ($$SELECT current_setting('work_mem') FROM t WHERE a < 4$$, 'stable')) v (query, reason),
    bench_query(query, '64kB')
WHERE contender = 'core_exact';

-- What it refuses, and that nothing stays behind.
CREATE TEMP TABLE sink (n int);
CREATE SEQUENCE counter;
CREATE VIEW locking AS SELECT * FROM t FOR SHARE;
SELECT throws_ok(format('SELECT bench_query(%L)', query), state, NULL, 'refuses: ' || coalesce(query, 'NULL'))
FROM (VALUES (NULL, '22004'), ('', '42601'), ('SELECT 1; SELECT 2', '42601'), ('SELEC', '42601'), ('SELECT $1', '42P02'),
    ('INSERT INTO sink VALUES (1)', '25006'), ('DELETE FROM sink RETURNING n', '25006'), ('DROP TABLE sink', '25006'),
    ('WITH w AS (UPDATE sink SET n = 1) SELECT', '25006'), ('SELECT 1 INTO TEMP other', '25006'),
    ('TABLE sink FOR UPDATE', '25006'), ('SELECT (TABLE sink FOR KEY SHARE)', '25006'), ('TABLE locking', '25006'),
    ($$SELECT nextval('counter')$$, '25006'), ('EXPLAIN SELECT', '22023'), ('SET work_mem = 77', '22023'), ('COMMIT', '22023'),
    ('SELECT 1 / a FROM t', '22012')) v (query, state);
SELECT throws_ok($$SELECT bench_query('SELECT', '1kB')$$, '22023', NULL, 'refuses too little work_mem');
SELECT throws_ok('SET bench_radix_tree.trial_counts = 7', '22023', NULL, 'nobody can name a segment to count in');

CREATE FUNCTION meddles() RETURNS SETOF int LANGUAGE sql
    AS $$INSERT INTO sink VALUES (1); SELECT set_config('work_mem', '77', false); TABLE sink$$;
SELECT results_eq($$SELECT rows FROM bench_query('SELECT meddles()')$$, '{1, 1, 1}'::int8[], 'no run sees what another did');
SELECT is((current_setting('work_mem'), (SELECT count(*) FROM sink), current_setting('radix_scan.mode', true))::text, '(4MB,0,)',
          'nor does the caller, and radix_scan is not loaded');

SET bench_radix_tree.memory_limit = '320kB';
SELECT results_eq($$SELECT ms IS NULL, note LIKE 'does not fit%' IS TRUE FROM bench_query('SELECT id FROM t WHERE a < 9', '64kB')$$,
                  'VALUES (false, false), (true, true), (false, false)', 'core_exact keeps to memory_limit');
SET bench_radix_tree.memory_limit = '64kB';
SELECT throws_ok($$SELECT bench_query('SELECT id FROM t WHERE a < 9')$$, '54000', NULL, 'and so do the others');
RESET bench_radix_tree.memory_limit;

CREATE ROLE regress_query_user;
GRANT EXECUTE ON FUNCTION bench_query TO regress_query_user;
GRANT SELECT (a) ON t TO regress_query_user;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON t USING (id <= 7);
SET ROLE regress_query_user;
SELECT throws_ok($$SELECT bench_query('SELECT b FROM t')$$, '42501', NULL, 'the rights are the caller''s');
SELECT results_eq($$SELECT rows FROM bench_query('SELECT a FROM t WHERE a >= 0')$$, '{7, 7, 7}'::int8[], 'and so are the rows');
RESET ROLE;

LOAD 'radix_scan';
SET radix_scan.mode = always;
SELECT results_eq($$SELECT plan, exact_pages FROM bench_query('SELECT * FROM t WHERE a < 4', '64kB')$$,
                  $$SELECT plan, exact_pages FROM results WHERE name = 'one'$$, 'it makes no difference that radix_scan is loaded');
SELECT ok(total() > 0, 'a function that has a plan with our scan');
SELECT cmp_ok(lossy_pages, '>', 0::int8, 'does not keep it for core') FROM bench_query('SELECT total()', '64kB') LIMIT 1;
ALTER FUNCTION total() SET radix_scan.mode = always;
SELECT is(note, CASE WHEN contender = 'radix_scan' THEN '' ELSE 'it ran our scan, as the query sets radix_scan.mode; ' END ||
                'its bitmap scans are inside functions', 'a function that sets the mode: ' || contender)
FROM bench_query('SELECT total()', '64kB');
ALTER FUNCTION total() RESET radix_scan.mode SET work_mem = '4MB';
SELECT results_eq($$SELECT lossy_pages FROM bench_query('SELECT total()', '64kB')$$, '{0, 0, 0}'::int8[], 'or work_mem');
SELECT throws_ok($$SELECT bench_query('SELECT 1 / a FROM t')$$, '22012', NULL, 'after an error');
SELECT is(current_setting('radix_scan.mode'), 'always', 'its mode is as it was');

SELECT * FROM finish();
ROLLBACK;
