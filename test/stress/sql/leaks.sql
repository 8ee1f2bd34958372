-- Many calls in one connection, and in one transaction, leave nothing behind.
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 100;

-- The server itself keeps a few bytes a parallel operation until the commit.
CREATE FUNCTION memory_used() RETURNS numeric LANGUAGE sql AS $$
    SELECT sum(used_bytes) FROM pg_backend_memory_contexts
    WHERE name <> 'TopTransactionContext'
$$;

-- What the last of several rounds adds.  Those before it warm the caches.
CREATE FUNCTION leaks(call text, times int, OUT failures int, OUT memory bool,
                      OUT segments int, OUT tranches int)
LANGUAGE plpgsql AS $$
DECLARE
    calls int;
    before numeric[];
    after numeric[];
BEGIN
    FOREACH calls IN ARRAY ARRAY[1, 1, 1, times] LOOP
        failures := 0;
        FOR i IN 1 .. calls LOOP
            BEGIN
                EXECUTE 'SELECT * FROM ' || call;
            EXCEPTION WHEN program_limit_exceeded THEN
                failures := failures + 1;
            END;
        END LOOP;
        before := after;
        after := ARRAY[memory_used(), free_segments(), take_tranche_id()];
    END LOOP;
    memory := after[1] - before[1] > 8 * times + 1024;
    segments := before[2] - after[2];
    tranches := after[3] - before[3] - 1;
END $$;

SELECT * FROM leaks($$bench_vacuum_parallel('uuid', 0, '{tidstore_shared}', 10)$$, 10000);
SELECT * FROM leaks($$bench_vacuum_parallel('uuid', 2, NULL, 10)$$, 100);
SELECT * FROM leaks($$bench_vacuum('uuid', '{all}', '64kB', 3)$$, 1000);
SELECT * FROM leaks($$bench_vacuum_tids('{"(1,1)"}')$$, 1000);
SELECT * FROM leaks($$bench_shuffle_search(0, 10, true, true)$$, 500);
SELECT * FROM leaks($$bench_load_random_int(10)$$, 1000);
SELECT * FROM leaks($$bench_node_churn(4)$$, 1000);
SELECT * FROM leaks($$bench_keys('{1, 2}')$$, 1000);
SELECT * FROM leaks($$bench_buffer_map(2, 1, 0)$$, 20);
SELECT * FROM leaks($$bench_buffer_map(2, 1, 2)$$, 20);
SELECT * FROM leaks($$bench_concurrent(1, 1, 1)$$, 2);
SELECT * FROM leaks($$bench_info()$$, 1000);

SET bench_radix_tree.memory_limit = '2MB';
SELECT * FROM leaks($$bench_vacuum('uuid', '{tidstore_shared}', blocks => 17500)$$, 100);
SELECT * FROM leaks($$bench_load_random_int(120000)$$, 100);

-- Nor does a new connection take a tranche id.
SELECT take_tranche_id() AS before \gset
\connect
SELECT dead_tids FROM bench_vacuum_parallel('dense', 1, '{tidstore_shared}', 2);
SELECT take_tranche_id() - :before - 1 AS tranches;
