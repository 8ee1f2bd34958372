/* bench_radix_tree--1.1--2.0.sql */

-- complain if script is sourced in psql, rather than via ALTER EXTENSION
\echo Use "ALTER EXTENSION bench_radix_tree UPDATE TO '2.0'" to load this file. \quit

-- A function of an earlier release keeps its arguments and its columns, since
-- users' views and tables depend on them.  It gains no overload that would make
-- a call ambiguous.

-- Whole queries

CREATE TYPE bench_query_result AS (
    contender text,
    ms float8,
    rows int8,
    exact_pages int8,
    lossy_pages int8,
    work_mem_kb int8,
    plan text,
    note text
);
COMMENT ON TYPE bench_query_result IS
    'the time, the pages and the plan of one way to run a query';

CREATE FUNCTION bench_query(query text, work_mem text DEFAULT NULL)
RETURNS SETOF bench_query_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 3;
COMMENT ON FUNCTION bench_query IS
    'time a read-only query as it is, with enough work_mem to stay exact, and with radix_scan';
REVOKE EXECUTE ON FUNCTION bench_query FROM PUBLIC;

-- Keys of over 64 bits

CREATE FUNCTION bench_wide_keys(keys anyarray, structures text[] DEFAULT NULL)
RETURNS SETOF bench_keys_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 5;
COMMENT ON FUNCTION bench_wide_keys IS
    'race the radix tree, hash tables and a sorted array on the given uuids or strings';
REVOKE EXECUTE ON FUNCTION bench_wide_keys FROM PUBLIC;

-- The costs of VACUUM

CREATE TYPE bench_vacuum_cost AS (
    relation regclass,
    run text,
    phase text,
    index regclass,
    pages_read int8,
    pages_dirtied int8,
    wal_bytes int8,
    min_seconds float8,
    note text
);
COMMENT ON TYPE bench_vacuum_cost IS
    'the pages, WAL and time of one phase of a VACUUM, or of one index';

-- It starts subtransactions, which a parallel query forbids.
CREATE FUNCTION bench_vacuum_costs(
    rel regclass DEFAULT NULL,
    work_mem text DEFAULT NULL,
    moment text DEFAULT 'now',
    delete_where text DEFAULT NULL,
    dead_fraction float8 DEFAULT NULL,
    scale float8 DEFAULT 1,
    sample_pages int8 DEFAULT NULL
)
RETURNS SETOF bench_vacuum_cost
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION bench_vacuum_costs IS
    'forecast the pages, WAL and time of VACUUM for each phase and index';
REVOKE EXECUTE ON FUNCTION bench_vacuum_costs FROM PUBLIC;
