#!/usr/bin/env bash
# Each problem of bench_vacuum_checkup is planted, is seen, and goes with its remedy.  The one
# who asks is a member of pg_monitor, in a database that has advice/checkup.sql and no extension.

# shellcheck source=test/server/lib/checkup.sh
. test/server/lib/checkup.sh

# Autovacuum is on, and never comes.
create_cluster 'max_prepared_transactions = 2' 'wal_level = logical' 'autovacuum = on' \
	'autovacuum_naptime = 1000000' 'bgwriter_delay = 10s'
setup 'CREATE ROLE owner LOGIN' 'CREATE ROLE watcher LOGIN IN ROLE pg_monitor' 'CREATE ROLE nobody LOGIN' \
	'CREATE DATABASE managed OWNER owner'
export PGDATABASE=managed CHECKER=watcher
install_checkup() { PGUSER=owner psql -X -q -v ON_ERROR_STOP=1 -f "${1:-advice/checkup.sql}"; }
everything() { PGUSER=watcher sql "$@" 'SELECT * FROM public.bench_vacuum_checkup()'; }

ok 'a plain role can create it' install_checkup
ok 'and replace it' install_checkup
PGUSER=nobody fails 'not everybody may call it' 1 'permission denied' sql 'SELECT bench_vacuum_checkup()'
silent 'a new database has no problem' everything

# Tables

odd='"it'\''s */ a ""%s"'
setup "CREATE SCHEMA $odd" "CREATE TABLE $odd.$odd (id int)"
kill_rows "$odd.$odd" 2000
wait_for_statistic "${odd//\'/\'\'}.${odd//\'/\'\'}" 'n_dead_tup = 2000'
setup 'CREATE SCHEMA hostile' 'GRANT USAGE ON SCHEMA hostile TO PUBLIC' 'CREATE VIEW hostile.pg_class AS SELECT' \
	"CREATE FUNCTION hostile.age(xid) RETURNS int LANGUAGE sql AS 'SELECT 1 / 0'"
is 'the search_path changes nothing' \
	"$(everything 'SET search_path = hostile, pg_catalog' 'CREATE TEMP TABLE pg_namespace ()')" "$(everything)"
mends 'a table with an odd name' behind "$odd.$odd" notice

setup 'CREATE TABLE t (id int)' 'CREATE TABLE idle (id int)'
kill_rows t 20000
wait_for_statistic t 'n_dead_tup = 20000'
setup 'ALTER TABLE t SET (autovacuum_vacuum_threshold = 1e4)'
silent "a table's own threshold counts" found subject behind
setup 'ALTER TABLE t RESET (autovacuum_vacuum_threshold)'

hold 'BEGIN; LOCK idle'
silent 'a lock on a table that is not due is no problem' found subject blocked
release
hold 'BEGIN; LOCK t IN ROW EXCLUSIVE MODE'
silent "nor is a writer's lock" found subject blocked
release
hold 'BEGIN; LOCK t, idle IN ACCESS EXCLUSIVE MODE'
like 'it waits for no lock' "$(everything 'SET lock_timeout = 1')" 'keeps VACUUM out of public.t\. '
mends 'a lock' blocked 'session %' warning
forget_held
hold 'BEGIN; LOCK t IN ACCESS SHARE MODE'
enqueue migration 'ALTER TABLE t SET TABLESPACE pg_default'
like 'a lock that is still awaited is one too' "$(found detail blocked)" "behind the sessions \{[0-9]+\}.*'migration'"
ok 'its remedy lets VACUUM in' sql "$(found remedy blocked)" BEGIN 'LOCK t IN SHARE UPDATE EXCLUSIVE MODE'
release
setup 'CREATE TABLE parted (id int) PARTITION BY LIST (id)'
for locked in 'idle' 'parted' 'parted IN SHARE MODE'; do
	hold "BEGIN; LOCK $locked"
	enqueue vacuum "VACUUM ${locked%% *}"
	mends "a VACUUM that waits for $locked" blocked 'session %' warning
	forget_held
done
setup BEGIN 'LOCK t IN SHARE UPDATE EXCLUSIVE MODE' "PREPARE TRANSACTION 'it''s locked'"
mends "a prepared transaction's lock" blocked 'prepared %' warning

setup 'ALTER TABLE t SET (autovacuum_enabled = no)' 'ALTER TABLE idle SET (autovacuum_enabled = no)'
mends 'autovacuum is off for a table that is due' autovacuum_off % warning
setup 'ALTER TABLE t SET (vacuum_index_cleanup = off)'
is 'a table that is behind gets its indexes cleaned' "$(found remedy behind public.t)" 'VACUUM (INDEX_CLEANUP ON) public.t'
mends 'a table that is far behind' behind public.t warning
setup 'ALTER TABLE t RESET (vacuum_index_cleanup)'

