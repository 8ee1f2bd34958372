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
