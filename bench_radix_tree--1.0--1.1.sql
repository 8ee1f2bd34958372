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

-- Planning VACUUM

CREATE TYPE bench_vacuum_plan_result AS (
    relation regclass,
    run text,
    status text,
    dead_items int8,
    held_items int8,
    work_mem_kb int8,
    index_passes int8,
    one_pass_kb int8,
    shared_memory_bytes int8,
    pages_read int8,
    pages_dirtied int8,
    min_seconds float8,
    note text
);
COMMENT ON TYPE bench_vacuum_plan_result IS
    'the memory, passes and time that one kind of VACUUM takes on one relation';

-- These two start subtransactions, which a parallel query forbids.
CREATE FUNCTION bench_vacuum_plan(
    rel regclass DEFAULT NULL,
    work_mem text DEFAULT NULL,
    moment text DEFAULT 'now',
    delete_where text DEFAULT NULL,
    dead_fraction float8 DEFAULT NULL,
    scale float8 DEFAULT 1,
    sample_pages int8 DEFAULT NULL
)
RETURNS SETOF bench_vacuum_plan_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION bench_vacuum_plan IS
    'forecast autovacuum and VACUUM for a table or the database, the worst first';
REVOKE EXECUTE ON FUNCTION bench_vacuum_plan FROM PUBLIC;

CREATE TYPE bench_vacuum_setting AS (
    name text,
    current_bytes int8,
    recommended_bytes int8,
    recommended text,
    reason text,
    relation regclass
);
COMMENT ON TYPE bench_vacuum_setting IS
    'a recommended amount of memory, and the relation that decides it';

CREATE FUNCTION bench_vacuum_settings(
    moment text DEFAULT 'threshold',
    scale float8 DEFAULT 1,
    sample_pages int8 DEFAULT NULL
)
RETURNS SETOF bench_vacuum_setting
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 3;
COMMENT ON FUNCTION bench_vacuum_settings IS
    'recommend the memory that gives every table of the database one index pass';
REVOKE EXECUTE ON FUNCTION bench_vacuum_settings FROM PUBLIC;

CREATE TYPE bench_vacuum_blocker AS (
    kind text,
    name text,
    pid int4,
    xmin_age int4,
    since timestamptz,
    remedy text,
    catalogs_only bool
);
COMMENT ON TYPE bench_vacuum_blocker IS
    'a transaction, slot or standby that keeps dead rows from VACUUM';

CREATE FUNCTION bench_vacuum_blockers(rel regclass DEFAULT NULL)
RETURNS SETOF bench_vacuum_blocker
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 10
SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION bench_vacuum_blockers IS
    'list what keeps dead rows from VACUUM, the oldest first, each with a remedy';
REVOKE EXECUTE ON FUNCTION bench_vacuum_blockers FROM PUBLIC;

CREATE FUNCTION bench_dead_tids(rel regclass)
RETURNS SETOF tid
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 100000;
COMMENT ON FUNCTION bench_dead_tids IS
    'list the TIDs that VACUUM would collect from a table now';
REVOKE EXECUTE ON FUNCTION bench_dead_tids FROM PUBLIC;

-- The tree against hash tables

CREATE TYPE bench_keys_result AS (
    structure text,
    nkeys int8,
    bytes int8,
    insert_ns float8,
    find_ns float8,
    miss_ns float8,
    range_ns float8,
    delete_ns float8,
    note text
);
COMMENT ON TYPE bench_keys_result IS
    'the memory of one structure, and its times for each key';

CREATE FUNCTION bench_keys(keys int8[], structures text[] DEFAULT NULL)
RETURNS SETOF bench_keys_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 5;
COMMENT ON FUNCTION bench_keys IS
    'race radix trees, hash tables and a sorted array on the given keys';
REVOKE EXECUTE ON FUNCTION bench_keys FROM PUBLIC;

CREATE TYPE bench_concurrent_result AS (
    structure text,
    workers_launched int4,
    reads_per_second float8,
    writes_per_second float8,
    note text
);
COMMENT ON TYPE bench_concurrent_result IS
    'what all readers and all writers of one shared structure get done';

CREATE FUNCTION bench_concurrent(
    readers int4 DEFAULT 1,
    writers int4 DEFAULT 1,
    nkeys int8 DEFAULT 1000000,
    key_shape text DEFAULT 'random'
)
RETURNS SETOF bench_concurrent_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 4;
COMMENT ON FUNCTION bench_concurrent IS
    'race readers that take no lock against locked trees and dshash, beside writers';
REVOKE EXECUTE ON FUNCTION bench_concurrent FROM PUBLIC;

CREATE TYPE bench_buffer_map_result AS (
    structure text,
    buffers int8,
    bytes int8,
    lookup_ns float8,
    replace_ns float8,
    drop_relation_us float8,
    note text,
    fresh_lookup_ns float8
);
COMMENT ON TYPE bench_buffer_map_result IS
    'the memory and the times of one map from buffer tags to buffers';

CREATE FUNCTION bench_buffer_map(
    buffers int8 DEFAULT NULL,
    relations int4 DEFAULT 100,
    workers int4 DEFAULT 2
)
RETURNS SETOF bench_buffer_map_result
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 2;
COMMENT ON FUNCTION bench_buffer_map IS
    'race our tree against a partitioned dynahash as the buffer mapping table';
REVOKE EXECUTE ON FUNCTION bench_buffer_map FROM PUBLIC;
