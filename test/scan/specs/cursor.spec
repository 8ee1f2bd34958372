# While a cursor is idle, VACUUM frees slots that its bitmap lists, and new rows take them.

setup
{
  CREATE TABLE t AS SELECT id, id % 2 AS a FROM generate_series(1, 10000) id;
  CREATE INDEX ON t (a);
  DELETE FROM t WHERE id > 8000 AND id % 100 <> 1;
}
teardown { DROP TABLE t; }

session reader
setup { BEGIN; DECLARE c CURSOR FOR SELECT id FROM t WHERE a = 1; MOVE 3900 c; }
step fetch { MOVE 100 c; FETCH ALL c; }
teardown { COMMIT; }

session writer
step vacuum { VACUUM (INDEX_CLEANUP on, TRUNCATE false) t; }
step insert { INSERT INTO t SELECT 0, 1 FROM generate_series(1, 3000); }
step update { UPDATE t SET id = -id WHERE a = 1; }

permutation vacuum fetch
permutation vacuum insert vacuum fetch
permutation vacuum update vacuum fetch
