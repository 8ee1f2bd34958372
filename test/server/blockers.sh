#!/usr/bin/env bash
# Whoever bench_vacuum_blockers names keeps rows from real VACUUM, until its remedy is run.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'max_prepared_transactions = 2' 'wal_level = logical' 'wal_receiver_status_interval = 1'
setup 'CREATE DATABASE other' 'CREATE TABLE t (id int PRIMARY KEY)' \
	'CREATE TABLE decoded (id int PRIMARY KEY) WITH (user_catalog_table)'

# blockers COLUMNS [TABLE]
blockers() {
	sql "SELECT $1 FROM bench_vacuum_blockers(nullif('${2:-}', '')::regclass)"
}

kill_rows() {
	setup "INSERT INTO $1 SELECT generate_series(1, 100)" "DELETE FROM $1"
}

kept_by_vacuum() {
	vacuumed "$1" 1024 | cut -d' ' -f3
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

# After a remedy has ended the session of "hold".
forget_held() {
	exec {held}>&-
}

is 'the caller is none' "$(sql 'BEGIN ISOLATION LEVEL REPEATABLE READ' 'INSERT INTO t VALUES (0)' \
	'SELECT count(*) FROM bench_vacuum_blockers()')" 0
setup 'VACUUM t'

hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
is 'a session has its pid and its start' "$(sql 'SELECT since = xact_start, xmin_age = age(backend_xmin)
	FROM bench_vacuum_blockers() JOIN pg_stat_activity USING (pid)')" 't t'
is 'none holds a temporary table' "$(sql 'CREATE TEMP TABLE mine ()' "SELECT count(*) FROM bench_vacuum_blockers('mine')")" 0
setup 'CREATE ROLE nosy LOGIN' 'GRANT EXECUTE ON FUNCTION bench_vacuum_blockers TO nosy'
is 'what pg_stat_activity hides stays hidden' "$(PGUSER=nosy blockers 'kind, since IS NULL' t)" 'transaction t'
judge_blocker 'a snapshot' t 'transaction held t f'
forget_held

hold 'BEGIN; LOCK t'
is 'it waits for no lock' "$(PGOPTIONS='-c lock_timeout=10s' blockers kind t)" transaction
release

PGDATABASE=other hold 'BEGIN; SELECT pg_current_xact_id()'
kill_rows t
is "another database's transaction is none" "$(blockers 'count(*)') $(kept_by_vacuum t)" '0 0'
is 'but for a shared catalog' "$(blockers name pg_database)" held
release

setup BEGIN 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION 'it''s; a \\ test'"
hold 'BEGIN; SELECT pg_current_xact_id()'
is 'the oldest comes first' "$(blockers kind | xargs)" 'prepared transaction'
release
judge_blocker 'a prepared transaction' t "prepared it's; a . test t f"

setup "SELECT pg_create_logical_replication_slot('changes', 'pgoutput')"
kill_rows t
is 'a logical slot keeps no ordinary rows' "$(blockers 'count(*)' t) $(kept_by_vacuum t)" '0 0'
is "but the database's catalogs" "$(blockers name) $(blockers name pg_class)" 'changes changes'
judge_blocker 'a logical slot' decoded 'slot changes t t'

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

# hold_on_standby VIEW COLUMN: until the primary knows.
hold_on_standby() {
	PGPORT=5433 hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
	wait_for "SELECT $2::text = '$(PGPORT=5433 sql "SELECT backend_xmin FROM pg_stat_activity WHERE application_name = 'held'")' FROM $1"
}

create_standby -c cluster_name=replica
PGPORT=5433 hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
like 'without feedback a standby is none, and says so' \
	"$(PGPORT=5433 PGOPTIONS='' blockers 'count(*)' 2>&1) $(blockers 'count(*)')" '^NOTICE.*hot_standby_feedback.*0 0$'
PGPORT=5433 release
PGPORT=5433 setup 'ALTER SYSTEM SET hot_standby_feedback = on' 'SELECT pg_reload_conf()'
hold_on_standby pg_stat_replication backend_xmin
is 'with it, a standby names its own sessions' "$(PGPORT=5433 blockers 'kind, name')" 'transaction held'
judge_blocker 'a standby' t 'standby replica t f' 5433
forget_held

walsender() { sql 'SELECT pid FROM pg_stat_replication' | grep .; }

# judge_slot_on_standby NAME VIEW COLUMN REGEX: the standby passes on its logical slot's xmin.
judge_slot_on_standby() {
	local sender
	if ((version < 16)); then
		skip "$1" 'a standby has logical slots from 16 on'
		return
	fi

	sender=$(walsender) || exit
	PGPORT=5433 setup "SELECT pg_create_logical_replication_slot('lagging', 'pgoutput')" &
	until PGPORT=5433 sql 'SELECT confirmed_flush_lsn FROM pg_replication_slots' | grep -q .; do
		setup 'SELECT pg_log_standby_snapshot()' 'SELECT pg_sleep(0.1)'
	done
	wait $!
	wait_for "SELECT $3::text = '$(PGPORT=5433 sql 'SELECT catalog_xmin FROM pg_replication_slots')' FROM $2"
	setup 'SELECT pg_current_xact_id()'
	wait_for 'SELECT count(*) = 0 FROM pg_replication_slots WHERE xmin = catalog_xmin'
	ok "$1: on the primary, the remedy does no harm" sql "$(blockers remedy decoded)"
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
forget_held
judge_slot_on_standby "a logical slot behind the standby's own" pg_replication_slots catalog_xmin 'slot kept t t'
pg_ctl stop -s -D "$work/standby"
wait_for 'SELECT NOT active FROM pg_replication_slots'
judge_blocker 'the slot of a standby that is gone' t 'slot kept t f'

done_testing
