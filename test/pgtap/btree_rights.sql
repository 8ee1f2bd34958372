-- Who may measure an index, as whom its operator class runs, and what a call
-- leaves behind.
BEGIN;
SELECT no_plan();
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 50;

CREATE ROLE btree_owner;
CREATE ROLE btree_reader;
CREATE SCHEMA "A ""b"" c" AUTHORIZATION btree_owner;
GRANT USAGE ON SCHEMA "A ""b"" c" TO btree_reader;
SET search_path = public, "A ""b"" c";

CREATE TABLE "A ""b"" c"."my table" AS SELECT i AS id, i AS secret FROM generate_series(1, 1000) i;
ALTER TABLE "my table" OWNER TO btree_owner;
CREATE INDEX "my ""index""" ON "my table" (secret);

-- One test of each function.  A NULL state means that the call must succeed.
CREATE FUNCTION both_give(idx regclass, state char(5), message text, name text) RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT CASE WHEN state IS NULL THEN public.lives_ok(query, function || ': ' || name)
                ELSE public.throws_ok(query, state, message, function || ': ' || name) END
    FROM unnest('{bench_btree_search, bench_btree_layout}'::text[]) AS function,
         format('SELECT * FROM public.%s(%s)', function, idx::oid) AS query
$$;
\set index '''"my ""index"""'''

SET ROLE btree_reader;
SELECT both_give(:index, '42501', NULL, 'closed to PUBLIC');
RESET ROLE;
SELECT ok(NOT has_function_privilege('btree_reader', oid, 'EXECUTE'), proname || ' needs a grant')
FROM pg_proc WHERE proname LIKE 'bench\_btree\_%';
GRANT EXECUTE ON FUNCTION bench_btree_search, bench_btree_layout TO btree_reader, btree_owner;

SET ROLE btree_reader;
SELECT both_give(:index, '42501', 'permission denied for table my table', 'keys are table data');
SELECT both_give('pg_authid_rolname_index', '42501', NULL, 'so are a catalog''s');
RESET ROLE;
GRANT SELECT (id) ON "my table" TO btree_reader;
SET ROLE btree_reader;
SELECT both_give(:index, '42501', NULL, 'a right to another column is not enough');
RESET ROLE;
GRANT SELECT ON "my table" TO btree_reader;
SET ROLE btree_reader;
SELECT both_give(:index, NULL, NULL, 'SELECT on the table is');
RESET ROLE;

ALTER TABLE "my table" ENABLE ROW LEVEL SECURITY;
SET ROLE btree_reader;
SELECT both_give(:index, '42501', 'permission denied for index my "index"', 'row security hides keys too');
SET row_security = off;
SELECT both_give(:index, '42501', 'permission denied for index my "index"', 'even with row_security off');
RESET row_security;
SET ROLE btree_owner;
SELECT both_give(:index, NULL, NULL, 'but not from the owner');
RESET ROLE;
ALTER TABLE "my table" DISABLE ROW LEVEL SECURITY;

-- An operator class whose comparison belongs to the table's owner, who can
-- replace it at any time.  It runs the statement in btree_test.action.
SET ROLE btree_owner;
CREATE FUNCTION "A ""b"" c".compare(a int4, b int4) RETURNS int4 LANGUAGE plpgsql AS $$
DECLARE
    result int4;
BEGIN
    EXECUTE current_setting('btree_test.action') INTO result USING a, b;
    RETURN result;
END
$$;
CREATE FUNCTION "A ""b"" c".run(statement text) RETURNS int4 LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RETURN 0;
END
$$;
RESET ROLE;
CREATE OPERATOR CLASS own_ops FOR TYPE int4 USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 compare(int4, int4);
SET btree_test.action = 'SELECT btint4cmp($1, $2)';
CREATE INDEX own_idx ON "my table" (id own_ops) WHERE id <= 20;

