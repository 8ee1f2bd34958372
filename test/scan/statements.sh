#!/usr/bin/env bash
# Each kind of statement does with our scan what it does with the server's.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

create_scan_cluster
create_rows t 20000
sum='SELECT count(*), sum(v) FROM t'

agrees 'the order of the rows' '^1000 2000 3000 ' sql 'SELECT id FROM t WHERE a = 0' 'SELECT id FROM t WHERE a < 9 OR b = 1'
agrees 'system columns, the whole row, and no column' '^t \(5,75\) [0-9]+ 0 \(1000,0,30,1000\) 20$' \
	sql 'SELECT tableoid::regclass, ctid, xmin, xmax, t FROM t WHERE a = 0 AND v = 1000' \
	'SELECT count(*) FROM (SELECT FROM t WHERE a = 0 OFFSET 0) s'
agrees 'a condition with no column' '^0 +20 210000$' \
	sql "$sum WHERE a = 0 AND now() < '2000-01-01'" "$sum WHERE a = 0 AND now() > '2000-01-01'"
agrees 'subplans in the keys, the filter and the columns' '^970 3000 ' \
	sql 'SELECT (SELECT min(id) + 873 FROM t i WHERE i.b = o.a), id FROM t o WHERE a = (SELECT 0)
		AND v NOT IN (SELECT id FROM t WHERE a = 0 AND v < 3000) AND EXISTS (SELECT FROM t i WHERE i.b = o.b OFFSET 0)'
agrees 'a recursive query' '^7 28$' sql 'WITH RECURSIVE r (n) AS (SELECT 1 UNION
	SELECT b + 1 FROM r JOIN t ON b = n WHERE n < 7) SELECT count(*), sum(n) FROM r'
agrees 'joins that restore a position or keep rows' '^(8000 ){2}8000$' sql \
	"SET enable_nestloop = off; SET enable_hashjoin = off" 'SELECT count(*) FROM t x JOIN t y USING (a) WHERE x.a < 20 AND y.a < 30' \
	'RESET enable_hashjoin; SET enable_mergejoin = off' 'SELECT count(*) FROM t x JOIN t y USING (a) WHERE x.a < 20 AND y.a < 30' \
	'SELECT count(y) FROM t x LEFT JOIN t y ON x.a = y.a AND y.a < 30 WHERE x.a < 20'
agrees 'an error in a filter, and the next query' '^ERROR: +division by zero 20 210000$' \
	session "$sum WHERE a < 500 AND 1 / (v - 10000) = 0" "$sum WHERE a = 0"

agrees 'toasted values, and columns that were added or dropped' '^2 64000 14$' sql BEGIN \
	'CREATE TEMP TABLE wide (gone int, a int, long text)' 'CREATE INDEX ON wide (a)' \
	"INSERT INTO wide SELECT 0, a, (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 1000) i) FROM generate_series(1, 5) a" \
	'ALTER TABLE wide DROP gone, ADD added int DEFAULT 7' 'SELECT count(*), sum(length(long)), sum(added) FROM wide WHERE a < 3'
agrees 'temporary tables, with few buffers and many scans' '^(60000 ?){12}$' sql 'SET temp_buffers = 100' \
	'CREATE TEMP TABLE few AS SELECT t.* FROM t, generate_series(1, 3)' 'CREATE INDEX ON few (b)' \
	"SELECT (SELECT count(*) FROM few WHERE b > -i) FROM generate_series(1, 12) i"
agrees 'temporary tables, with many scans under way at once' '^30$' sql 'SET temp_buffers = 100' \
	'CREATE TEMP TABLE few (id int, part int) WITH (fillfactor = 10)' 'CREATE INDEX ON few (part)' \
	'INSERT INTO few SELECT id % 1000, id / 1000 FROM generate_series(0, 30999) id' \
	"CREATE FUNCTION pg_temp.descend(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN
		(SELECT CASE n WHEN 30 THEN n ELSE pg_temp.descend(n + 1) END FROM few WHERE part = n AND id = 500); END'" \
	'SELECT pg_temp.descend(0)'
agrees 'inheritance, a materialized view, an empty table and a catalog' '^21 20 0 pg_class$' sql BEGIN \
	'CREATE TABLE child (more text) INHERITS (t)' 'CREATE INDEX ON child (a)' 'INSERT INTO child (a) VALUES (0)' \
	'CREATE MATERIALIZED VIEW m AS SELECT * FROM ONLY t WHERE a < 5' 'CREATE INDEX ON m (a)' \
	'CREATE TABLE e (a int PRIMARY KEY)' 'SELECT count(*) FROM t WHERE a = 0' 'SELECT count(*) FROM m WHERE a = 0' \
	'SELECT count(*) FROM e WHERE a > 0' "SELECT relname FROM pg_class WHERE oid = 'pg_class'::regclass"
