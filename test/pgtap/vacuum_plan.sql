-- The arguments of the functions that plan VACUUM, and who may ask what.
CREATE TABLE t (id int PRIMARY KEY, v text);
INSERT INTO t SELECT generate_series(1, 1000);
DELETE FROM t WHERE id <= 300;
CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p DEFAULT;
INSERT INTO p SELECT generate_series(1, 1000);
CREATE TABLE empty (id int PRIMARY KEY);
CREATE VIEW v AS TABLE t;
CREATE SEQUENCE s;
CREATE FUNCTION writes() RETURNS bool LANGUAGE sql AS 'DELETE FROM t RETURNING true';

BEGIN;
SELECT plan(51);

SELECT throws_ok(format('SELECT bench_vacuum_plan(%s)', arguments), code, NULL, arguments)
FROM (VALUES
    ($$'v'$$, '42809'), ($$'t_pkey'$$, '42809'), ('0', '42P01'), ('4000000000::oid', '42P01'),
    ($$work_mem => '1kB'$$, '22023'), ($$moment => 'later'$$, '22023'), ('moment => NULL', '22004'),
    ('scale => 0', '22023'), ('scale => -1', '22023'), ($$scale => 'NaN'$$, '22023'),
    ($$scale => 'Infinity'$$, '22023'), ('scale => NULL', '22004'), ('sample_pages => -1', '22023'),
    ('dead_fraction => 1.01', '22023'), ($$dead_fraction => 'NaN'$$, '22023'),
    ($$dead_fraction => 0.5, moment => 'threshold'$$, '22023'), ($$delete_where => 'true'$$, '22023'),
    ($$'t', delete_where => ''$$, '42601'), ($$'t', delete_where => 'true; DROP TABLE t'$$, '42601'),
    ($$'t', delete_where => 'true) OR (true'$$, '42601'), ($$'t', delete_where => 'true LIMIT 1'$$, '42601'),
    ($$'t', delete_where => 'id'$$, '42804'), ($$'p', delete_where => 'nothing'$$, '42703'),
    ($$'p', delete_where => '1 / (id - 500) = 1'$$, '22012'), ($$'t', delete_where => 'writes()'$$, '25006'),
    ($$'t', delete_where => 'nextval(''s'') > 0'$$, '25006'),
    ($$'t', delete_where => 'id IN (SELECT id FROM t FOR UPDATE)'$$, '25006')) c (arguments, code);
SELECT throws_ok(format('SELECT %s', call), code, NULL, call)
FROM (VALUES
    ($$bench_vacuum_settings('later')$$, '22023'), ('bench_vacuum_settings(scale => 0)', '22023'),
    ($$bench_vacuum_blockers('v')$$, '42809'), ('bench_vacuum_blockers(0)', '42P01'),
    ($$bench_dead_tids('p')$$, '42809'), ('bench_dead_tids(NULL)', '22004')) c (call, code);

SELECT results_eq($$SELECT run, status, dead_items FROM bench_vacuum_plan('t', moment => ' Now ') LIMIT 2$$,
                  $$VALUES ('autovacuum', 'exact', 300::int8), ('manual', 'exact', 300)$$, 'a row for each run');
SELECT results_eq($$SELECT dead_items FROM bench_vacuum_plan('t', delete_where => 'id > 900 -- the last') LIMIT 1$$,
                  'VALUES (400::int8)', 'a condition may end in a comment');
SELECT results_eq($$SELECT dead_items FROM bench_vacuum_plan('t', dead_fraction => 1) LIMIT 1$$,
                  'VALUES (1000::int8)', 'all can die');
SELECT alike((SELECT note FROM bench_vacuum_plan('t', scale => 1e10) WHERE relation = 't'::regclass LIMIT 1),
             '%more pages than a table can have', 'a table cannot be scaled without end');
CREATE TABLE indexed AS SELECT generate_series(1, 200) id;
DO $$ BEGIN FOR i IN 1..30 LOOP CREATE INDEX ON indexed (id); END LOOP; END $$;
SET LOCAL min_parallel_index_scan_size = 0;
SELECT is((SELECT pages_read FROM bench_vacuum_plan('indexed', '64kB', dead_fraction => 1, scale => 4e9)
           WHERE run = 'manual'), 9223372036854775807, 'a count of pages does not wrap around');
RESET min_parallel_index_scan_size;
SELECT is_empty($$SELECT * FROM unnest('{t,p,empty}'::regclass[]) rel, unnest('{now,released,threshold}'::text[]) moment,
                      unnest('{0.000001,0.3,1,2.5,1000}'::float8[]) scale, unnest('{0,1,2,3,NULL}'::int8[]) pages,
                      bench_vacuum_plan(rel, '1MB', moment, NULL, NULL, scale, pages)
                  WHERE (least(dead_items, held_items, index_passes, pages_read, pages_dirtied) >= 0
                      AND min_seconds BETWEEN 0 AND 1000) IS NOT TRUE
                      AND (pages = 0 AND note LIKE 'its statistics%') IS NOT TRUE$$,
                'the smallest tables and samples give figures');
CREATE TEMP TABLE mine (id int);
SELECT results_eq($$SELECT run FROM bench_vacuum_plan('mine', moment => 'threshold')$$, $$VALUES ('manual')$$,
                  'autovacuum never comes to a temporary table');
SELECT results_eq($$SELECT bench_dead_tids('t')$$,
                  $$SELECT format('(%s,%s)', n / 226, n % 226 + 1)::tid FROM generate_series(0, 299) n$$,
                  'the dead TIDs ascend');

CREATE ROLE regress_planner;
GRANT EXECUTE ON FUNCTION bench_vacuum_plan, bench_dead_tids TO regress_planner;
SET ROLE regress_planner;
SELECT throws_ok($$SELECT bench_vacuum_plan('t')$$, '42501', NULL, 'a table that is named needs a right');
SELECT results_eq($$SELECT status, note, dead_items FROM bench_vacuum_plan() WHERE relation = 't'::regclass LIMIT 1$$,
                  $$VALUES ('skipped', 'permission denied for table t', NULL::int8)$$, 'any other is skipped');
RESET ROLE;

GRANT pg_monitor TO regress_planner;
SET ROLE regress_planner;
SELECT is_empty($$SELECT * FROM bench_vacuum_plan() WHERE status = 'skipped'$$, 'pg_monitor needs none');
SELECT throws_ok($$SELECT bench_vacuum_plan('t', delete_where => 'true')$$, '42501', NULL, 'but for a condition');
SELECT throws_ok($$SELECT bench_dead_tids('t')$$, '42501', NULL, 'and for TIDs');
RESET ROLE;

GRANT SELECT ON p, t TO regress_planner;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
SET ROLE regress_planner;
SELECT results_eq($$SELECT dead_items FROM bench_vacuum_plan('p', delete_where => 'id <= 10') LIMIT 1$$,
                  'VALUES (10::int8)', 'a right on the parent covers its partitions');
SELECT throws_ok($$SELECT bench_vacuum_plan('p', delete_where => 'id IN (SELECT id FROM p1)')$$, '42501', NULL,
                 'but not a subquery of one');
SELECT throws_ok($$SELECT bench_vacuum_plan('t', delete_where => 'true')$$, '42501', NULL, 'row security refuses a condition');
SELECT throws_ok($$SELECT bench_dead_tids('t')$$, '42501', NULL, 'and TIDs');
SELECT isnt_empty($$SELECT FROM bench_vacuum_plan('t') WHERE dead_items = 300$$, 'but not counts');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
