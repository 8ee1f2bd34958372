#!/usr/bin/env bash
# Whoever bench_vacuum_blockers names keeps rows from real VACUUM, until its remedy is run.

# shellcheck source=test/server/lib/checkup.sh
. test/server/lib/checkup.sh

create_cluster 'max_prepared_transactions = 2' 'wal_level = logical' 'wal_receiver_status_interval = 1'
setup 'CREATE DATABASE other' 'CREATE TABLE t (id int PRIMARY KEY)' \
	'CREATE TABLE decoded (id int PRIMARY KEY) WITH (user_catalog_table)'

# blockers COLUMNS [TABLE]
blockers() {
	sql "SELECT $1 FROM bench_vacuum_blockers(nullif('${2:-}', '')::regclass)"
}

# judge_blocker NAME TABLE REGEX [PORT OF THE REMEDY]
judge_blocker() {
	local remedy
	kill_rows "$2"
	like "$1" "$(blockers 'kind, name, xmin_age >= 2, catalogs_only' "$2")" "^$3\$"
	is "$1: VACUUM keeps the rows" "$(kept_by_vacuum "$2")" 100
	remedy=$(blockers remedy "$2")
	PGPORT=${4:-5432} ok "$1: the remedy runs" sql "$remedy"
	wait_for "SELECT coalesce(max(xmin_age), 0) = 0 FROM bench_vacuum_blockers('$2')"
	is "$1: and then it does not" "$(kept_by_vacuum "$2")" 0
}

is 'the caller is none' "$(sql 'BEGIN ISOLATION LEVEL REPEATABLE READ' 'INSERT INTO t VALUES (0)' \
	'SELECT count(*) FROM bench_vacuum_blockers()')" 0
setup 'VACUUM t'

hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
is 'a new snapshot is none' "$(blockers 'count(*)') $(blockers 'count(*)' pg_database)" '0 0'
setup 'INSERT INTO t VALUES (-1)' BEGIN 'DELETE FROM t' ROLLBACK
is 'nor is it while no row has died' "$(blockers 'count(*)' t) $(kept_by_vacuum t)" '0 0'
is 'unless it keeps rows from being frozen' "$(PGOPTIONS='-c vacuum_freeze_min_age=1' blockers kind t)" transaction
kill_rows decoded
is "it is none for one table, and is for another" \
	"$(blockers 'count(*)' t) $(blockers name decoded) $(blockers name)" '0 held held'
release
setup 'DELETE FROM t'
hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
setup 'CREATE TABLE dead AS SELECT' 'DELETE FROM dead'
is 'a session has its pid and its start' "$(sql 'SELECT since = xact_start, xmin_age = age(backend_xmin)
	FROM bench_vacuum_blockers() JOIN pg_stat_activity USING (pid)')" 't t'
is 'none holds a temporary table' "$(sql 'CREATE TEMP TABLE mine ()' "SELECT count(*) FROM bench_vacuum_blockers('mine')")" 0
setup 'CREATE ROLE nosy LOGIN' 'GRANT EXECUTE ON FUNCTION bench_vacuum_blockers TO nosy'
is 'what pg_stat_activity hides stays hidden' "$(PGUSER=nosy blockers 'kind, since IS NULL' t)" 'transaction t'
judge_blocker 'a snapshot' t 'transaction held t f'
forget_held

setup 'CREATE TABLE parted (id int, body text) PARTITION BY RANGE (id)' 'CREATE TABLE part PARTITION OF parted DEFAULT' \
	'CREATE INDEX part_id ON part (id)' 'ALTER TABLE part ALTER body SET STORAGE EXTERNAL' \
	"INSERT INTO parted VALUES (1, repeat('x', 10000))"
hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
setup 'DELETE FROM parted'
is "a partition's rows count" "$(blockers kind parted)" transaction
release
setup 'VACUUM parted'

# Locks

for mode in 'ACCESS SHARE' 'ROW SHARE' 'ROW EXCLUSIVE'; do
	hold "BEGIN; LOCK part IN $mode MODE"
	is "$mode is no blocker" "$(blockers 'count(*)' parted) $(kept_by_vacuum part)" '0 0'
	release
