-- Random tables and queries, and a procedure that compares our scan with a sequential one.

CREATE FUNCTION below(n int) RETURNS int LANGUAGE sql AS 'SELECT floor(random() * n)::int';

CREATE FUNCTION one_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql
AS 'SELECT choices[1 + below(cardinality(choices))]';

-- The planner cannot fold this away, so it makes a run-time key.
CREATE FUNCTION at_run_time(value anyelement) RETURNS anyelement STABLE PARALLEL SAFE LANGUAGE plpgsql
AS 'BEGIN RETURN value; END';

-- No index has "v", so an update of it can be HOT.
CREATE TYPE item AS (id int, a int, b int, c int, h int, m int, p point, s text, tags int[], v int);

CREATE FUNCTION new_items(first int, last int) RETURNS SETOF item LANGUAGE sql AS $$
    SELECT id, nullif(below(1000), 500), below(50), below(1000), below(100), below(30),
        point(below(100), below(100)), below(10000)::text, ARRAY[below(20), below(20)], 0
    FROM generate_series(first, last) id
$$;

-- Each kind of index, and the conditions that it serves.  A condition has a number below
-- 1000 for %1$s, a width for %2$s, and an array for %3$s.
CREATE TABLE kinds (kind text, definition text, conditions text[]);
INSERT INTO kinds VALUES
    ('btree', '(a)', '{"a = %1$s", "a < %1$s", "a >= %1$s", "a BETWEEN %1$s AND %1$s + %2$s", "a IS NULL",
        "a = ANY (%3$s)", "a < ANY (%3$s)"}'),
    ('columns', '(b, c)', '{"b = %1$s %% 50", "b < %1$s %% 50", "b = ANY (%3$s) AND c > %1$s",
        "(b, c) > (%1$s %% 50, %2$s)"}'),
    ('partial', '(c) WHERE m < 10', '{"m < 10 AND c < %1$s", "m < 10", "m < 5 AND c = ANY (%3$s)"}'),
    ('expression', '((c * 7 % 100))', '{"c * 7 %% 100 = %1$s %% 100", "c * 7 %% 100 < %2$s"}'),
    ('hash', 'USING hash (h)', '{"h = %1$s %% 100", "h = ANY (%3$s)"}'),
    ('gist', 'USING gist (p)', '{"p <@ box(point(%1$s / 10, 0), point(%1$s / 10 + %2$s, 70))",
        "p <@ circle(point(%1$s / 10, 50), %2$s / 5)", "p << point(%1$s / 10, 0)"}'),
    ('spgist', 'USING spgist (s)', '{"s ^@ (%1$s %% 30)::text", "s < (%1$s)::text", "s = ANY ((%3$s)::text[])"}'),
    ('gin', 'USING gin (tags)', '{"tags @> ARRAY[%1$s %% 20]", "tags && %3$s", "tags <@ ARRAY[%1$s %% 20, 1, 2]"}'),
    ('brin', 'USING brin (id) WITH (pages_per_range = 2)', '{"id < %1$s * 10", "id = ANY (%3$s)",
        "id BETWEEN %1$s * 3 AND %1$s * 3 + %2$s * 100"}'),
    ('bloom', 'USING bloom (m) WITH (length = 16, col1 = 1)', '{"m = %1$s %% 30"}');

CREATE TABLE indexes (tab text, kind text);

-- Fills a table, and gives it those kinds of index, or else all.
CREATE PROCEDURE fill(tab text, nrows int, wanted text[] = NULL) LANGUAGE plpgsql AS $$
DECLARE
    k kinds;
BEGIN
    EXECUTE format('INSERT INTO %I (id, a, b, c, h, m, p, s, tags, v) SELECT * FROM new_items(1, %s)', tab, nrows);
    FOR k IN SELECT * FROM kinds WHERE (kind = ANY (wanted)) IS NOT false LOOP
        CONTINUE WHEN k.kind = 'bloom' AND NOT EXISTS (SELECT FROM pg_am WHERE amname = 'bloom');
        EXECUTE format('CREATE INDEX ON %I %s', tab, k.definition);
        INSERT INTO indexes VALUES (tab, k.kind);
    END LOOP;
END $$;

-- One transaction of a writer, on rows whose "b" has that parity, so that two never wait for each other.
CREATE PROCEDURE change(tab text, parity int) LANGUAGE plpgsql AS $$
DECLARE
    some_rows text := format('a = %s AND b %% 2 = %s', below(1000), parity);
