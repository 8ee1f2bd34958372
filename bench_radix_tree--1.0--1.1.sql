/* bench_radix_tree--1.0--1.1.sql */

-- complain if script is sourced in psql, rather than via ALTER EXTENSION
\echo Use "ALTER EXTENSION bench_radix_tree UPDATE TO '1.1'" to load this file. \quit

-- A function of 1.0 keeps its arguments and its columns, and gains none: users'
-- views and tables depend on them.  New ability comes in new functions.

-- The rounds of the connection's latest benchmark call

CREATE TYPE bench_ratio AS (
    phase text,
    contender text,
    rounds int4,
    ns_per_operation float8,
    ratio float8,
    ratio_low float8,
    ratio_high float8,
    verdict text
);
COMMENT ON TYPE bench_ratio IS
    'how many times faster than the baseline a contender was, with a 95% interval';

CREATE FUNCTION bench_ratios(baseline text DEFAULT NULL)
RETURNS SETOF bench_ratio
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 20;
COMMENT ON FUNCTION bench_ratios IS
    'compare the contenders of this connection''s latest benchmark call';
REVOKE EXECUTE ON FUNCTION bench_ratios FROM PUBLIC;

CREATE TYPE bench_sample AS (
    phase text,
    contender text,
    round int4,
    operations int8,
    ns int8,
    cycles int8,
    instructions int8,
    branch_misses int8,
    cache_misses int8
);
COMMENT ON TYPE bench_sample IS
    'one contender''s part in one timed round';

CREATE FUNCTION bench_samples()
RETURNS SETOF bench_sample
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED;
COMMENT ON FUNCTION bench_samples IS
    'list the timed rounds of this connection''s latest benchmark call';
REVOKE EXECUTE ON FUNCTION bench_samples FROM PUBLIC;

-- Bitmap scans

CREATE TYPE bench_bitmap_result AS (
    store text,
    input_tids int8,
    pages int8,
    lossy_pages int8,
    peak_bytes int8,
    build_ms float8,
    combine_ms float8,
    iterate_ms float8,
    heap_ms float8,
    rows_visited int8,
    rows_returned int8,
    note text
);
COMMENT ON TYPE bench_bitmap_result IS
    'the memory and the times of one bitmap in a bitmap scan';

CREATE FUNCTION bench_bitmap(
    blocks int8,
    rows_per_block int4,
    selectivity float8[],
    operation text DEFAULT 'and',
    index_order text DEFAULT 'shuffled',
    work_mem text DEFAULT NULL
)
RETURNS SETOF bench_bitmap_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 2;
COMMENT ON FUNCTION bench_bitmap IS
    'race the server''s TIDBitmap and our TidStore on generated index scans';
REVOKE EXECUTE ON FUNCTION bench_bitmap FROM PUBLIC;

CREATE FUNCTION bench_bitmap_scan(
    rel regclass,
    conditions text[],
    operation text DEFAULT 'and',
    work_mem text DEFAULT NULL
)
RETURNS SETOF bench_bitmap_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 2;
COMMENT ON FUNCTION bench_bitmap_scan IS
    'race the server''s TIDBitmap and our TidStore in a bitmap scan of a table';
REVOKE EXECUTE ON FUNCTION bench_bitmap_scan FROM PUBLIC;