done
for statement in 'LOCK part IN '{'SHARE UPDATE EXCLUSIVE',SHARE,'SHARE ROW EXCLUSIVE',EXCLUSIVE,'ACCESS EXCLUSIVE'}' MODE' \
	'ALTER INDEX part_id SET TABLESPACE pg_default'; do
	hold "BEGIN; $statement"
	is "$statement" "$(PGOPTIONS='-c lock_timeout=10s' blockers 'kind, name' parted) $(blockers kind) $(blockers 'count(*)' t)" \
		'lock held lock 0'
	fails 'keeps VACUUM out' 1 'lock timeout' sql 'SET lock_timeout = 1' 'VACUUM part'
	ok 'until the remedy' sql "$(blockers remedy part)" 'VACUUM part'
	forget_held
done
hold 'BEGIN; SELECT FROM part'
enqueue migration 'ALTER TABLE part SET TABLESPACE pg_default'
like 'a lock that is still awaited' "$(blockers 'kind, name, remedy' parted)" \
	"^lock migration /. it is waiting .*\{$(sql "SELECT pid FROM pg_stat_activity WHERE application_name = 'held'")\} ./ SELECT [a-z_]+\([0-9]+\)\$"
fails 'keeps VACUUM out' 1 'lock timeout' sql 'SET lock_timeout = 1' 'VACUUM part'
ok 'until the remedy' sql "$(blockers remedy part)" 'VACUUM part'
release
hold 'BEGIN; LOCK part IN SHARE MODE'
enqueue vacuum 'VACUUM part'
enqueue migration 'ALTER TABLE part SET TABLESPACE pg_default'
is 'those who wait for a blocker are none' "$(blockers name part)" held
release
wait_for "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name IN ('vacuum', 'migration')"
setup BEGIN 'LOCK part IN SHARE MODE' "PREPARE TRANSACTION 'locked'"
is "a prepared transaction's lock" "$(blockers 'kind, name' part)" 'lock locked'
ok 'goes with its remedy' sql "$(blockers remedy part)" 'VACUUM part'

# Pins

# bystander STATEMENTS: another session that stays open.
bystander() {
	PGAPPNAME=bystander psql -X -q -c "$1" -c 'SELECT pg_sleep(600)' &>/dev/null &
	wait_for "SELECT count(*) = 1 FROM pg_stat_activity WHERE application_name = 'bystander' AND wait_event = 'PgSleep'"
}

end_bystander() {
	setup "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'bystander'"
}

# judge_pin NAME QUERY_OF_CURSOR QUERY_OF_BYSTANDER EXPECTED VACUUM_OPTION
judge_pin() {
	local vacuum
	setup 'TRUNCATE pinned' 'INSERT INTO pinned SELECT generate_series(1, 100)' 'DELETE FROM pinned WHERE id > 50'
	bystander "BEGIN ISOLATION LEVEL REPEATABLE READ; $3"
	hold "BEGIN; SET enable_bitmapscan = off; SET enable_sort = off; DECLARE c CURSOR FOR $2; FETCH c"
	is "$1: is none while no VACUUM waits" "$(blockers 'count(*)' pinned)" 0
	setup "VACUUM ($5) pinned" &
	vacuum=$!
	wait_for_pin
	is "$1" "$(blockers "kind, name, remedy LIKE '/* one of 2 %'" pinned | xargs)" "$4"
	ok "$1: the remedy runs" sql "$(blockers remedy pinned | tail -1)"
	wait $vacuum
	is "$1: and VACUUM ends" $? 0
	forget_held
	end_bystander
}

setup 'CREATE TABLE pinned (id int PRIMARY KEY, body text)'
judge_pin "a cursor's pin" 'TABLE pinned' 'TABLE t' 'pin held f' FREEZE
judge_pin 'a pin that either of two may hold' 'TABLE pinned' 'TABLE pinned' 'pin bystander t pin held t' FREEZE
# VACUUM goes to the index only if it has found dead rows on a page that is not pinned.
setup 'ALTER TABLE pinned SET (fillfactor = 10)'
judge_pin 'a pin in an index' 'SELECT id FROM pinned ORDER BY id' 'LOCK pinned IN ACCESS SHARE MODE; SELECT' 'pin held f' 'INDEX_CLEANUP ON'

# Transactions and slots

PGDATABASE=other hold 'BEGIN; SELECT pg_current_xact_id()'
kill_rows t
is "another database's transaction is none" "$(blockers 'count(*)') $(kept_by_vacuum t)" '0 0'
is 'but for a shared catalog' "$(blockers name pg_database)" held
release

setup BEGIN 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION 'it''s; a \\ test'"
hold 'BEGIN; SELECT pg_current_xact_id()'
kill_rows decoded
is 'the oldest comes first' "$(blockers kind | xargs)" 'prepared transaction'
release
judge_blocker 'a prepared transaction' t "prepared it's; a . test t f"