setup 'CREATE TABLE boastful ()' "UPDATE pg_class SET reltuples = 1e19 WHERE relname = 'boastful'"
is 'an absurd number of rows does no harm' "$(found subject no_statistics)" public.boastful
setup 'DROP TABLE boastful'

setup 'CREATE TABLE wide (body text) WITH (toast.autovacuum_enabled = off)' 'ALTER TABLE wide ALTER body SET STORAGE EXTERNAL' \
	'ALTER TABLE wide OWNER TO owner' "INSERT INTO wide VALUES (repeat('x', 4000000))" 'DELETE FROM wide'
wait_for "SELECT pg_stat_get_dead_tuples(reltoastrelid) > 0 FROM pg_class WHERE relname = 'wide'"
PGUSER=owner mends 'autovacuum is off for a TOAST relation' autovacuum_off public.wide warning
PGUSER=owner mends 'which is behind' behind public.wide notice

for setting in autovacuum track_counts; do
	setup "ALTER SYSTEM SET $setting = off" 'SELECT pg_reload_conf()'
	wait_for "SELECT NOT current_setting('$setting')::bool"
	mends "$setting is off" autovacuum_off server warning
done

# It must still count as large without its dead rows, or any ANALYZE would end the problem.
create_table large 200000
setup 'DELETE FROM large WHERE id % 20 = 0'
wait_for_statistic large 'n_dead_tup = 10000'
silent 'a large table with its counters is no problem' everything
setup "SELECT pg_stat_reset_single_table_counters('large'::regclass)"
wait_for_statistic large 'n_dead_tup = 0'
mends 'lost counters' no_statistics public.large warning
is 'and autovacuum knows of the dead rows again' "$(sql "SELECT pg_stat_get_dead_tuples('large'::regclass)")" 10000

create_table tagged 250000
setup 'CREATE INDEX tags ON tagged USING gin ((ARRAY[id % 10]))' 'DELETE FROM tagged WHERE id % 10 > 0'
wait_for_statistic tagged 'n_dead_tup = 225000'
silent 'with enough memory there is one pass' found subject index_passes
little="$PGOPTIONS -c maintenance_work_mem=$(smallest_setting)"
like 'with less, it warns of GIN' "$(PGOPTIONS=$little found 'severity, detail' index_passes public.tagged)" \
	'^warning .* wrong query results. That concerns public.tags.$'
setup 'ALTER INDEX tags SET (fastupdate = off)'
like 'but only of one with a pending list' "$(PGOPTIONS=$little found detail index_passes public.tagged)" 'exactly.$'
remedy=$(PGOPTIONS=$little found remedy index_passes public.tagged)
PGOPTIONS=$little paste_into_psql "${remedy/VACUUM/VACUUM VERBOSE}" 2>"$work/report"
like 'the remedy takes one pass' "$(read_report)" '^225000 [0-9]+ 0 1 f$'
wait_for_statistic tagged 'n_dead_tup = 0'
PGOPTIONS=$little silent 'and then the row is gone' found subject index_passes public.tagged

# Blockers

# keep_rows NAME: something keeps 20,000 rows of t from a VACUUM.
keep_rows() {
	kill_rows t 20000
	wait_for_statistic t 'n_dead_tup = 20000'
	is "$1: VACUUM keeps the rows" "$(kept_by_vacuum t)" 20000
	wait_for_statistic t 'n_dead_tup = 20000 AND n_ins_since_vacuum = 0'
}

rows_are_free() {
	is "$1: and frees the rows" "$(kept_by_vacuum t)" 0
	wait_for_statistic t 'n_dead_tup = 0'
}

hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
use_xids 1000
silent 'a young snapshot is no problem' found subject blocked
sed "s/'1 hour'/'0'/" advice/checkup.sql | install_checkup -
is 'until it is an hour old' "$(found severity blocked)" warning
sed "s/'60 seconds'/'1 day'/" advice/checkup.sql | install_checkup -
keep_rows 'a snapshot'
silent 'a young one is not blamed for a table that is due' found subject blocked
sed "s/'60 seconds'/'0'/" advice/checkup.sql | install_checkup -
mends 'a snapshot' blocked 'session %' warning
forget_held
rows_are_free 'a snapshot'

