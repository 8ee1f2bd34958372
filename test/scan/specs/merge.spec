# MERGE waits for another's change to one of its rows.

setup
{
  CREATE TABLE t AS SELECT id, id % 10 AS a, 0 AS v FROM generate_series(1, 40) id;
  CREATE INDEX ON t (a);
}
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step keep { UPDATE t SET v = 10 WHERE a = 1 AND id = 11; }
step move { UPDATE t SET a = 5 WHERE a = 1 AND id = 11; }
step remove { DELETE FROM t WHERE a = 1 AND id = 11; }
step commit { COMMIT; }

session second
setup { BEGIN; SET enable_hashjoin = off; SET enable_mergejoin = off; }
step merge
{
  MERGE INTO t USING (VALUES (1), (12)) s (x) ON a = x
  WHEN MATCHED THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT VALUES (0, x, 0);
}
step read { SELECT id, a, v FROM t WHERE a IN (1, 12); }
teardown { ROLLBACK; }

permutation keep merge commit read
permutation move merge commit read
permutation remove merge commit read
