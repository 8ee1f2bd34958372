#!/usr/bin/env bash
# When VACUUM has heap workers, and that its limits, eager scanning and the failsafe hold with them.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

create_cluster 'max_parallel_maintenance_workers = 4' 'max_prepared_transactions = 1' \
	'autovacuum_freeze_max_age = 100000' 'track_cost_delay_timing = on' 'shared_buffers = 256MB'
setup 'CREATE ROLE plain LOGIN' 'CREATE DATABASE original'
is 'anyone may turn it off' "$(PGUSER=plain sql 'SHOW parallel_heap_vacuum' 'SET parallel_heap_vacuum = off' \
	'SHOW parallel_heap_vacuum' | xargs)" 'on off'

# 1,328 pages, of which all have dead rows.
PGDATABASE=original
add_index_readers
setup 'CREATE UNLOGGED TABLE t (id int) WITH (autovacuum_enabled = off)' 'INSERT INTO t SELECT generate_series(1, 300000)' \
	'CREATE INDEX ON t (id)' 'DELETE FROM t WHERE hashint4(id) % 3 = 0' 'SELECT count(*) FROM t WHERE id + 0 < 0'

# report_of OPTIONS [SETTING]...
report_of() {
	local settings=("${@:2}")
	sql "${settings[@]/#/SET }" "VACUUM (VERBOSE${1:+, $1}) t" 2>&1
}

# workers NAME EXPECTED OPTIONS [SETTING]...: those launched, and planned, in each heap phase.
workers() {
	local report

	copy_database original
	[[ -z ${FIRST:-} ]] || setup "$FIRST"
	report=$(report_of "${@:3}")
	is "$1" "$(sed -nE 's/.*launched ([0-9]+) .* for heap (scan|vacuum).*planned: ([0-9]+).*/\2 \1 of \3,/p
		s/.*(index scans: [0-9]+)/\1/p' <<<"$report" | xargs)" "$2 index scans: ${PASSES:-1}"
}

none() {
	copy_database original
	like "$1" "$(report_of "${@:2}" | grep -c 'for heap\|finished vacuuming')" '^1$'
}

forced='min_parallel_table_scan_size = 0'
none 'a small table has no workers' ''
none 'nor with PARALLEL, if it is under the setting' 'PARALLEL 2' 'min_parallel_table_scan_size = 1329'
workers 'from there on PARALLEL gets them' 'scan 2 of 2, vacuum 2 of 2,' 'PARALLEL 2' 'min_parallel_table_scan_size = 1328'
workers 'without it the scan needs 8 times the setting' 'scan 1 of 1,' '' 'min_parallel_table_scan_size = 166'
workers 'and the last phase 32 times; more pages get more' 'scan 2 of 2, vacuum 1 of 1,' '' 'min_parallel_table_scan_size = 41'
workers 'up to the limit' 'scan 4 of 4, vacuum 4 of 4,' 'PARALLEL 9'
workers 'with none free the leader does it all' 'scan 0 of 3, vacuum 0 of 3,' 'PARALLEL 3' 'max_parallel_workers = 0'
silent 'and does it right' amcheck t
workers 'or with too few' 'scan 1 of 3, vacuum 1 of 3,' 'PARALLEL 3' 'max_parallel_workers = 1'
is 'and leaves no dead item' "$(sql "SELECT relallvisible FROM pg_class WHERE relname = 't'")" 1328
FIRST='VACUUM (PARALLEL 0) t' PASSES=0 workers 'a frozen table counts only if it is read' \
	'scan 1 of 1,' 'PARALLEL 1, DISABLE_PAGE_SKIPPING'
like 'and not if it is skipped' "$(report_of 'PARALLEL 1' | grep -c 'for heap\|finished vacuuming')" '^1$'
PASSES=0 workers 'with no index cleanup' 'scan 1 of 1,' 'PARALLEL 1, INDEX_CLEANUP off'
none 'PARALLEL 0' 'PARALLEL 0' "$forced"
none 'no maintenance workers' 'PARALLEL 1' "$forced" 'max_parallel_maintenance_workers = 0'
none 'turned off' 'PARALLEL 1' "$forced" 'parallel_heap_vacuum = off'
none "core's store" 'PARALLEL 1' "$forced" 'dead_tid_store = core'
like 'a temporary table' "$(sql 'CREATE TEMP TABLE mine AS SELECT 1 AS id' "SET $forced" 'VACUUM VERBOSE mine' 2>&1 |
	grep -c 'for heap\|finished vacuuming')" '^1$'

# A worker creates the visibility map, whose size the leader has seen to be 0.
is 'the leader counts the map that a worker has made' "$(sql 'CREATE TABLE one AS SELECT 1 AS id' "SET $forced" 'VACUUM one' \
	"SELECT relallvisible FROM pg_class WHERE relname = 'one'")" 1
setup 'DELETE FROM t WHERE id = (SELECT min(id) FROM t)'
like 'the bypass' "$(report_of '' "$forced")" 'for heap scanning.*index scan bypassed: 1 pages'

