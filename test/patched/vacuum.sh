#!/usr/bin/env bash
# The setting, and all that VACUUM does around its store.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh
# shellcheck source=test/server/lib/damage.sh
. test/server/lib/damage.sh

create_cluster 'min_parallel_index_scan_size = 0' 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0' \
	'autovacuum_vacuum_cost_delay = 0' 'max_prepared_transactions = 1' 'track_cost_delay_timing = on' \
	'wal_keep_size = 1GB'
patched=$(dirname "$(pg_config --bindir)")

setup 'CREATE ROLE plain LOGIN' 'CREATE DATABASE original'
is 'the setting' "$(sql "SELECT setting, enumvals FROM pg_settings WHERE name = 'dead_tid_store'")" \
	'art {core,art,checked}'
is 'anyone may set it' "$(PGUSER=plain sql 'SET dead_tid_store = checked' 'SHOW dead_tid_store')" checked

# 4,500 pages with a stretch of dead rows, which ours holds in 64 kB and core's does not.
PGDATABASE=original
add_index_readers
setup 'CREATE TABLE t WITH (fillfactor = 10, autovacuum_enabled = off) AS SELECT generate_series(1, 100000) id' \
	'CREATE INDEX ON t (id)' 'CREATE INDEX ON t ((-id))' 'VACUUM t' 'DELETE FROM t WHERE id > 1000'
declare -A passes_at_64kb=([core]=$SEVERAL [art]=1 [checked]=$SEVERAL)

# report_of STORE OPTIONS [SETTING]...
report_of() {
	local settings=("${@:3}")
	sql "SET dead_tid_store = $1" "${settings[@]/#/SET }" "VACUUM (VERBOSE, $2) t" 2>&1
}

for store in core art checked; do
	copy_database original
	like "$store: maintenance_work_mem" "$(passes_in "$(report_of $store 'PARALLEL 0' 'maintenance_work_mem = 64')")" \
		"^(${passes_at_64kb[$store]})$"
	setup 'DELETE FROM t WHERE id = 1' 'INSERT INTO t SELECT generate_series(1001, 3000)'
	like "$store: the bypass" "$(report_of $store 'PARALLEL 0')" 'index scan bypassed: 1 pages .* have 1 dead item'

	copy_database original
	: >"$work/primary.log"
	setup "ALTER DATABASE copy SET dead_tid_store = $store" 'ALTER DATABASE copy SET maintenance_work_mem = 64' \
		'ALTER TABLE t SET (autovacuum_enabled = on, autovacuum_vacuum_scale_factor = 0)' 'DELETE FROM t' \
		'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
	logged="substring(pg_read_file('$work/primary.log') FROM 'copy.public.t\": index scans: (\d+)')"
	wait_for "SELECT $logged IS NOT NULL"
	like "$store: autovacuum follows the setting" "$(sql "SELECT $logged")" "^(${passes_at_64kb[$store]})$"
	setup 'ALTER SYSTEM RESET autovacuum' 'SELECT pg_reload_conf()'
done

# An index-only scan keeps its pin, so VACUUM waits there with its store full.
pin_a_leaf() {
	hold 'BEGIN; SET enable_seqscan = off; SET enable_bitmapscan = off;
		DECLARE pin CURSOR FOR SELECT id FROM t ORDER BY id; FETCH pin'
}

