-- bench_bitmap_scan, with the plain query as the judge.
BEGIN;
SELECT no_plan();
SET bench_radix_tree.repeats = 1;

CREATE TABLE "odd name" (id int, a int, b int, h int, p point, t text, tags int[], brin int, plain int, filler char(200))
    WITH (fillfactor = 80);
INSERT INTO "odd name"
SELECT i, abs(hashint4(i) % 100), nullif(abs(hashint4(-i) % 100), 99), i % 50, point(i % 300, i % 211), md5(i::text),
    ARRAY[i % 7], i, i, ''
FROM generate_series(1, 60000) i;
CREATE INDEX ON "odd name" (a);
CREATE INDEX ON "odd name" (b);
CREATE INDEX ON "odd name" USING hash (h);
CREATE INDEX ON "odd name" USING gist (p);
CREATE INDEX ON "odd name" USING spgist (t);
CREATE INDEX ON "odd name" USING gin (tags);
CREATE INDEX ON "odd name" USING brin (brin);
CREATE INDEX ON "odd name" (id);
CREATE INDEX ON "odd name" ((a + b)) WHERE h = 3;

-- Dead rows, HOT chains, and rows that have moved.
DELETE FROM "odd name" WHERE id % 13 = 0;
UPDATE "odd name" SET plain = -plain WHERE id % 11 = 0;
UPDATE "odd name" SET a = 5 WHERE id % 101 = 0;
ANALYZE "odd name";

CREATE FUNCTION plain_count(conditions text[], operation text, rel text = '"odd name"') RETURNS int8 LANGUAGE plpgsql AS $$
DECLARE
    n int8;
BEGIN
    EXECUTE 'SELECT count(*) FROM ' || rel || ' WHERE (' || array_to_string(conditions, E'\n) ' || operation || ' (') || E'\n)' INTO n;
    RETURN n;
END $$;

CREATE TEMP TABLE scans AS
SELECT conditions, operation, work_mem, s.*
FROM (VALUES (ARRAY['a < 30']), (ARRAY['a < 60', 'b < 70']), (ARRAY['a = 5', 'b < 90', 'id > 1000']),
        (ARRAY['b IS NULL', 'a = ANY (''{1, 2, NULL}'')']), (ARRAY['a = -1', 'b = 1']),
        (ARRAY['h = 7', 'h IN (7, 8, 9)']), (ARRAY['p <@ circle ''((100, 100), 60)''', 't < ''4''']),
        (ARRAY['a < 10 AND plain < 0', 'b < 10']), (ARRAY['a = 1 OR b = 2', 'a = 3 AND b = 4']),
        (ARRAY['a = (SELECT min(a) + 4 FROM "odd name") -- a comment', 'a = length(current_user)']),
        (ARRAY['h = 3 AND a + b < 50', 'h = ANY (ARRAY(SELECT 1 WHERE false))']),
        (ARRAY['tags @> ''{1}''', 'a < 20']), (ARRAY['b < 5', 'brin < 20000', 'tags && ''{2, 3}''']), (ARRAY['a = 1 OR brin = 1']),
        (ARRAY['h = 7', 'h = 8']), (ARRAY['h = 3 AND a + b < 50', 'a = 5 AND b < 60']),
        (ARRAY['"odd name".id BETWEEN 1 AND 50000'])) v (conditions),
    unnest('{and,or}'::text[]) operation, unnest('{64kB,4MB}'::text[]) work_mem,
    bench_bitmap_scan('"odd name"', conditions, operation, work_mem) s;

SELECT is(array_agg(DISTINCT rows_returned), ARRAY[plain_count(conditions, operation)], operation || ' ' || conditions::text)
FROM scans GROUP BY conditions, operation;

SELECT is(count(DISTINCT (input_tids, pages, rows_visited)), 1::int8, 'with memory, both visit the same: ' || conditions::text)
FROM scans WHERE work_mem = '4MB' GROUP BY conditions, operation;
SELECT is(array_agg(DISTINCT input_tids), ARRAY[(SELECT sum(input_tids)::int8 FROM unnest(conditions) c,
              bench_bitmap_scan('"odd name"', ARRAY[c]) WHERE store = 'tidstore')], 'each condition is an input of ' || operation)
FROM scans WHERE conditions[3] = 'id > 1000' AND work_mem = '4MB' GROUP BY conditions, operation;
SELECT is((input_tids, pages = lossy_pages, note), (0::int8, true, 'BRIN''s pages are always lossy'::text), 'BRIN in ' || store)
FROM bench_bitmap_scan('"odd name"', '{brin < 100}');

-- One condition gets the plan that the plain query would, with all its indexes.
CREATE TABLE doc WITH (fillfactor = 10) AS
SELECT i % 5 AS lang, ARRAY[i % 1999] AS words, hashint4(i) & 63 AS a, hashint8(i * 7) & 63 AS b FROM generate_series(1, 30000) i;
CREATE INDEX ON doc (lang);
CREATE INDEX ON doc USING gin (words);
CREATE INDEX ON doc (a);
CREATE INDEX ON doc (b);
ANALYZE doc;