# An index-only scan keeps its pin, so VACUUM waits there with its store full.
pin_a_leaf() {
	hold 'BEGIN; SET enable_seqscan = off; SET enable_bitmapscan = off;
		DECLARE pin CURSOR FOR SELECT id FROM t ORDER BY id; FETCH pin'
}

# The store is full at 24 kB, as the writers have the rest.  Then they add what they hold.
copy_database original
pin_a_leaf
report_of 'PARALLEL 4' 'maintenance_work_mem = 64' 'vacuum_cost_delay = 0.01' >"$work/report" &
wait_for_pin
is 'the memory holds, and the progress view has the sums' "$(sql "SELECT phase, dead_tuple_bytes BETWEEN 24 * 1024 AND 64 * 1024,
	heap_blks_scanned BETWEEN 1 AND heap_blks_total - 1, num_dead_item_ids BETWEEN 20000 AND 90000, delay_time > 0
	FROM pg_stat_progress_vacuum")" 'vacuuming indexes t t t t'
release
wait $!
like 'there is room for only one worker' "$(<"$work/report")" "heap scanning \(planned: 1\).*index scans: ($SEVERAL)"

copy_database original
report_of 'PARALLEL 1' 'vacuum_cost_delay = 100' 'vacuum_cost_limit = 1' >"$work/report" &
wait_for "SELECT count(*) = 2 FROM pg_stat_activity WHERE wait_event = 'VacuumDelay' AND query LIKE 'VACUUM (VERBOSE%'"
wait_for 'SELECT heap_blks_scanned > 0 AND num_dead_item_ids > 0 FROM pg_stat_progress_vacuum'
is 'a slow VACUUM shows progress within its first chunk' "$(sql 'SELECT heap_blks_scanned < 256 FROM pg_stat_progress_vacuum')" t
setup 'SELECT pg_cancel_backend(pid) FROM pg_stat_progress_vacuum'
wait $!
like 'both sleep, and a cancel ends both' "$(<"$work/report") $(sql "SELECT count(*) FROM pg_stat_activity
	WHERE backend_type = 'parallel worker'")" 'canceling statement due to user request.* 0$'

burn_xids() {
	setup 'SET synchronous_commit = off' "DO \$\$ BEGIN FOR i IN 1..$1 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END \$\$"
}

# 9,000 all-visible pages, of which the first has an old row.  It takes two regions to scan eagerly.
PGDATABASE=postgres setup 'CREATE DATABASE eager'
PGDATABASE=eager
setup 'CREATE UNLOGGED TABLE t (id int, filler text STORAGE PLAIN) WITH (fillfactor = 10, autovacuum_enabled = off)' \
	"INSERT INTO t VALUES (0, repeat('x', 900))"
burn_xids 1000
setup "INSERT INTO t SELECT id, repeat('x', 900) FROM generate_series(1, 8999) id" 'VACUUM t' 'DELETE FROM t WHERE id = 8999'

# eagerly MIN_AGE: the pages that were scanned eagerly, and the lines that say it has ended.
eagerly() {
	copy_database eager
	report_of 'PARALLEL 2, PROCESS_TOAST off' "$forced" "vacuum_freeze_min_age = $1" >"$work/report"
	like 'it has workers' "$(<"$work/report")" 'launched 2 parallel'
	eager=$(sed -n 's/.* \([0-9]*\) eagerly scanned$/\1/p' "$work/report")
	ended=$(grep -c 'disabling eager scanning after freezing 1799 eagerly scanned blocks of relation "copy.public.t"' "$work/report")
}
eagerly 0
ok "eager scanning freezes a fifth of the pages ($eager)" test "$eager" -ge 1799 -a "$eager" -le 1922 -a "$ended" = 1
like 'and relfrozenxid stays, as the others were skipped' "$(grep -c 'new relfrozenxid\|finished vacuuming' "$work/report")" '^1$'
eagerly 500
ok "it gives up on a region after 122 failures ($eager)" test "$eager" -ge 122 -a "$eager" -le 750 -a "$ended" = 0

# The prepared transaction keeps the table old, while VACUUM waits in its first pass.
copy_database original
setup 'BEGIN' 'CREATE TABLE burner ()' "PREPARE TRANSACTION 'old'"
pin_a_leaf
report_of 'PARALLEL 1' 'maintenance_work_mem = 64' 'vacuum_failsafe_age = 0' >"$work/report" &
wait_for_pin
burn_xids 106000
release
wait $!
like 'the failsafe ends the passes, and the workers finish the scan' "$(<"$work/report")" \
	'as a failsafe after 0 index scans.*launched 1 parallel vacuum worker for heap scanning.*1328 scanned.*bypassed by failsafe'
is 'it warns once' "$(grep -c WARNING "$work/report")" 1
like 'a VACUUM that begins in the failsafe has no workers' "$(report_of 'PARALLEL 1' "$forced" 'vacuum_failsafe_age = 0' |
	grep -c 'for heap\|as a failsafe')" '^1$'

done_testing