BEGIN
    EXECUTE format(one_of('UPDATE %I SET v = v + 1 WHERE %s', 'UPDATE %I SET v = v + 1 WHERE %s',
        'UPDATE %I SET a = below(1000), c = below(1000), tags = ARRAY[below(20)] WHERE %s',
        'DELETE FROM %I WHERE %s AND c < 300',
        'INSERT INTO %I (id, a, b, c, h, m, p, s, tags, v) SELECT * FROM new_items(1, 20)'), tab, some_rows);
END $$;

CREATE FUNCTION random_number(outer_column text) RETURNS text LANGUAGE sql AS $$
    SELECT format(CASE WHEN below(2) = 0 AND outer_column IS NOT NULL THEN '((%s + ' || outer_column || ') %% 1000)'
        WHEN below(40) = 0 THEN 'at_run_time(NULL::int)'
        ELSE one_of('%s', '%s', '%s', 'at_run_time(%s)', '(SELECT %s)') END, below(1000))
$$;

CREATE FUNCTION random_array(outer_column text) RETURNS text LANGUAGE sql AS $$
    SELECT format(one_of('ARRAY[%s]', 'ARRAY[%s]', 'ARRAY[%s, NULL]', 'at_run_time(ARRAY[%s, NULL])',
            'ARRAY[%1$s, %1$s]', 'ARRAY[%s, ' || coalesce(outer_column, '7') || ' %% 50]',
            one_of('at_run_time(NULL::int[])', 'at_run_time(''{}''::int[])', 'at_run_time(''{NULL}''::int[])')),
        (SELECT string_agg(below(60)::text, ', ') FROM generate_series(0, below(8))))
$$;

CREATE FUNCTION random_condition(of_table text, depth int, outer_column text = NULL) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    choices text[] := ARRAY(SELECT unnest(conditions) FROM kinds JOIN indexes USING (kind) WHERE tab = of_table ORDER BY 1);
    parts text[];
BEGIN
    IF depth = 0 THEN
        RETURN format('(' || one_of(VARIADIC choices) || ')', random_number(outer_column),
            one_of('1', '10', '60', '300'), random_array(outer_column));
    END IF;
    FOR i IN 0 .. 1 + below(2) LOOP
        parts := parts || random_condition(of_table, below(depth), outer_column);
    END LOOP;
    RETURN '(' || array_to_string(parts, one_of(' AND ', ' OR ')) || ')';
END $$;

