-- Who may call what, and the conventions of every function in the extension.
BEGIN;
SELECT plan(19);
SET bench_radix_tree.repeats = 1;

CREATE TEMP VIEW member AS
SELECT p.* FROM pg_proc p
    JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid
    JOIN pg_extension e ON e.oid = d.refobjid AND d.deptype = 'e'
WHERE e.extname = 'bench_radix_tree';

CREATE ROLE regress_bench_user;

SELECT set_eq($$SELECT proname::text FROM member
                WHERE has_function_privilege('regress_bench_user', oid, 'EXECUTE')$$,
              ARRAY['bench_info', 'bench_stores', 'bench_workloads'],
              'PUBLIC may run only the three listings');
SELECT is_empty($$SELECT proname FROM member WHERE obj_description(oid, 'pg_proc') IS NULL$$,
                'every function has a comment');
SELECT is_empty($$SELECT proname FROM member m JOIN pg_type t ON t.oid = prorettype
                  WHERE typtype <> 'c' AND t.oid <> 'tid'::regtype AND proname <> 'bench_vacuum_checkup'$$,
                'every function returns a named composite type, or bare TIDs, but the one that must stand alone');
SELECT is_empty($$SELECT proname FROM member WHERE proisstrict OR prosecdef$$,
                'none is STRICT or SECURITY DEFINER');

SET ROLE regress_bench_user;
SELECT isnt_empty('SELECT * FROM bench_stores()', 'anyone can list the stores');
SELECT throws_ok('SELECT bench_vacuum(blocks => 10)', '42501', NULL,
                 'but not run a benchmark');
SELECT lives_ok('SET bench_radix_tree.seed = 7', 'anyone can set the seed');
SELECT throws_ok($$SET bench_radix_tree.memory_limit = '1TB'$$, '42501', NULL,
                 'but not raise memory_limit');
RESET ROLE;

GRANT EXECUTE ON FUNCTION bench_vacuum, bench_vacuum_parallel TO regress_bench_user;
SET ROLE regress_bench_user;
SELECT isnt_empty('SELECT bench_vacuum(blocks => 10)', 'a grant is enough');
SELECT isnt_empty('SELECT bench_vacuum_parallel(blocks => 100)', 'for workers too');
RESET ROLE;

CREATE SCHEMA closed CREATE TABLE t (id int) CREATE INDEX i ON t (id);
GRANT SELECT ON closed.t TO regress_bench_user;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO regress_bench_user;
SELECT 'closed.t'::regclass::oid AS t, 'closed.i'::regclass::oid AS i \gset
SET ROLE regress_bench_user;
SELECT throws_ok(format('SELECT ' || call, :t, :i), '42501', 'permission denied for schema closed',
                 'an OID is no way into a closed schema: ' || call)
FROM unnest(ARRAY['bench_dead_tids(%s)', 'bench_vacuum_plan(%s)', 'bench_vacuum_advice(%s)', 'bench_vacuum_table(%s)',
                  'bench_vacuum_plan(%s, delete_where => ''id = 1'')', 'bench_bitmap_scan(%s, ''{id = 1}'')',
                  'bench_btree_search(%2$s)']) call;
RESET ROLE;

SELECT throws_ok('SET bench_radix_tree.repeats = 0', '22023', NULL, 'repeats is at least 1');
SELECT throws_ok('SET bench_radix_tree.max_lookups = -1', '22023', NULL,
                 'max_lookups is not negative');

SELECT * FROM finish();
ROLLBACK;
