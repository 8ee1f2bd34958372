\echo Use "CREATE EXTENSION art_stress" to load this file. \quit

-- These return the number of workers, or raise an error at a wrong answer.
CREATE FUNCTION stress_tree(workers int4, writes int4, seed int4) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION stress_tidstore(workers int4, writes int4, seed int4) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION stress_writers(workers int4, rows int4, shuffled bool) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

-- These raise an error at a wrong answer.  stress_bitmap.c says what they return.
CREATE FUNCTION bitmap_shared(workers int4, rows int4, kilobytes int4) RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION bitmap_against_server(seed int4) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION bitmap_near_stack_limit(kilobytes_left int4) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

-- The first gives, as text, the first two arguments of the others.
CREATE FUNCTION trees_create() RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C;
CREATE FUNCTION trees_read(area int8, board int8, rounds int8) RETURNS bool
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION trees_reads_so_far(area int8, board int8) RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION trees_churn(area int8, board int8, tides int4) RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION trees_starve(area int8, board int8, bytes int8) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION trees_stall(area int8, board int8, begins bool) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

-- The same for several writers.
CREATE FUNCTION lanes_create() RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C;
CREATE FUNCTION lanes_write(area int8, board int8, writer int4, writes int8) RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION lanes_write_item(area int8, board int8, item int4) RETURNS bool
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION lanes_writes_so_far(area int8, board int8, writer int4) RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION lanes_check(area int8, board int8, writers_are_done bool) RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION lanes_limit(area int8, board int8, bytes int8) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION lanes_stall(area int8, board int8, item int4) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION segments_of_stores(stores int4, megabytes int4, max_bytes int8) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION empty_a_starved_tree() RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION hold_segments(leave int4) RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE FUNCTION release_segments() RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C;
CREATE FUNCTION take_tranche_id() RETURNS int4
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION free_segments() RETURNS int4 LANGUAGE plpgsql AS $$
DECLARE
    n int4 := hold_segments(0);
BEGIN
    PERFORM release_segments();
    RETURN n;
END $$;