-- Queries whose one value depends on each row that they read, but not on the order.  They have a
-- table for %1$s, a condition for %2$s, one that refers to "x" for %3$s, and a digest for %4$s.
CREATE TABLE shapes (number int GENERATED ALWAYS AS IDENTITY (MINVALUE 0), query text);
INSERT INTO shapes (query) VALUES
    ('SELECT %4$s FROM %1$s t WHERE %2$s'),
    ('SELECT count(*) FROM %1$s t WHERE %2$s'),
    ('SELECT %4$s FROM %1$s t WHERE %2$s AND v + id %% 3 > 0'),
    -- Rescans, with new keys, and before the scan has ended.  No LIMIT varies: on a rescan, the
    -- server's Gather still gives its workers the first.
    ('SELECT array_agg((SELECT %4$s FROM %1$s t WHERE %3$s)) FROM unnest(''{3,700,NULL,41}''::int[]) x'),
    ('SELECT %4$s FROM unnest(''{0,333,950}''::int[]) x JOIN %1$s t ON %3$s'),
    ('SELECT array_agg((SELECT (count(*), bool_and(%3$s)) FROM (SELECT * FROM %1$s WHERE %3$s LIMIT 70) t))
        FROM unnest(''{1,900,0,70}''::int[]) x'),
    ('SELECT (count(*), bool_and(%2$s)) FROM (SELECT * FROM %1$s WHERE %2$s LIMIT 500) t'),
    -- Rescans of Gather, Parallel Append, and a whole scan in each worker.
    ('SELECT array_agg(d) FROM (VALUES (1), (2), (3)) o LEFT JOIN (SELECT %4$s d FROM %1$s t WHERE %2$s) s ON true'),
    ('SELECT count(id) FROM (VALUES (1), (2), (3)) o LEFT JOIN (SELECT id FROM %1$s WHERE %2$s LIMIT 300) s ON true'),
    ('SELECT %4$s FROM (SELECT ctid, id, v FROM %1$s WHERE %2$s UNION ALL SELECT ctid, id, v FROM small WHERE b < 9) t'),
    -- On the inner side, "numbers" would start workers for each row of the table.
    ('SELECT %4$s FROM numbers LEFT JOIN %1$s t ON %3$s'),
    ('SELECT sum(hashtext(t::text)) FROM %1$s t WHERE %2$s AND v + id %% 20 = 1');

CREATE TABLE numbers WITH (parallel_workers = 2) AS SELECT unnest('{5,480,810}'::int[]) x;
ANALYZE numbers;

CREATE FUNCTION random_settings() RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object('radix_scan.mode', one_of('always', 'always', 'always', 'auto'),
        'enable_seqscan', 'off', 'enable_bitmapscan', 'on',
        'work_mem', one_of('64kB', '64kB', '64kB', 64 + below(200) || 'kB', '1MB', '64MB'),
        'max_parallel_workers_per_gather', one_of('0', '0', '1', '3'),
        'max_parallel_workers', one_of('0', '8', '8', '8', '8'),
        'parallel_leader_participation', one_of('on', 'on', 'off'),
        'effective_io_concurrency', one_of('0', '1', '16'),
        -- Dear rows make the planner combine more indexes.
        'cpu_tuple_cost', one_of('0.01', '1', '1'))
$$;

CREATE PROCEDURE apply(settings jsonb) LANGUAGE sql
AS 'SELECT set_config(key, value, true) FROM jsonb_each_text(settings)';

CREATE TABLE plans (settings jsonb, plan jsonb);

-- Counts the writers' transactions.  Any snapshot can read a sequence.
CREATE SEQUENCE writes;

-- Raises an error unless the query gives the same both ways.  The transaction must keep its snapshot.
CREATE PROCEDURE compare(query text, settings jsonb, beside_writers bool = false) LANGUAGE plpgsql AS $$
DECLARE
    writes_before bigint := last_value FROM writes;
    expected text;
    got text;
    plan jsonb;
BEGIN
    ASSERT current_setting('transaction_isolation') <> 'read committed';
    CALL apply('{"radix_scan.mode": "off", "enable_seqscan": "on", "enable_bitmapscan": "off",
        "max_parallel_workers_per_gather": 0}');
    EXECUTE query INTO expected;
    WHILE beside_writers AND (SELECT last_value FROM writes) = writes_before LOOP
        PERFORM pg_sleep(0.001);
    END LOOP;

    CALL apply(settings);
    EXECUTE query INTO got;
    IF got IS DISTINCT FROM expected THEN
        RAISE 'wrong answer: % for %', got, expected USING DETAIL = format(E'%s\n%s', settings, query);
    END IF;
    EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query INTO plan;
    INSERT INTO plans VALUES (settings, plan);
END $$;

-- Each table meets each shape in turn.
CREATE PROCEDURE compare_random(seed int, rounds int, tables text[], beside_writers bool = false)
LANGUAGE plpgsql AS $$
DECLARE
    tab text;
    shape text;
BEGIN
    PERFORM setseed(seed / 2.0 ^ 31);
    FOR round IN 0 .. rounds - 1 LOOP
        PERFORM set_config('default_transaction_isolation', one_of('serializable', 'repeatable read', 'repeatable read'), false);
        COMMIT;
        tab := tables[1 + round % cardinality(tables)];
        shape := query FROM shapes WHERE number = round / cardinality(tables) % (SELECT count(*) FROM shapes);
        CALL compare(format(shape, tab, random_condition(tab, below(4)), random_condition(tab, below(3), 'x'),
            '(count(*), sum(hashtid(t.ctid) # t.id + t.v::bigint))'), random_settings(), beside_writers);
    END LOOP;
END $$;

-- Chance seldom finds a set of rows that is too large for our bitmap, so these are fixed.  In the
-- last, the planner takes the large input for the smaller, so a lossy bitmap filters an exact one.
CREATE PROCEDURE compare_lossy() LANGUAGE plpgsql AS $$
DECLARE
    condition text;
    workers int;
BEGIN
    FOREACH condition IN ARRAY '{"a < 450", "a < 300 OR b < 15", "a < 400 AND b < 20",
        "a BETWEEN (SELECT 0) AND (SELECT 600) AND b < 2"}'::text[] LOOP
        FOREACH workers IN ARRAY '{0,2}'::int[] LOOP
            COMMIT;
            SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
            CALL compare('SELECT (count(*), sum(hashtid(ctid))) FROM large WHERE ' || condition,
                jsonb_build_object('radix_scan.mode', 'always', 'enable_seqscan', 'off', 'enable_bitmapscan', 'on',
                    'work_mem', '64kB', 'cpu_tuple_cost', 1, 'max_parallel_workers_per_gather', workers));
        END LOOP;
    END LOOP;