CREATE FUNCTION explained_pages(query text) RETURNS int8 LANGUAGE plpgsql SET work_mem = '128kB'
    SET enable_seqscan = off SET enable_indexscan = off SET max_parallel_workers_per_gather = 0 SET jit = off AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    RETURN (SELECT sum(n::int8) FROM jsonb_path_query(plan, 'strict $.** ? (exists (@."Exact Heap Blocks"))."Exact Heap Blocks"') n);
END $$;
SELECT is((pages, pages < 100, note), (explained_pages('SELECT * FROM doc WHERE ' || condition), true, NULL::text),
          format('%s has the pages of EXPLAIN: %s', store, condition))
FROM unnest(ARRAY[$$lang = 2 AND words @> '{7}'$$, 'a = 1 AND b = 2', $$words @> '{7}'$$]) condition,
    bench_bitmap_scan('doc', ARRAY[condition], work_mem => '128kB');

-- Our bitmap of the table above fits in any work_mem, and of this one does not.
CREATE TABLE large AS SELECT abs(hashint4(i) % 100) AS a, abs(hashint4(-i) % 100) AS b FROM generate_series(1, 500000) i;
CREATE INDEX ON large (a);
CREATE INDEX ON large (b);
SELECT ok(lossy_pages > 0 AND rows_visited > rows_returned AND note LIKE 'lossy%' AND rows_returned =
              (SELECT count(*) FROM large WHERE CASE operation WHEN 'and' THEN a < 40 AND b < 9 ELSE a < 40 OR b < 9 END),
          format('%s drops no row of a lossy %s', store, operation))
FROM unnest('{and,or}'::text[]) operation, bench_bitmap_scan('large', '{a < 40, b < 9}', operation, '64kB');
SELECT is_empty($$SELECT * FROM scans WHERE store = 'tidstore' AND peak_bytes > least(cardinality(conditions), 2) * pg_size_bytes(work_mem)
                    AND conditions::text !~ 'tags|brin'$$, 'ours keeps to work_mem');
-- The server's own peak also has the hash table before the last.
SELECT cmp_ok(min(peak_bytes) FILTER (WHERE store = 'tidstore'), '>', min(peak_bytes) FILTER (WHERE store = 'tidbitmap') / 2,
              'and counts the server''s bitmap too, where an index fills that')
FROM bench_bitmap_scan('"odd name"', ARRAY['tags && ''{2, 3}''']);
SELECT results_eq($$SELECT lossy_pages > 0 FROM bench_bitmap_scan('"odd name"', '{a < 3}', work_mem => '64kB')$$,
                  'VALUES (true), (false)', 'ours stays exact where the server''s cannot');
SELECT results_eq($$SELECT phase FROM bench_ratios() WHERE contender = 'tidbitmap'$$,
                  ARRAY['build', 'iterate', 'heap', 'total'], 'the phases');
-- A real difference of one nanosecond is too rare to come twice.
SELECT cmp_ok(count(*)::int, '<', 2, 'a time in the heap that is lost in the noise is not given as a nanosecond')
FROM generate_series(1, 10) n, bench_bitmap_scan('large', ARRAY['a = ' || -n]) WHERE heap_ms > 0 AND heap_ms < 1.5e-6;
SET bench_radix_tree.memory_limit = '200kB';
SELECT results_eq($$SELECT pages IS NULL, note FROM bench_bitmap_scan('doc', '{a < 9}')$$,
                  $$VALUES (true, 'does not fit in bench_radix_tree.memory_limit'), (false, NULL)$$,
                  'a bitmap that outgrows memory_limit gets a note');
RESET bench_radix_tree.memory_limit;
SELECT lives_ok($$SELECT bench_bitmap_scan('"odd name"', '{a < 9 AND random() < 0.5}')$$, 'a volatile condition may differ');

CREATE SEQUENCE counter;
CREATE TABLE victim (n int);
CREATE FUNCTION writes() RETURNS int VOLATILE LANGUAGE sql AS 'INSERT INTO victim VALUES (1) RETURNING n';
CREATE FUNCTION claims_not_to() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN writes(); END';

SELECT throws_ok(format('SELECT bench_bitmap_scan(%L, ARRAY[%L])', '"odd name"', condition), state, NULL, 'refuses: ' || condition)
FROM (VALUES ('', '42601'), ('a = 1; DROP TABLE victim', '42601'), ('a = 1) OR (true', '42601'), ('a = 1, b = 2', '42601'),
    ('a = 1 FROM victim', '42601'), ('a = 1 LIMIT 1', '42601'), ('a = 1 UNION SELECT true', '42601'), ('a = 1 AS x', '42601'),
    ('a = 1 FOR UPDATE', '42601'), ('DISTINCT a = 1', '42601'), ('a = 1 ORDER BY 1', '42601'), ('SELECT true', '42601'),
    ('a', '42804'), ('nothing = 1', '42703'), ('count(*) > 1', '42803'), ('a = $1', '42P02'),
    ('plain = 1', '22023'), ('a % 2 = 1', '22023'), ('true', '22023'), ('false', '22023'), ('a = 1 OR plain = 1', '22023'),
    ('a IN (SELECT n FROM victim)', '22023'), ('a = 1 AND current_user = ''me''', '22023'),
    ('a < 5 AND writes() = a', '25006'), ('a = claims_not_to()', '25006'), ('a < 5 AND nextval(''counter'') > a', '25006'),
    ('a = 1 / 0', '22012')) v (condition, state);