setup "SELECT pg_create_logical_replication_slot('changes', 'pgoutput')"
kill_rows t
is 'a logical slot keeps no ordinary rows' "$(blockers 'count(*)' t) $(kept_by_vacuum t)" '0 0'
is "but the database's catalogs" "$(blockers name) $(blockers name pg_class)" 'changes changes'
judge_blocker 'a logical slot' decoded 'slot changes t t'

# reusable_pages INDEX: after a VACUUM, which a later transaction has made sure is in time.
reusable_pages() {
	use_xids 2
	sql 'VACUUM (VERBOSE, INDEX_CLEANUP ON) indexed' 2>&1 |
		INDEX=$1 perl -0777 -ne 'print /"$ENV{INDEX}"(?:: pages| now contains).*?(\d+) (?:are currently )?reusable/s'
}

# judge_index_pages METHOD KEY IS_HELD
judge_index_pages() {
	setup 'CREATE TABLE indexed AS SELECT generate_series(1, 30000) AS id' "CREATE INDEX pages ON indexed USING $1 ($2)" \
		"SELECT pg_create_logical_replication_slot('pages', 'pgoutput')" 'DELETE FROM indexed'
	is "$1: a logical slot is none before pages are deleted" "$(blockers 'count(*)' indexed)" 0
	setup 'VACUUM indexed'
	if (($3)); then
		is "$1: then it keeps them from reuse" "$(reusable_pages pages) $(blockers 'kind, name' indexed)" '0 slot pages'
		ok "$1: the remedy runs" sql "$(blockers remedy indexed)"
	else
		is "$1: and after" "$(blockers 'count(*)' indexed)" 0
	fi
	like "$1: the pages can be used again" "$(reusable_pages pages)" '^[1-9]'
	setup 'DROP TABLE indexed' 'SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots'
}

judge_index_pages btree id $((version < 16))
judge_index_pages gist 'point(id, id)' 1
judge_index_pages gin '(ARRAY[id * 0])' 1

# A slot that will export a snapshot waits for the transactions that are open.
PGDATABASE=other hold 'BEGIN; SELECT pg_current_xact_id()'
psql -X 'replication=database' -c 'CREATE_REPLICATION_SLOT copying LOGICAL pgoutput EXPORT_SNAPSHOT' &>/dev/null &
wait_for "SELECT count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'walsender' AND wait_event = 'transactionid'"
kill_rows t
is 'a slot that is being created holds back every table' \
	"$(blockers 'catalogs_only' t | sort -u) $(blockers name t | grep -c copying) $(kept_by_vacuum t)" 'f 1 100'
ok 'its remedy runs' sql "$(sql "SELECT remedy FROM bench_vacuum_blockers('t') WHERE kind = 'slot'")"
wait_for 'SELECT count(*) = 0 FROM pg_replication_slots'
wait_for "SELECT count(*) = 0 FROM bench_vacuum_blockers('t')"
is 'and frees the rows' "$(kept_by_vacuum t)" 0
release

setup "SELECT pg_create_logical_replication_slot('followed', 'pgoutput')" 'CREATE PUBLICATION nothing'
pg_recvlogical -d postgres --slot followed --start --no-loop -F 0 -s 0 -f /dev/null \
	-o proto_version=1 -o publication_names=nothing 2>/dev/null &
wait_for 'SELECT active FROM pg_replication_slots'
ok 'the remedy for a slot in use' sql "$(blockers remedy pg_class | grep followed)"
is 'drops it' "$(sql 'SELECT count(*) FROM pg_replication_slots')" 0
wait $!

if ((version >= 19)); then
	sql "CREATE SUBSCRIPTION \"no way\" CONNECTION 'host=$work' PUBLICATION nothing WITH (connect = false, retain_dead_tuples)" 2>/dev/null
	wait_for 'SELECT xmin IS NOT NULL FROM pg_replication_slots'
	judge_blocker "a subscription's slot" t 'slot pg_conflict_detection t f'
fi

create_standby -c cluster_name=replica
PGPORT=5433 hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
like 'without feedback a standby is none, and says so' \
	"$(PGPORT=5433 PGOPTIONS='' blockers 'count(*)' 2>&1) $(blockers 'count(*)')" '^NOTICE.*hot_standby_feedback.*0 0$'
