# Each of two transactions reads rows that the other changes.  The changes are to a column
# that no index has, so only the scan of the heap can notice the conflict.

setup
{
  CREATE TABLE t WITH (fillfactor = 50) AS SELECT id, id % 200 AS a, 0 AS v FROM generate_series(1, 400) id;
  CREATE INDEX ON t (a);
}
setup { VACUUM t; }
teardown { DROP TABLE t; }

session first
setup { BEGIN; }
step read_1 { SELECT sum(v) FROM t WHERE a = 1; }
step write_2 { UPDATE t SET v = 1 WHERE a = 2; }
step commit_first { COMMIT; }

session second
setup { BEGIN; }
step read_2 { SELECT sum(v) FROM t WHERE a = 2; }
step write_1 { UPDATE t SET v = 1 WHERE a = 1; }
step write_3 { UPDATE t SET v = 1 WHERE a = 3; }
step commit_second { COMMIT; }

# By the locks that the readers take, on pages that are all visible.
permutation read_1 read_2 write_2 write_1 commit_first commit_second
# By the rows that the readers find changed.
permutation write_2 write_1 read_1 read_2 commit_first commit_second
# A row that neither has read makes no conflict.
permutation read_1 read_2 write_2 write_3 commit_first commit_second
