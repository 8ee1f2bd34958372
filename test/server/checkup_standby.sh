#!/usr/bin/env bash
# bench_vacuum_checkup on a standby, and on the primary that a standby or a slot holds back.

# shellcheck source=test/server/lib/checkup.sh
. test/server/lib/checkup.sh

# With this freeze age, holding back 5,000 transactions is worth a warning.
create_cluster 'wal_level = logical' 'hot_standby_feedback = on' 'wal_receiver_status_interval = 1' \
	'autovacuum_freeze_max_age = 100000'
create_table large 100000
setup 'CREATE TABLE t (id int PRIMARY KEY) WITH (user_catalog_table)' 'CREATE PUBLICATION nothing'

# frees NAME SUBJECT [PORT OF THE REMEDY] [PORT TO ASK]: SUBJECT holds back the rows of t.
frees() {
	kill_rows t
	use_xids 5000
	setup 'INSERT INTO large VALUES (0)'
	is "$1: VACUUM keeps the rows" "$(kept_by_vacuum t)" 100
	[[ -z ${4:-} ]] || wait_for_replay
	PGPORT=${4:-5432} mends "$1" blocked "$2" warning "${3:-5432}"
	wait_for "SELECT count(*) = 0 FROM bench_vacuum_blockers('t')"
	is "$1: and then it does not" "$(kept_by_vacuum t)" 0
}

setup "SELECT pg_create_logical_replication_slot('followed', 'pgoutput')"
pg_recvlogical -d postgres --slot followed --start --no-loop -F 0 -s 0 -f /dev/null \
	-o proto_version=1 -o publication_names=nothing 2>/dev/null &
reader=$!
wait_for "SELECT state <> 'startup' FROM pg_stat_replication"
kill -STOP $reader
frees 'a slot whose reader is stuck' 'slot followed'
kill -CONT $reader
wait $reader

create_standby -c cluster_name=replica
wait_for "SELECT state = 'streaming' FROM pg_stat_replication"
sender=$(walsender) || exit
PGPORT=5433 silent "a standby does not miss the primary's counters" sql 'SELECT * FROM bench_vacuum_checkup()'

hold_on_standby pg_stat_replication backend_xmin
frees "a standby's query" "standby 'replica'" 5433
PGPORT=5433 forget_held
hold_on_standby pg_stat_replication backend_xmin
frees 'the same, asked there' 'session %' 5433 5433
PGPORT=5433 forget_held
is 'the standby is still connected' "$(walsender)" "$sender"

setup "SELECT pg_create_physical_replication_slot('kept')"
pg_ctl stop -s -D "$work/standby"
start_server standby -p 5433 -c primary_slot_name=kept -c "primary_conninfo='host=$work user=postgres dbname=postgres'"
hold_on_standby pg_replication_slots xmin
sender=$(walsender) || exit
frees 'a query behind a slot' 'slot kept' 5433
PGPORT=5433 forget_held

if [[ $version -ge 16 ]]; then
	create_slot_on_standby lagging
	wait_for 'SELECT catalog_xmin IS NOT NULL FROM pg_replication_slots'
	frees "a standby's logical slot" 'slot kept' 5433
fi
if [[ $version -ge 17 ]]; then
	create_synced_slot copied
	use_xids 5000
	setup 'INSERT INTO large VALUES (0)'
	wait_for_replay
	remedy=$(PGPORT=5433 found remedy blocked 'slot copied')
	like "a synced slot's remedy belongs on the primary" "$remedy" '^/\* on the primary'
	ok 'where it runs' sql "$remedy"
	frees 'the copy that is left' 'slot kept' 5433
fi
is 'with a slot too, the standby is still connected' "$(walsender)" "$sender"

pg_ctl stop -s -D "$work/standby"
wait_for 'SELECT NOT active AND xmin IS NOT NULL FROM pg_replication_slots'
frees 'the slot of a standby that is gone' 'slot kept'

rm -r "$work/standby"
setup 'ALTER SYSTEM SET autovacuum_freeze_max_age = 200000000' 'VACUUM FREEZE t' 'ALTER TABLE t SET (autovacuum_freeze_max_age = 100000)'
pg_ctl restart -s -D "$work/primary" -l "$work/primary.log"
use_xids 150000
create_standby
wait_for_replay
like 'a standby sends an old table to the primary' "$(PGPORT=5433 found remedy wraparound)" '^/\* on the primary'
PGPORT=5433 mends 'an old table' wraparound public.t warning 5432

done_testing