if ((version >= 18)); then
	agrees 'a virtual column' '^20 420000$' sql BEGIN 'ALTER TABLE t ADD twice int GENERATED ALWAYS AS (v * 2)' \
		'SELECT count(*), sum(twice) FROM t WHERE a = 0'
fi

agrees 'UPDATE does not meet its own rows' '^10000 10000$' sql BEGIN \
	'WITH u AS (UPDATE t SET a = a + 1 WHERE a >= 500 RETURNING 1) SELECT count(*) FROM u' 'SELECT count(*) FROM t WHERE a > 500'
agrees 'DELETE, INSERT and a savepoint' '^0 +20 210000 40 420000$' sql BEGIN 'SAVEPOINT s' 'DELETE FROM t WHERE a = 0 OR b = 3' \
	"$sum WHERE a = 0" 'ROLLBACK TO s' "$sum WHERE a = 0" 'INSERT INTO t SELECT * FROM t WHERE a = 0' "$sum WHERE a = 0"
agrees 'a function that changes rows ahead of the scan' '^20 210000 20 210400$' sql BEGIN \
	"CREATE FUNCTION bump() RETURNS bool LANGUAGE sql AS 'UPDATE t SET v = v + 1 WHERE a = 0 RETURNING true'" \
	"$sum WHERE a = 0 AND bump()" "$sum WHERE a = 0"
if ((version >= 15)); then
	agrees MERGE '^20 20$' sql BEGIN 'MERGE INTO t USING (VALUES (0), (1)) s (x) ON a = x
		WHEN MATCHED AND x = 0 THEN UPDATE SET v = 1 WHEN MATCHED THEN DELETE' "$sum WHERE a < 2"
fi

cursor='CURSOR FOR SELECT id FROM t WHERE a = 0'
agrees 'a cursor that scrolls' '^1000 2000 1000 20000 19000 3000$' sql BEGIN "DECLARE c SCROLL $cursor" 'FETCH 2 c' \
	'FETCH PRIOR c' 'FETCH LAST c' 'FETCH PRIOR c' 'FETCH ABSOLUTE 3 c'
agrees 'one that does not' '^1000 2000 ERROR: +cursor can only scan forward$' \
	session BEGIN "DECLARE c $cursor" 'FETCH 2 c' 'FETCH PRIOR c'
agrees 'one that is held' '^1000 2000 3000$' sql BEGIN "DECLARE c ${cursor/FOR/WITH HOLD FOR}" 'FETCH c' COMMIT 'FETCH 2 c'
agrees 'one that is read past its end' '^20000$' sql BEGIN "DECLARE c $cursor" 'MOVE 19 c' 'FETCH 5 c' 'FETCH c' 'FETCH c'
agrees 'one that is read across savepoints' '^1000 2000 3000 4000 ERROR: +division by zero 5000$' session BEGIN "DECLARE c $cursor" \
	'SAVEPOINT s' 'FETCH 2 c' 'ROLLBACK TO s' 'FETCH 2 c' 'SELECT 1 / 0' 'ROLLBACK TO s' 'FETCH c' COMMIT
agrees 'one that fails in a savepoint' '^1000 ERROR: +division by zero 20 210000$' session BEGIN \
	"DECLARE c $cursor AND 1 / (v - 3000) = 0" 'FETCH c' 'SAVEPOINT s' 'FETCH 5 c' 'ROLLBACK TO s' "$sum WHERE a = 0" COMMIT
agrees 'one that keeps its snapshot' '^1000 2000 3000$' sql BEGIN "DECLARE c $cursor" 'FETCH c' 'DELETE FROM t WHERE a = 0' 'FETCH 2 c'
for lock in '' 'FOR UPDATE'; do
	agrees "WHERE CURRENT OF${lock:+, $lock}" '^1000 2000 2000 3000 3000$' sql BEGIN "DECLARE c $cursor $lock" 'FETCH 2 c' \
		'UPDATE t SET v = 0 WHERE CURRENT OF c RETURNING id' 'FETCH c' 'DELETE FROM t WHERE CURRENT OF c RETURNING id'
done
agrees 'a loop that commits' '^WARNING: +210000$' session "DO 'DECLARE r record; total int = 0; BEGIN
	FOR r IN SELECT v FROM t WHERE a = 0 LOOP total = total + r.v; COMMIT; END LOOP; RAISE WARNING ''%'', total; END'"