SELECT is_empty('TABLE victim', 'nothing was written');
SELECT is((current_setting('transaction_read_only'), current_setting('enable_seqscan'))::text, '(off,on)', 'no setting is left changed');

-- The parent has no row and no index.
CREATE TABLE parent (id int, a int, b int);
CREATE TABLE elder (CHECK (id <= 1000)) INHERITS (parent);
CREATE TABLE younger (gone int, b int, a int, id int CHECK (id > 1000));
ALTER TABLE younger DROP gone, INHERIT parent;
CREATE TABLE parted (id int, a int, b int) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (1) TO (1001);
CREATE TABLE high PARTITION OF parted FOR VALUES FROM (1001) TO (9999) PARTITION BY HASH (b);
CREATE TABLE even PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd (b int, a int, id int);
ALTER TABLE high ATTACH PARTITION odd FOR VALUES WITH (MODULUS 2, REMAINDER 1);
SELECT format('CREATE INDEX ON %s (%s)', rel, name) FROM unnest('{elder,younger,parted}'::text[]) rel, unnest('{id,a,b}'::text[]) name \gexec
INSERT INTO parted SELECT i, i % 50, i % 7 FROM generate_series(1, 3000) i;
INSERT INTO elder TABLE low;
INSERT INTO younger (id, a, b) TABLE high;
ANALYZE parent, elder, younger, parted;

SELECT is(array_agg(rows_returned), array_fill(plain_count(conditions, operation, rel), '{2}'), format('%s: %s %s', rel, operation, conditions))
FROM (VALUES (ARRAY['a < 9']), (ARRAY['id < 50']), (ARRAY['a < 9', 'b = 3']), (ARRAY['id < 50', 'id > 2000']),
        (ARRAY['id > 500 AND a = 1', 'b = (SELECT 2)', 'a < 20'])) v (conditions),
    unnest('{parent,parted}'::text[]) rel, unnest('{and,or}'::text[]) operation, bench_bitmap_scan(rel::regclass, conditions, operation)
GROUP BY rel, conditions, operation;
SELECT is(pages, explained_pages('SELECT * FROM parted WHERE a = 1 AND b = 2'), store || ' reads no partition that is pruned')
FROM bench_bitmap_scan('parted', '{a = 1 AND b = 2}');
INSERT INTO parent VALUES (1, 1, 1);
SELECT throws_like($$SELECT bench_bitmap_scan('parent', '{a = 1}')$$, 'no index of "parent"%', 'a part that has rows needs an index');

CREATE TEMP TABLE empty (a int PRIMARY KEY);
SELECT throws_ok(format('SELECT bench_bitmap_scan(%L, %L)', rel, '{a = 1}'), '42809', NULL, 'refuses ' || rel)
FROM unnest('{counter, empty_pkey}'::text[]) rel;
SELECT results_eq($$SELECT rows_returned FROM bench_bitmap_scan('empty', '{a = 1}')$$, '{0, 0}'::int8[], 'an empty table');
SELECT throws_ok($$SELECT bench_bitmap_scan('empty', '{}')$$, '22023', NULL, 'no condition');
SELECT throws_ok($$SELECT bench_bitmap_scan('empty', '{NULL}')$$, '22004', NULL, 'a NULL condition');

CREATE ROLE regress_bitmap_user;
GRANT EXECUTE ON FUNCTION bench_bitmap_scan TO regress_bitmap_user;
SET ROLE regress_bitmap_user;
SELECT throws_ok($$SELECT bench_bitmap_scan('"odd name"', '{a = 1}')$$, '42501', NULL, 'needs SELECT');
SELECT throws_ok($$SELECT bench_bitmap_scan('parted', '{a = 1}')$$, '42501', NULL, 'on a partitioned table too');
RESET ROLE;
GRANT SELECT ON "odd name" TO regress_bitmap_user;
SET ROLE regress_bitmap_user;
SELECT lives_ok($$SELECT bench_bitmap_scan('"odd name"', '{a = 1}')$$, 'which is enough');
SELECT throws_ok($$SELECT bench_bitmap_scan('"odd name"', '{a = (SELECT max(n) FROM victim)}')$$, '42501', NULL,
                 'but not for another table');
RESET ROLE;
ALTER TABLE "odd name" ENABLE ROW LEVEL SECURITY;
SET ROLE regress_bitmap_user;
SELECT throws_ok($$SELECT bench_bitmap_scan('"odd name"', '{a = 1}')$$, '42501', NULL, 'row security is refused');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