SET btree_test.action = $$SELECT btint4cmp($1, $2) / (current_user = 'btree_owner')::int$$;
SELECT both_give('own_idx', NULL, NULL, 'every comparison runs as the owner, for a superuser');
SET ROLE btree_reader;
SELECT both_give('own_idx', NULL, NULL, 'and for a reader');
SELECT is(current_user, 'btree_reader', 'the caller is back afterwards');
SET btree_test.action = 'SELECT 1 / 0';
SELECT both_give('own_idx', '22012', NULL, 'a comparison''s error comes through');
SELECT is(current_user, 'btree_reader', 'the caller is back after an error');
RESET ROLE;

SET btree_test.action = $$SELECT "A ""b"" c".run('ALTER ROLE btree_owner SUPERUSER')$$;
SELECT both_give('own_idx', '42501', NULL, 'a comparison does not have the caller''s rights');
SET btree_test.action = $$SELECT "A ""b"" c".run('RESET ROLE')$$;
SELECT both_give('own_idx', '42501', NULL, 'nor can it get them back');
SET btree_test.action = $$SELECT "A ""b"" c".run('DROP INDEX "A ""b"" c".own_idx')$$;
SELECT both_give('own_idx', '55006', NULL, 'nor drop the index under us');

SET btree_test.action = $$SELECT btint4cmp($1, $2) FROM set_config('work_mem', '77kB', false)$$;
SELECT both_give('own_idx', NULL, NULL, 'a comparison may change a setting');
SELECT isnt(current_setting('work_mem'), '77kB', 'which does not outlast the call');

SET btree_test.action = 'SELECT btint4cmp($1, $2)';
CREATE FUNCTION public.btint4cmp(int4, int4) RETURNS int4 LANGUAGE sql AS 'SELECT 1 / 0';
SET search_path = public, pg_catalog, "A ""b"" c";
SELECT both_give('own_idx', NULL, NULL, 'the caller''s search_path does not steer the owner''s code');
SELECT is(current_setting('search_path'), 'public, pg_catalog, "A ""b"" c"', 'and is kept');

SET btree_test.action = 'SELECT CASE WHEN $1 < $2 THEN -2147483648 ELSE ($1 > $2)::int END';
SELECT both_give('own_idx', NULL, NULL, 'a comparison may return the lowest integer');
SET btree_test.action = 'SELECT btint4cmp($2, $1)';
SELECT both_give('own_idx', 'XX002', 'keys of index "own_idx" are out of order at block 1',
                 'an order that changed since the build is found out');

-- Right for the first calls, which find the expected places, and wrong later.  Who has
-- the last turn is a matter of chance.
CREATE SEQUENCE public.calls;
GRANT USAGE ON SEQUENCE calls TO btree_owner;
CREATE FUNCTION detail_when_wrong_from(call int8, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    PERFORM setval('calls', 1, false);
    PERFORM set_config('btree_test.action', format(
        $q$SELECT btint4cmp($1, $2) * CASE WHEN nextval('public.calls') < %s THEN 1 ELSE -1 END$q$,
        call), true);
    EXECUTE query;
    RETURN currval('calls');
EXCEPTION WHEN index_corrupted THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN detail;
END
$$;
SELECT matches(detail_when_wrong_from(detail_when_wrong_from(1000000, query)::int8 - calls_left, query),
               expected, 'the last run is checked too: ' || expected)
FROM (VALUES ($$SELECT bench_btree_search('own_idx', '{shape_prefix}')$$, 30, 'ends with "(core|shape_prefix)"'),
             ($$SELECT bench_btree_search('own_idx', '{shape}')$$, 30, '(generic|one_column) sort'),
             ($$SELECT bench_btree_layout('own_idx', '{veb}')$$, 400, 'ends with "(as_is|veb)(_prefetch)?"')) AS run (query, calls_left, expected);

SELECT is_empty($$SELECT name FROM pg_backend_memory_contexts
                  WHERE name IN ('bench_radix_tree call', 'B-tree comparisons')$$,
                'no memory is left, after calls that ended well and badly');

SELECT count(*) AS ignored FROM bench_btree_search('pg_am_name_index') \gset
SELECT is_empty($$SELECT mode FROM pg_locks
                  WHERE pid = pg_backend_pid() AND relation IN ('pg_am'::regclass, 'pg_am_name_index'::regclass)$$,
                'no lock is left');

SELECT * FROM finish();
ROLLBACK;
