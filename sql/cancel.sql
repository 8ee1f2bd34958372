-- Each of these is stopped by the timeout, on most machines in the phase named.
SET bench_radix_tree.repeats = 100;
SET statement_timeout = '150ms';

-- Generating
SELECT bench_vacuum('even', blocks => 4294967295, dead_fraction => 1e-9);
SELECT bench_vacuum('uuid', blocks => 4294967295, dead_fraction => 1e-9);
SELECT bench_vacuum_shape('uneven_dense', blocks => 4294967295, dead_fraction => 0);

-- Loading
SET bench_radix_tree.max_lookups = 1;
SELECT bench_vacuum_pattern(1000000, 2048, 1, 1, 1, stores => '{intset}');
SELECT bench_load_random_int(3000000);
SELECT bench_seq_search(0, 1000000, shared => true);

-- Filling the gap between two blocks
SELECT bench_vacuum_tids('{"(0,1)", "(900000000,1)"}', stores => '{array_indexed}');
SELECT bench_vacuum_tids('{"(0,1)", "(3000000000,1)"}', stores => '{flat_bitmap}');

-- Looking up, pass after pass
SET bench_radix_tree.max_lookups = 500000;
SELECT bench_vacuum('dense', '{hash}', '64kB', 100000);
SELECT bench_vacuum('uuid', '{tidstore_shared}', '64kB', 100000);

-- Bitmaps: generating, filling, and reading lossy pages
SELECT bench_bitmap(1000000, 200, '{0.5}');
SELECT bench_bitmap(100000, 10, '{0.5, 0.5}', work_mem => '1GB');
SELECT bench_bitmap(4294967295, 1, '{0.00001}', work_mem => '64kB');

-- Whole queries: counting, and timing
SELECT bench_query('SELECT pg_sleep(600)');
SELECT bench_query('SELECT pg_sleep(0.01)');

-- Maps of keys, with and without workers
SELECT bench_keys(ARRAY(SELECT generate_series(1, 100000)));
SELECT bench_concurrent(1, 1, 50000000);
SELECT bench_concurrent(2, 2, 10);
SELECT bench_buffer_map(20000000);
SELECT bench_buffer_map(1000);

RESET statement_timeout;
SET bench_radix_tree.repeats = 1;
SELECT dead_tids FROM bench_vacuum('dense', '{tidstore_shared}', blocks => 2);
