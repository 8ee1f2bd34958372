# A statement waits for another's change to one of its rows, and then checks that row again.

setup
{
  CREATE TABLE t AS SELECT id, id % 10 AS a, id % 7 AS b, 0 AS v FROM generate_series(1, 40) id;
  CREATE INDEX ON t (a);
  CREATE INDEX ON t (b) WHERE v < 100;
  CREATE TABLE u AS SELECT id AS a, 0 AS w FROM generate_series(0, 9) id;
  CREATE INDEX ON u (a);
}
teardown { DROP TABLE t, u; }

session first
setup { BEGIN; }
step keep { UPDATE t SET v = 10 WHERE a = 1 AND id = 11; }
step move { UPDATE t SET a = 5 WHERE a = 1 AND id = 11; }
step filter { UPDATE t SET v = 100 WHERE a = 1 AND id = 11; }
step remove { DELETE FROM t WHERE a = 1 AND id = 11; }
step other { UPDATE u SET w = 1 WHERE a = 1; }
step commit { COMMIT; }

session second
setup { BEGIN; SET enable_hashjoin = off; SET enable_mergejoin = off; }
step read { SELECT id, v FROM t WHERE a = 1; }
step lock { SELECT id, v FROM t WHERE a = 1 AND v < 50 FOR UPDATE; }
step skip { SELECT id, v FROM t WHERE a = 1 FOR UPDATE SKIP LOCKED; }
step update { UPDATE t SET v = v + 1 WHERE a = 1 OR a = 2 RETURNING id, v; }
step partial { UPDATE t SET v = v + 1 WHERE b = 4 AND v < 100 RETURNING id, v; }
step delete { DELETE FROM t WHERE a IN (1, 3) RETURNING id, v; }
step join_lock { SELECT id, v, w FROM u JOIN t USING (a) WHERE u.a < 2 ORDER BY id FOR UPDATE; }
step join_update { UPDATE t SET v = v + w + 1 FROM u WHERE t.a = u.a AND u.a < 2 RETURNING id, v; }
step join_other { UPDATE u SET w = w + id FROM t WHERE t.a = u.a AND u.a < 2 AND id > 30 RETURNING u.a, w; }
step subquery { UPDATE t SET v = (SELECT count(*) FROM t i WHERE i.a = t.a AND i.v <= t.v) WHERE a = (SELECT 1) RETURNING id, v; }
teardown { ROLLBACK; }

permutation read keep read commit read
permutation keep skip commit
permutation keep lock commit
permutation move lock commit
permutation filter lock commit
permutation remove lock commit
permutation keep update commit
permutation move update commit
permutation keep partial commit
permutation filter partial commit
permutation keep delete commit
permutation move delete commit
permutation keep join_lock commit
permutation move join_lock commit
permutation other join_lock commit
permutation keep join_update commit
permutation move join_update commit
permutation other join_other commit
permutation keep subquery commit
