-- A user's condition means what it means in the plain query, and leaves nothing behind.
BEGIN;
SELECT no_plan();
SET bench_radix_tree.repeats = 1;

CREATE ROLE regress_reader;
GRANT EXECUTE ON FUNCTION bench_vacuum_plan, bench_bitmap_scan TO regress_reader;
CREATE SCHEMA hidden;
CREATE TABLE secret AS SELECT 3 AS n;
CREATE TABLE known AS SELECT generate_series(1, 9, 2) AS n;

-- Three tables with the same columns.  The reader may read them, and nothing under them.
CREATE TABLE flat (a int, b int, s text);
INSERT INTO flat SELECT i, nullif(i % 7, 6), CASE WHEN i = 50 THEN 'fifty' ELSE (i % 5)::text END FROM generate_series(1, 60) i;
CREATE INDEX ON flat (a);

CREATE TABLE family (a int, b int, s text);
CREATE TABLE hidden.child (cost int, s text, gone int, b int, a int);
ALTER TABLE hidden.child DROP gone, INHERIT family, ENABLE ROW LEVEL SECURITY;
CREATE TABLE hidden.grandchild (memo text, CHECK (a > 40)) INHERITS (hidden.child);
ALTER TABLE hidden.grandchild ALTER memo SET STORAGE EXTERNAL;
INSERT INTO family SELECT * FROM flat WHERE a <= 20;
INSERT INTO hidden.child (a, b, s, cost) SELECT *, 98765 FROM flat WHERE a BETWEEN 21 AND 40;
INSERT INTO hidden.grandchild (a, b, s, memo) SELECT *, repeat('x', 3000) FROM flat WHERE a > 40;

CREATE TABLE parted (a int, b int, s text) PARTITION BY RANGE (a);
CREATE TABLE hidden.low (s text, b int, a int);
ALTER TABLE parted ATTACH PARTITION hidden.low FOR VALUES FROM (1) TO (31);
ALTER TABLE hidden.low ENABLE ROW LEVEL SECURITY;
CREATE TABLE hidden.high PARTITION OF parted DEFAULT PARTITION BY HASH (b);
CREATE TABLE hidden.even PARTITION OF hidden.high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hidden.odd (b int, a int, s text);
ALTER TABLE hidden.high ATTACH PARTITION hidden.odd FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE flat;
GRANT SELECT ON flat, family, parted, known TO regress_reader;

CREATE FUNCTION raises(state text) RETURNS bool LANGUAGE plpgsql AS $$BEGIN RAISE 'mine' USING ERRCODE = state; END$$;

-- A query's one value, or its error.  Only a syntax error may be worded differently.
CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE query INTO result;
    RETURN coalesce(result, 'none');
EXCEPTION
    WHEN syntax_error THEN RETURN SQLSTATE;
    WHEN OTHERS THEN RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Both give the number of rows in each heap.