PGPORT=5433 release
PGPORT=5433 setup 'ALTER SYSTEM SET hot_standby_feedback = on' 'SELECT pg_reload_conf()'
hold_on_standby pg_stat_replication backend_xmin
is 'a standby that holds nothing back is none' "$(blockers 'count(*)' t)" 0
kill_rows t
wait_for_replay
is 'with it, a standby names its own sessions' "$(PGPORT=5433 blockers 'kind, name')" 'transaction held'
PGPORT=5433 release
wait_for "SELECT count(*) = 0 FROM bench_vacuum_blockers('t')"
setup 'VACUUM t'
hold_on_standby pg_stat_replication backend_xmin
judge_blocker 'a standby' t 'standby replica t f' 5433
PGPORT=5433 forget_held

# judge_slot_on_standby NAME VIEW COLUMN REGEX: the standby passes on its logical slot's xmin.
judge_slot_on_standby() {
	local sender
	if ((version < 16)); then
		skip "$1" 'a standby has logical slots from 16 on'
		return
	fi

	sender=$(walsender) || exit
	create_slot_on_standby lagging
	wait_for "SELECT $3::text = '$(PGPORT=5433 sql 'SELECT catalog_xmin FROM pg_replication_slots')' FROM $2"
	setup 'INSERT INTO t VALUES (0)' 'DELETE FROM t'
	wait_for_replay
	wait_for 'SELECT count(*) = 0 FROM pg_replication_slots WHERE xmin = catalog_xmin'
	ok "$1: on the primary, the remedy does no harm" sql "$(blockers remedy)"
	is "$1: the standby names the slot" "$(PGPORT=5433 blockers name decoded)" lagging
	judge_blocker "$1" decoded "$4" 5433
	is "$1: the standby is still connected" "$(walsender)" "$sender"
}

judge_slot_on_standby "a standby's logical slot" pg_stat_replication backend_xmin 'standby replica t f'

# A standby that follows the standby passes its xmin on through it.
PGPORT=5433 pg_basebackup -D "$work/second" -R -c fast --no-sync || exit
start_server second -p 5434
PGPORT=5434 hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
kill_rows t
wait_for "SELECT backend_xmin::text = '$(PGPORT=5434 sql "SELECT backend_xmin FROM pg_stat_activity
	WHERE application_name = 'held'")' FROM pg_stat_replication"
sender=$(PGPORT=5433 walsender) || exit
PGPORT=5433 ok 'the remedy for a chain of standbys' sql "$(blockers remedy t)"
is 'leaves the second connected' "$(PGPORT=5433 walsender)" "$sender"
PGPORT=5434 release
pg_ctl stop -s -D "$work/second"
setup 'VACUUM t'

setup "SELECT pg_create_physical_replication_slot('kept')"
pg_ctl stop -s -D "$work/standby"
start_server standby -p 5433 -c primary_slot_name=kept
hold_on_standby pg_replication_slots xmin
judge_blocker 'a standby with a slot' t 'slot kept t f' 5433
PGPORT=5433 forget_held
judge_slot_on_standby "a logical slot behind the standby's own" pg_replication_slots catalog_xmin 'slot kept t t'

if ((version >= 17)); then
	PGPORT=5433 setup "ALTER SYSTEM SET primary_conninfo = 'host=$work user=postgres dbname=postgres'" 'SELECT pg_reload_conf()'
	PGPORT=5433 wait_for "SELECT current_setting('primary_conninfo') LIKE '%dbname=postgres'"
	create_synced_slot copied
	kill_rows decoded
	wait_for_replay
	remedy=$(PGPORT=5433 sql "SELECT remedy FROM bench_vacuum_blockers('decoded') WHERE name = 'copied'")
	like "a synced slot's remedy belongs on the primary" "$remedy" '^/\* on the primary'
	ok 'where it runs' sql "$remedy"
	wait_for 'SELECT count(*) = 0 FROM pg_replication_slots WHERE xmin = catalog_xmin'
	is 'the copy still keeps the rows' "$(blockers name decoded) $(kept_by_vacuum decoded)" 'kept 100'
	PGPORT=5433 ok "until the remedy for the standby's slot has synced it" sql "$(blockers remedy decoded)"
	wait_for "SELECT count(*) = 0 FROM bench_vacuum_blockers('decoded')"
	is 'and then it does not' "$(kept_by_vacuum decoded)" 0
else
	skip 'a synced slot' 'a standby syncs slots from 17 on'
fi

pg_ctl stop -s -D "$work/standby"
wait_for 'SELECT NOT active FROM pg_replication_slots'
judge_blocker 'the slot of a standby that is gone' t 'slot kept t f'

done_testing