prepare="PREPARE p (int, int[]) AS $sum WHERE a = \$1 OR b = ANY (\$2)"
for plans in generic custom; do
	agrees "a prepared statement, with $plans plans" '^20 210000 0 +206 [0-9]+ 20 210000$' \
		sql "SET plan_cache_mode = force_${plans}_plan" "$prepare" "EXECUTE p (0, '{}')" "EXECUTE p (-1, '{NULL}')" \
		"EXECUTE p (NULL, '{0}')" BEGIN 'DROP INDEX t_a' 'CREATE INDEX ON t USING hash (a)' "EXECUTE p (0, '{}')"
done
is 'a prepared plan outlives the mode' "$(sql "PREPARE p AS $sum WHERE a = 0" 'EXECUTE p' 'SET radix_scan.mode = off' \
	'EXECUTE p' | xargs)" '20 210000 20 210000'

setup 'CREATE TABLE parted (LIKE t) PARTITION BY RANGE (b)' 'CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (50)' \
	'CREATE TABLE high (v int, b int, a int, id int)' 'ALTER TABLE parted ATTACH PARTITION high DEFAULT' \
	'INSERT INTO parted TABLE t' 'CREATE INDEX ON parted (a)' 'CREATE INDEX ON parted (b)' 'ANALYZE parted'
agrees 'partitions that are pruned at run time' '^206 206 206 206$' sql 'SET plan_cache_mode = force_generic_plan' \
	"PREPARE p (int) AS SELECT count(*) FROM parted WHERE b = \$1" 'EXECUTE p (0)' 'EXECUTE p (90)' \
	'SELECT (SELECT count(*) FROM parted WHERE b = x) FROM (VALUES (0), (90)) v (x)'
agrees 'rows that move to another partition' '^high 20$' sql BEGIN 'UPDATE parted SET b = b + 100 WHERE a = 0' \
	'SELECT tableoid::regclass, count(*) FROM parted WHERE a = 0 GROUP BY 1'
agrees 'joins partition by partition, with keys from the other side' '^4[0-9]{3}$' sql 'SET enable_partitionwise_join = on' \
	'SET enable_hashjoin = off; SET enable_mergejoin = off' \
	'SELECT count(*) FROM parted x JOIN parted y ON x.b = y.b WHERE x.a = 0'
agrees 'and with a lateral reference among the columns' '^[0-9]+ [0-9]+$' sql 'SET enable_partitionwise_join = on' \
	'SELECT count(*), sum(z) FROM parted x LEFT JOIN LATERAL (SELECT y.b, x.v + y.v z FROM parted y WHERE y.a = x.a) y
		ON x.b = y.b WHERE x.a < 3'

setup 'CREATE ROLE reader' 'GRANT SELECT (id, a, b), UPDATE ON t TO reader' 'ALTER TABLE t ENABLE ROW LEVEL SECURITY' \
	'CREATE POLICY few ON t USING (b = 30 AND v < 5000)' \
	'CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM t WHERE v = 2000' 'GRANT SELECT ON barrier TO reader' \
	"CREATE FUNCTION leak(int) RETURNS bool COST 0.001 LANGUAGE plpgsql AS 'BEGIN RAISE WARNING ''saw %'', \$1; RETURN true; END'"
agrees 'row security' '^WARNING: +saw 1000 1000 1000$' session 'SET ROLE reader' BEGIN \
	'SELECT id FROM t WHERE a = 0 AND leak(id)' 'UPDATE t SET id = id WHERE a = 0 RETURNING id'
agrees 'a security barrier' '^WARNING: +saw 2000 2000$' session 'SET ROLE reader' 'SELECT id FROM barrier WHERE a = 0 AND leak(id)'
agrees 'rights to columns' '^1000 ERROR: +permission denied for table t$' session 'SET ROLE reader' \
	'SELECT id FROM t WHERE a = 0' 'SELECT v FROM t WHERE a = 0'

if [[ $(sql 'SET jit = on' 'SELECT pg_jit_available()') == t ]]; then
	jit='SET jit = on; SET jit_above_cost = 0'
	setup 'CREATE INDEX ON t USING brin (id)'
	agrees 'JIT, with a recheck, a filter and columns' '^49 4900$' sql "$jit" \
		'SELECT count(*), sum(w) FROM (SELECT v * 2 w FROM t WHERE id < 100 AND v % 2 = 0 OFFSET 0) s'
	like 'which is compiled' "$(sql "$jit" "EXPLAIN ANALYZE $sum WHERE id < 100")" 'RadixBitmapScan.*JIT:'
else
	skip JIT 'the server has no JIT'
fi

done_testing