CREATE FUNCTION plain(rel text, condition text) RETURNS text LANGUAGE sql AS $$
    SELECT outcome(format(E'WITH found AS MATERIALIZED (SELECT tableoid FROM %s WHERE %s\n)
        SELECT string_agg(format(''%%s %%s'', tableoid::regclass, n), '', '' ORDER BY tableoid)
        FROM (SELECT tableoid, count(*) AS n FROM found GROUP BY 1) c', rel, condition))
$$;
CREATE FUNCTION purged(rel text, condition text) RETURNS text LANGUAGE sql AS $$
    SELECT outcome(format($q$SELECT string_agg(format('%%s %%s', relation, dead_items), ', ' ORDER BY relation)
        FROM bench_vacuum_plan(%L, delete_where => %L)
        WHERE run = 'manual' AND dead_items IS DISTINCT FROM 0 AND relation::text NOT LIKE 'pg_toast%%'$q$, rel, condition))
$$;
-- Which rows a condition is tried on, and so whether it fails, depends on the kind of scan.
CREATE FUNCTION plain_scan(condition text) RETURNS text LANGUAGE sql
    SET enable_seqscan = off SET enable_indexscan = off SET enable_indexonlyscan = off SET jit = off
    AS $$ SELECT plain('flat', condition) $$;
CREATE FUNCTION scanned(condition text) RETURNS text LANGUAGE sql AS $$
    SELECT outcome(format($q$SELECT 'flat ' || nullif(max(rows_returned), 0) FROM bench_bitmap_scan('flat', ARRAY[%L])$q$, condition))
$$;

-- Before 17, VACUUM collects no TIDs for a table that has no index.
CREATE INDEX ON family ((1));
CREATE INDEX ON hidden.child ((1));
CREATE INDEX ON hidden.grandchild ((1));
CREATE INDEX ON parted ((1));

-- Generated conditions.  "@" stands for the table's name.
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text LANGUAGE sql
    AS 'SELECT choices[1 + floor(random() * cardinality(choices))]';
CREATE FUNCTION a_number() RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN random() < 0.92
        THEN pick('a', 'b', '@.a', 'public.@.b', '(@).a', 'a % 9', 'length(@::text)', '3', '25', '45', '(SELECT max(n) FROM known)',
            '(SELECT count(*) FROM @ AS same WHERE same.b = @.b)', $q$(to_jsonb(@) ->> 'b')::int$q$, 'pg_column_size(@) % 5')
        ELSE pick('60 / b', 's::int', '@::text::int', 'cost', '(@).cost', 'child.a', 'low.a', '(TABLE secret)', '(TABLE known)',
            '(SELECT max(a) FROM hidden.low)', 'count(*)', 'generate_series(1, 2)', '$1', '@.*', 'DEFAULT') END
$$;
CREATE FUNCTION a_condition(depth int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF depth > 0 AND random() < 0.6 THEN
        RETURN format(pick('%s AND %s', '%s OR %s', 'NOT (%s) AND (%s)', '(%s) IS DISTINCT FROM (%s)'),
                      a_condition(depth - 1), a_condition(depth - 1));
    END IF;
    RETURN format(pick('%s < %s', '%s = %s', '%s >= %s', '%s IN (1, 2, 31, 32, %s)', '%s IN (SELECT n + %s FROM known)',
                       'EXISTS (SELECT FROM known WHERE n = %s)', '%s IS NULL', '@ IS NOT NULL', $q$@::text LIKE '(2%%,1)'$q$,
                       $q$pg_typeof(@)::text = '@'$q$, $q$tableoid::regclass::text ~ 'low|child'$q$, $q$current_user ~ 'reader'$q$),
                  a_number(), a_number());
END $$;

SELECT setseed(0.20);
CREATE TABLE generated AS
SELECT format(CASE WHEN random() < 0.9 THEN '%s' ELSE pick('%s AND', 'ALL %s', '%s x', '%s, true', '(%s', '%s -- end', '* %s') END,
              a_condition(2)) AS condition
FROM generate_series(1, 200)
UNION ALL
SELECT unnest(ARRAY['*', '@.*', '(@).*', '(@.*)', '', ' ', 'ALL', 'CURRENT OF c', 'NULL', '@', '@::text::int > 0',
                    $$raises('55P03')$$, $$raises('54000')$$, $$current_setting('lock_timeout') = '0'$$,
                    $$@::text = '(1,1,1)'$$, '60 / (a - 40) < 0 AND a IN (1, 2, 3, 4, 5, 6, 7, 8)']);

CREATE VIEW comparison AS
SELECT rel, condition, plain(rel, condition), purged(rel, condition),
    CASE WHEN rel = 'flat' THEN plain_scan('a > 0 AND (' || condition || E'\n)') END AS plain_scan,
    CASE WHEN rel = 'flat' THEN scanned('a > 0 AND (' || condition || E'\n)') END AS scanned
FROM (SELECT rel, replace(condition, '@', rel) AS condition FROM generated, unnest('{flat, family, parted}'::text[]) rel) c;
CREATE TABLE compared AS TABLE comparison WITH NO DATA;
GRANT ALL ON comparison, compared TO regress_reader;
SET ROLE regress_reader;
INSERT INTO compared TABLE comparison;

SELECT is_empty('SELECT rel, condition, plain, purged FROM compared WHERE plain IS DISTINCT FROM purged',
                'delete_where gives the rows and errors of the plain query');
SELECT is_empty($$SELECT condition, plain_scan, scanned FROM compared
                  WHERE plain_scan IS DISTINCT FROM scanned AND scanned NOT LIKE '22023 no index%'$$,
                'and so does a bitmap scan, where there can be one');
SELECT cmp_ok(count(*), '>', 50::int8, 'many conditions match rows of ' || rel) FROM compared WHERE plain ~ '^[fh]' GROUP BY rel;
SELECT cmp_ok(count(*), '>', 50::int8, 'many make a bitmap scan') FROM compared WHERE scanned LIKE 'flat%';
SELECT set_has('SELECT left(plain, 5) FROM compared', $$SELECT unnest('{42601, 42501, 42703, 42P01, 22012, 22P02}'::text[])$$,
               'and many kinds of error occur');
SELECT is(scanned('*'), '42601', 'a star is no condition');
SELECT is(purged('family', 'a = 21 AND family::text::int > 0'), '22P02 invalid input syntax for type integer: "(21,0,1)"',
          'a row of a child has only the columns of the parent');

CREATE FUNCTION pg_temp.chunks() RETURNS TABLE (status text, dead_items int8) LANGUAGE sql AS $$
    SELECT status, dead_items FROM bench_vacuum_plan('family', delete_where => 'a = 41')
    WHERE run = 'manual' AND relation = (SELECT reltoastrelid FROM pg_class WHERE relname = 'grandchild')
$$;
SELECT results_eq('SELECT * FROM pg_temp.chunks()', $$VALUES ('skipped', NULL::int8)$$, 'nor does the length of the others show');
RESET ROLE;
SELECT results_eq('SELECT * FROM pg_temp.chunks()', $$VALUES ('exact', 2::int8)$$, 'but to one who may read them');

-- What a condition does.
CREATE TABLE sink (n int);
CREATE TEMP TABLE temp_sink (n int);
CREATE SEQUENCE counter;
CREATE DOMAIN counted AS int CHECK (nextval('counter') > 0);
CREATE FUNCTION run(command text) RETURNS bool LANGUAGE plpgsql AS 'BEGIN EXECUTE command; RETURN true; END';
CREATE FUNCTION run_in_planner(command text) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN run(command); END';
CREATE TEMP VIEW state AS
SELECT (SELECT count(*) FROM sink) AS rows, (SELECT count(*) FROM temp_sink) AS temp_rows,
    (SELECT count(*) FROM pg_largeobject_metadata) AS large_objects, (SELECT is_called FROM counter), current_user,
    current_setting('work_mem') AS work_mem, current_setting('transaction_read_only') AS read_only,
    (SELECT reset_val FROM pg_settings WHERE name = 'transaction_read_only'), (SELECT count(*) FROM pg_cursors) AS cursors;
CREATE FUNCTION pg_temp.leaves(condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before text := state FROM state;
    outcomes text := purged('flat', 'a = 1 AND ' || condition) || ' / ' || scanned('a = 1 AND ' || condition);
BEGIN
    RETURN nullif((SELECT state::text FROM state), before) || ' after ' || outcomes;
END $$;

SELECT is(pg_temp.leaves(format('%s(%L)', runner, command)), NULL, format('%s leaves nothing: %s', runner, command))
FROM unnest('{run, run_in_planner}'::text[]) runner, unnest(ARRAY[
    'INSERT INTO sink VALUES (1)', 'INSERT INTO temp_sink VALUES (1)', 'SELECT lo_create(0)', $$SELECT nextval('counter')$$,
    'SET work_mem = 77', 'SET ROLE regress_reader', 'SET SESSION AUTHORIZATION regress_reader', 'SET transaction_read_only = on',
    'SET transaction_read_only = off; INSERT INTO sink VALUES (1)',
    $$SELECT set_config('transaction_read_only', NULL, true); SELECT nextval('counter')$$,
    'DECLARE kept CURSOR WITH HOLD FOR SELECT 1']) command;
SELECT is(pg_temp.leaves($$'{1}'::counted[] IS NOT NULL$$), NULL, 'nor does code that the parser runs');
SELECT is(purged('flat', $$a = 1 AND run('SET work_mem = 77')$$), 'flat 1', 'such conditions do run');

CREATE TABLE long AS SELECT generate_series(1, 500000) AS id;
SET LOCAL bench_radix_tree.memory_limit = '64kB';
SELECT matches(status || ' ' || note, '^skipped the rows of delete_where would exceed', 'rows over the limit are no error')
FROM bench_vacuum_plan('long', delete_where => 'hashint4(id) > 0') LIMIT 1;

SELECT * FROM finish();
ROLLBACK;