END $$;

-- Each worker runs the whole scan.  Before 18, a disabled scan of "numbers" costs so much that the
-- planner sees no gain in workers, so random_settings() cannot lead to this plan.
CREATE PROCEDURE compare_whole_in_worker() LANGUAGE plpgsql AS $$
BEGIN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
    CALL compare('SELECT (count(*), sum(hashtid(t.ctid))) FROM numbers LEFT JOIN small t ON a = x',
        '{"radix_scan.mode": "always", "enable_seqscan": "on", "enable_bitmapscan": "on",
        "max_parallel_workers_per_gather": 2, "parallel_leader_participation": "off"}');
END $$;

CREATE TABLE stop ();

CREATE PROCEDURE write_until_stopped(parity int) LANGUAGE plpgsql AS $$
BEGIN
    WHILE NOT EXISTS (SELECT FROM stop) LOOP
        CALL change(one_of('small', 'parted', 'large'), parity);
        -- Readers meet the changes in progress too.
        PERFORM pg_sleep(0.02);
        IF below(5) = 0 THEN ROLLBACK; ELSE COMMIT; END IF;
        PERFORM nextval('writes');
    END LOOP;
END $$;

-- Our nodes that ran, with the Gather above each, if any, and the access methods below.
CREATE VIEW scans AS
WITH RECURSIVE nodes (settings, node, gather, under_append) AS (
    SELECT settings, plan -> 0 -> 'Plan', NULL::jsonb, false FROM plans
    UNION ALL
    SELECT settings, child, CASE WHEN node ? 'Workers Launched' THEN node - 'Plans' ELSE gather END,
        under_append OR node @> '{"Node Type": "Append", "Parallel Aware": true}'
    FROM nodes, jsonb_array_elements(node -> 'Plans') child)
SELECT settings, node, gather, under_append, (node -> 'Parallel Aware')::bool AS parallel,
    (node -> 'Exact Heap Blocks')::int AS exact, (node -> 'Lossy Heap Blocks')::int AS lossy,
    ARRAY(SELECT DISTINCT amname::text FROM jsonb_path_query(node, 'strict $.**."Index Name"', silent => true) name
        JOIN pg_class c ON relname = name ->> 0 JOIN pg_am m ON m.oid = relam) AS methods
FROM nodes WHERE node ->> 'Custom Plan Provider' = 'RadixBitmapScan' AND (node -> 'Actual Loops')::int > 0;

-- What the comparisons have covered.
CREATE VIEW coverage AS
SELECT feature, count(*) FILTER (WHERE covered) AS scans FROM scans, LATERAL (
    VALUES ('exact', exact > 0 AND lossy = 0),
        ('exact and large', lossy = 0 AND (node -> 'Actual Rows')::numeric > 10000),
        ('lossy by itself, serial', lossy > 0 AND methods = '{btree}' AND NOT parallel),
        ('lossy by itself, parallel', lossy > 0 AND methods = '{btree}' AND parallel),
        ('recheck of exact pages', lossy = 0 AND (node -> 'Rows Removed by Index Recheck')::numeric > 0),
        ('AND', node @? '$.** ? (@."Node Type" == "BitmapAnd")'),
        ('OR', node @? '$.** ? (@."Node Type" == "BitmapOr")'),
        ('rescan', gather IS NULL AND (node -> 'Actual Loops')::int > 1),
        ('workers', parallel AND (gather -> 'Workers Launched')::int > 0),
        ('no worker free', parallel AND (gather -> 'Workers Launched')::int = 0),
        ('no leader', parallel AND (gather -> 'Workers Launched')::int > 0
            AND settings ->> 'parallel_leader_participation' = 'off'),
        ('rescan of Gather', parallel AND (gather -> 'Actual Loops')::int > 1),
        ('Parallel Append', under_append),
        ('a whole scan in a worker', NOT parallel AND (gather -> 'Workers Launched')::int > 0)
    UNION ALL
    SELECT amname, amname = ANY (methods) FROM pg_am WHERE amtype = 'i') features (feature, covered)
GROUP BY feature;