setup BEGIN 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION 'it''s; a \\ test'"
hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
keep_rows 'a prepared transaction'
like 'a snapshot that only follows it is not blamed' "$(found subject blocked)" "^prepared transaction .*test'\$"
release
mends 'a prepared transaction' blocked % warning
rows_are_free 'a prepared transaction'

PGDATABASE=postgres setup BEGIN 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION 'far'"
hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
keep_rows 'a snapshot behind a writer in another database'
remedy=$(found remedy blocked)
is 'that writer is to blame' "$remedy" "/* in its database */ ROLLBACK PREPARED 'far'"
PGDATABASE=postgres ok 'the remedy runs there' sql "$remedy"
mends 'and then the snapshot' blocked 'session %' warning
forget_held
rows_are_free 'and then the snapshot'

if ((version >= 19)); then
	sql "CREATE SUBSCRIPTION \"no way\" CONNECTION 'host=$work' PUBLICATION nothing WITH (connect = false, retain_dead_tuples)" 2>/dev/null
	wait_for 'SELECT xmin IS NOT NULL FROM pg_replication_slots'
	setup 'ALTER SYSTEM SET autovacuum_freeze_max_age = 100000'
	pg_ctl restart -s -D "$work/primary" -l "$work/primary.log"
	use_xids 5000
	mends "a subscription's slot" blocked 'slot pg_conflict_detection' warning
	setup 'ALTER SYSTEM RESET autovacuum_freeze_max_age'
	pg_ctl restart -s -D "$work/primary" -l "$work/primary.log"
fi

# Wraparound

setup 'CREATE TABLE shared WITH (autovacuum_multixact_freeze_max_age = 10000) AS SELECT 1 AS id' \
	'DO $$ BEGIN FOR i IN 1..15000 LOOP
		PERFORM FROM shared FOR KEY SHARE;
		BEGIN PERFORM FROM shared FOR UPDATE; EXCEPTION WHEN division_by_zero THEN END;
		COMMIT;
	END LOOP; END $$'
mends 'old multixacts' multixact_wraparound % warning

# jump_to_xid XID: a multiple of 1048576, so that it starts a file of pg_xact.
jump_to_xid() {
	pg_ctl stop -s -D "$work/primary"
	pg_resetwal -x "$1" "$work/primary" >/dev/null || exit
	truncate -s 256K "$work/primary/pg_xact/$(printf %04X $(($1 / 1048576)))"
	start_server primary "${@:2}"
	use_xids 1
}

setup 'ALTER TABLE idle SET (autovacuum_freeze_max_age = 100000)' "SELECT pg_create_logical_replication_slot('dead', 'pgoutput')"
jump_to_xid 1048576
mends 'a table past its own freeze age' wraparound % warning
is 'an idle slot is noticed' "$(found 'severity, subject' blocked)" 'notice slot dead'

jump_to_xid $((1431 * 1048576))
monitoring=$(perl -0777 -ne 'print $1 if /^## .*monitoring.*?^```sql\n(SELECT[^`]*bench_vacuum_checkup.*?)^```/msi' docs/checking-vacuum.md)
like "at an age of 1.5 billion, the manual's query raises an alarm, and names the cause first" \
	"$(PGUSER=watcher sql "$monitoring")" '^critical blocked slot dead.*critical wraparound'

# With this setting, no autovacuum is forced that would do the remedies' work.
pg_ctl stop -s -D "$work/primary"
start_server primary -c autovacuum_freeze_max_age=2000000000
mends 'a dead slot' blocked 'slot dead' critical
mends 'an old catalog' wraparound pg_catalog.pg_class critical
remedy=$(found remedy wraparound 'database template0')
ok 'a closed database is opened' sql "$remedy"
remedy=$(found remedy wraparound 'database template0')
like 'a remedy for another database says so' "$remedy" '^/\* in that database'
PGDATABASE=template0 ok 'it runs there' sql "$remedy"
silent 'and that database is young again' found subject wraparound 'database template0'

hold 'CREATE TEMP TABLE forgotten (id int) WITH (autovacuum_freeze_max_age = 100000)'
use_xids 150000
mends "another session's temporary table" wraparound 'pg_temp%' warning
release

# From the file to the extension

fails 'the extension does not take the function over' 1 '"bench_vacuum_checkup" already exists' \
	sql 'CREATE EXTENSION bench_radix_tree'
before=$(found 'count(*)' wraparound)
setup 'DROP FUNCTION bench_vacuum_checkup' 'CREATE EXTENSION bench_radix_tree'
is 'but brings the same one' "$(found 'count(*)' wraparound)" "$before"

done_testing