for store in art checked; do
	for workers in 0 1; do
		name="$store, $workers workers"
		copy_database original
		pin_a_leaf
		report_of $store "PARALLEL $workers" 'vacuum_cost_delay = 0.01' >"$work/report" &
		wait_for_pin
		is "$name: the progress view, and the cost delay" "$(sql "SELECT phase, num_dead_item_ids,
			dead_tuple_bytes BETWEEN 1 AND max_dead_tuple_bytes, delay_time > 0 FROM pg_stat_progress_vacuum")" \
			'vacuuming indexes 99000 t t'
		setup 'SELECT pg_cancel_backend(pid) FROM pg_stat_progress_vacuum'
		wait $!
		like "$name: a cancel" "$(<"$work/report")" 'ERROR:  canceling statement due to user request'
		release
		like "$name: the next VACUUM does it all" "$(report_of $store "PARALLEL $workers")$(amcheck t)" \
			'had 99000 dead item identifiers removed.*elapsed: [0-9.]+ s$'
	done

	# The session goes on, so nothing but our own clean-up unmaps its segments.  Its first
	# parallel operation maps one that stays.
	copy_database original
	pin_a_leaf
	mapped="SELECT regexp_count(pg_read_file('/proc/self/maps'), '/PostgreSQL\.\d')"
	output=$(psql -X -q -At -c "SET dead_tid_store = $store" -c 'ANALYZE t' \
		-c 'SET debug_parallel_query = on; SELECT FROM t LIMIT 0; RESET debug_parallel_query' \
		-c "$mapped" -c 'SET statement_timeout = 2000' \
		-c 'VACUUM (PARALLEL 1) t' -c 'RESET statement_timeout' -c "$mapped" 2>"$work/report" | xargs)
	like "$store: a timeout" "$(<"$work/report")" 'ERROR:  canceling statement due to statement timeout'
	is "$store: it leaves no shared memory mapped" "$output" "${output% *} ${output% *}"
	release
done

# wal_of STORE: the records that a VACUUM writes for the table and its indexes.
wal_of() {
	local start end
	copy_database original
	start=$(sql 'SELECT pg_current_wal_insert_lsn()')
	report_of "$1" 'PARALLEL 0' >/dev/null
	end=$(sql 'SELECT pg_switch_wal()')
	pg_waldump -p "$work/primary" -s "$start" -e "$end" -r Heap2 -r Btree |
		sed -nE '/ rel [0-9]+\/[0-9]+\/[0-9]{5}/ { s/, tx: .* desc://; s| rel [0-9]+/[0-9]+||g; s/safexid: [0-9:]+//; p }'
}
wal_of core >"$work/core.wal"
ok "a VACUUM writes WAL" grep -q 'Btree.* VACUUM ndeleted: 366' "$work/core.wal"
ok 'with art, it is the same' cmp "$work/core.wal" <(wal_of art)

digests=$(sql 'TABLE digests')
pg_ctl stop -s -m immediate -D "$work/primary"
PATH=$STOCK_SERVER/bin:$PATH start_server primary
is 'a stock server replays it after a crash' "$(sql 'TABLE digests')$(amcheck t)" "$digests"
restart_with "$patched"
setup 'ALTER SYSTEM SET dead_tid_store = art'
fails 'but it must not find the setting' 1 'unrecognized configuration parameter "dead_tid_store"' \
	"$STOCK_SERVER/bin/postgres" -D "$work/primary" -C port
setup 'ALTER SYSTEM RESET dead_tid_store'

# A posting list that claims 4,095 TIDs would overrun the batch.
setup 'CREATE TABLE lists AS SELECT 1 AS id FROM generate_series(1, 300)' 'CREATE INDEX broken ON lists (id)' \
	'DELETE FROM lists'
file=$(sql "SELECT pg_relation_filepath('broken')")
pg_ctl stop -s -D "$work/primary"
damage "$file" 1 'put(tuple(1) + 4, "S", 0x2FFF)'
start_server primary -c ignore_checksum_failure=on -c autovacuum_freeze_max_age=100000 -c vacuum_failsafe_age=0
fails 'a damaged leaf' 1 'index "broken" has an impossible number of TIDs in block 1' sql 'VACUUM lists'

# The transaction keeps the table old, and the lock keeps the forced autovacuum from it.
copy_database original
setup 'BEGIN' 'CREATE TABLE burner ()' "PREPARE TRANSACTION 'old'"
hold 'BEGIN; LOCK t IN SHARE UPDATE EXCLUSIVE MODE'
setup 'SET synchronous_commit = off' \
	'DO $$ BEGIN FOR i IN 1..106000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$'
release
for store in art checked; do
	like "$store: the failsafe" "$(report_of $store 'PARALLEL 0')" 'as a failsafe after 0 index scans'
done

done_testing
