-- Each page goes to one process in each of two passes, though one process leaves early.
SELECT rows, kilobytes, bitmap_shared(workers => 3, rows => rows, kilobytes => kilobytes)
FROM (VALUES (2000, 64), (5000000, 4096), (5000000, 256), (15000000, 64)) v (rows, kilobytes);

-- With ample memory it has what the server's bitmap has, page by page.
SELECT count(*) FILTER (WHERE bitmap_against_server(seed) > 100) > 20 AS many_were_large
FROM generate_series(1, 100) seed;

-- The highest max_stack_depth leaves the stack only the server's own margin.
DO $$
DECLARE
    kilobytes int := 8192;
BEGIN
    LOOP
        BEGIN
            PERFORM set_config('max_stack_depth', kilobytes::text, false);
            EXIT;
        EXCEPTION WHEN invalid_parameter_value THEN
            kilobytes := kilobytes - 16;
        END;
    END LOOP;
END $$;
\set VERBOSITY terse
SELECT bitmap_near_stack_limit(kilobytes_left => 0);
SELECT bitmap_near_stack_limit(kilobytes_left => 32);
