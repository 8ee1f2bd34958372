-- The timing engine, as bench_ratios() and bench_samples() show it.  No time is asserted.
BEGIN;
SELECT plan(36);
SET bench_radix_tree.max_lookups = 20000;

SELECT is_empty('SELECT * FROM bench_ratios()', 'no ratio before any call');
SELECT is_empty($$SELECT * FROM bench_ratios('anything')$$, 'whatever the baseline');
SELECT is_empty('SELECT * FROM bench_samples()', 'and no sample');

CREATE FUNCTION run(call text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT count(*) FROM ' || call;
END $$;

-- As "phases: contenders", with a star on the baseline.
CREATE FUNCTION raced(call text) RETURNS text LANGUAGE sql AS $$
    SELECT run(call);
    SELECT string_agg(phases || ': ' || contenders, '; ' ORDER BY phases) FROM (
        SELECT string_agg(phase, ' ' ORDER BY n) AS phases, contenders FROM (
            SELECT phase, min(ordinality) AS n,
                   string_agg(contender || CASE verdict WHEN 'baseline' THEN '*' ELSE '' END, ' '
                              ORDER BY ordinality) AS contenders
            FROM bench_ratios() WITH ORDINALITY GROUP BY phase) p
        GROUP BY contenders) c
$$;

CREATE FUNCTION from_17(newer text, older text) RETURNS text
    RETURN CASE WHEN current_setting('server_version_num')::int >= 170000 THEN newer ELSE older END;

CREATE TABLE t AS SELECT id FROM generate_series(1, 2000) id;
CREATE INDEX t_idx ON t (id);
SAVEPOINT dead_rows;
INSERT INTO t SELECT generate_series(1, 500);
ROLLBACK TO dead_rows;

SELECT is(raced(call), expected, call) FROM (VALUES
    ($$bench_vacuum('uuid', '{tidstore, intset}', blocks => 200)$$, 'load lookup iterate: tidstore* intset'),
    ($$bench_vacuum_shape('random_load', '{array, tidstore, hash}', blocks => 200)$$,
     'load lookup iterate: tidstore* hash'),
    ($$bench_vacuum_pattern(100, 2, 3, 1, 2, stores => '{array}')$$, 'load lookup iterate: array*'),
    ($$bench_vacuum_tids('{"(1,1)"}', stores => '{array, tbm}')$$, 'load lookup iterate: array* tbm'),
    ($$bench_vacuum_table('t', '{array, tbm}')$$, 'load lookup iterate: array* tbm'),
    ($$bench_vacuum('uuid', '{array}', blocks => 200, dead_fraction => 0)$$, NULL),
    ($$bench_vacuum_parallel('uuid', 2, blocks => 200)$$,
     'load lookup: ' || from_17('tidstore_shared core_tidstore_shared*', 'tidstore_shared*')),
    ($$bench_load_random_int(1000)$$,
     'load lookup iterate delete: ' || from_17('radix_tree core_radix_tree*', 'radix_tree*')),
    ($$bench_node_churn(4)$$, 'load churn: ' || from_17('radix_tree core_radix_tree*', 'radix_tree*')),
    ($$bench_seq_search(0, 100, shared => true)$$,
     'load lookup iterate: ' || from_17('radix_tree array intset core_radix_tree*', 'radix_tree* array intset')),
    ($$bench_btree_search('t_idx', '{shape, prefix}')$$, 'search: core* shape prefix; sort: core* shape'),
    ($$bench_btree_layout('t_idx', '{veb}')$$, 'search: as_is* as_is_prefetch veb veb_prefetch')
) AS calls (call, expected);

SELECT run($$bench_vacuum('uuid', blocks => 200)$$);
SELECT set_eq($$SELECT contender FROM bench_ratios() WHERE verdict = 'baseline'$$,
              ARRAY[from_17('core_tidstore', 'array_minmax')], 'the baseline is the server''s own');

SET bench_radix_tree.control = on;
SELECT set_eq($$SELECT store FROM bench_vacuum('uuid', '{tidstore, intset}', blocks => 200)$$,
              '{tidstore, intset}'::text[], 'the control is not among a function''s rows');
CREATE TABLE samples AS SELECT * FROM bench_samples();
CREATE TABLE ratios AS SELECT * FROM bench_ratios();

SELECT is_empty($$SELECT FROM samples GROUP BY phase, round
                  HAVING count(*) <> 3 OR count(DISTINCT contender) <> 3 OR count(DISTINCT operations) <> 1$$,
                'in each round, all three do the same work');
SELECT isnt_empty($$SELECT FROM samples a JOIN samples b USING (phase, round)
                    WHERE a.contender = 'control' AND b.contender = 'tidstore' AND a.ns <> b.ns$$,
                  'the control has times of its own');
SELECT is_empty($$SELECT phase, contender FROM ratios JOIN (
                      SELECT phase, a.contender, count(*) AS n,
                             exp(percentile_cont(0.5) WITHIN GROUP (ORDER BY ln(b.ns::float8 / a.ns))) AS median,
                             percentile_cont(0.5) WITHIN GROUP (ORDER BY a.ns::float8 / a.operations) AS ns
                      FROM samples a JOIN samples b USING (phase, round)
                      WHERE b.contender = 'tidstore' GROUP BY 1, 2) s USING (phase, contender)
                  WHERE NOT (rounds = n AND abs(ratio / median - 1) < 5e-4 AND abs(ns_per_operation / ns - 1) < 5e-4
                             AND ratio BETWEEN ratio_low AND ratio_high)$$,
                'a ratio is the median of its rounds, and lies in its interval');
SELECT is_empty($$SELECT FROM ratios a JOIN bench_ratios(' IntSet ') b USING (phase)
                  WHERE a.contender = 'intset' AND b.contender = 'tidstore'
                      AND abs(a.ratio * b.ratio - 1) + abs(a.ratio_low * b.ratio_high - 1) > 2e-3$$,
                'another baseline gives the inverse');
SELECT throws_ok($$SELECT bench_ratios('hash')$$, '22023', NULL, 'a baseline must have run');

SELECT run('bench_stores()'), run($$bench_vacuum_advice('t')$$);
SELECT bag_eq('SELECT * FROM bench_samples()', 'TABLE samples', 'calls that time nothing leave the rounds');
SELECT throws_ok($$SELECT bench_vacuum('nonesuch')$$, '22023');
SELECT is_empty('SELECT * FROM bench_ratios()', 'a call that failed leaves none to be taken for its own');

SET bench_radix_tree.repeats = 6;
SELECT run($$bench_vacuum('uuid', '{tidstore, intset}', blocks => 200)$$);
SELECT cmp_ok((SELECT count(*) FROM bench_samples()), '>', (SELECT count(*) FROM samples),
              'more repeats are more rounds');
RESET bench_radix_tree.repeats;

-- Of this input, each array takes 6.5 MB, array_inline a little more, and tidstore next to nothing.
CREATE FUNCTION meetings(memory_limit text, stores text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('bench_radix_tree.memory_limit', memory_limit, true);
    IF EXISTS (SELECT FROM bench_vacuum('dense', stores, blocks => 10000) WHERE note IS NOT NULL) THEN
        RETURN 'a store did not fit';
    END IF;
    RETURN (SELECT string_agg(DISTINCT heat, '; ' ORDER BY heat) FROM (
        SELECT string_agg(contender, ' ' ORDER BY contender) AS heat
        FROM bench_samples() WHERE phase = 'lookup' GROUP BY round) rounds);
END $$;

SELECT is(meetings('64MB', '{tidstore, array, array_minmax}') !~ ';', true, 'with room, all run together');
SET bench_radix_tree.control = off;
SELECT matches(meetings('10MB', '{tidstore, array, array_inline}'), '^array tidstore; array_inline tidstore$',
               'with less, each runs beside the baseline');
SELECT is(meetings('10MB', '{array, array_inline}'), 'array; array_inline', 'or alone');
SELECT is((SELECT count(*) FROM bench_ratios() WHERE ratio_low < ratio_high), 3::int8,
          'and still has a ratio and an interval in each phase');
SET bench_radix_tree.control = on;
SELECT is(meetings('10MB', '{array}'), 'array; control', 'the control takes memory of its own');
RESET bench_radix_tree.memory_limit;

-- Software events stand in for the CPU's, as bench/harness/stopwatch.c says.
SET bench_radix_tree.software_counters = on;
CREATE FUNCTION counted(call text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM run(call);
    IF NOT EXISTS (SELECT FROM bench_samples() WHERE cycles IS NOT NULL) THEN
        RETURN QUERY SELECT * FROM skip('this kernel gives no events', 1);
    ELSE
        RETURN NEXT is_empty('SELECT FROM bench_samples() WHERE (cycles > 0 AND instructions >= 0
                                  AND branch_misses IS NULL AND cache_misses = 0) IS NOT TRUE',
                             'each event has its column, and a missing one is NULL: ' || call);
    END IF;
END $$;
SELECT counted($$bench_vacuum_parallel('uuid', 2, blocks => 200)$$);
SELECT counted($$bench_load_random_int(1000)$$);
SELECT counted($$bench_btree_search('t_idx')$$);
SELECT counted($$bench_vacuum('dense', '{array}', blocks => 100000)$$);

-- That array's 68 MB come fresh from the kernel, though malloc may keep them for a later build.
SELECT CASE WHEN count(instructions) = 0 THEN skip('this kernel gives no events', 1)
    ELSE cmp_ok(sum(instructions) FILTER (WHERE phase = 'load'), '>',
                10 * sum(instructions) FILTER (WHERE phase = 'lookup'),
                'page faults count in the phase that had them') END
FROM bench_samples();

SELECT * FROM finish();
ROLLBACK;
