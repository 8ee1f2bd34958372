#!/usr/bin/env bash
# A VACUUM with heap workers leaves a table as a stock server's serial VACUUM does.  So does the
# next one after a worker has failed or crashed, and so does a standby.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

# VACUUM freezes a page early if its WAL record will have a full image.  No process knows that
# before it has written its first record, so with full images each worker could freeze one page less.
create_cluster 'max_prepared_transactions = 3' 'min_parallel_table_scan_size = 0' 'restart_after_crash = on' \
	'wal_keep_size = 256MB' 'statement_timeout = 120s' 'full_page_writes = off'
patched=$(dirname "$(pg_config --bindir)")
add_index_readers
setup 'CREATE EXTENSION pg_visibility' 'CREATE EXTENSION pg_freespacemap'

# rows_on FIRST_PAGE [LAST_PAGE]: a condition.
rows_on() { echo "ctid >= '($1,0)' AND ctid < '($((${2:-$1} + 1)),0)'"; }

# The first chunk, of 256 pages, always goes to a worker.  So only a worker sees the oldest
# transaction ID and multixact.  The later ones are all over the table.
rows=$(if is_long; then echo 1500000; else echo 480000; fi)
setup "CREATE TABLE t WITH (fillfactor = 80) AS SELECT generate_series(1, $rows) id, 0 AS v" \
	'CREATE INDEX ON t (id)' 'VACUUM (FREEZE, PARALLEL 0) t' 'ALTER TABLE t SET (fillfactor = 100)' \
	'UPDATE t SET v = 1 WHERE id = 1000'
lock_as() { setup "BEGIN; SELECT FROM t WHERE $2 FOR KEY SHARE; PREPARE TRANSACTION '$1'"; }

# An old multixact outlives VACUUM only on a pinned page, and page 40 will be one.
on_pinned_page="$(rows_on 40) AND hashint4(id) % 3 <> 0 AND id % 10 = 0"
lock_as first "id = 3000 OR $on_pinned_page"
setup "SELECT FROM t WHERE $on_pinned_page FOR KEY SHARE"

# Dead rows at random; a frozen stretch; an empty tail; and updates.
setup "DELETE FROM t WHERE hashint4(id) % 3 = 0 AND id > 4000 AND NOT ($(rows_on 700 900)) OR id > $rows - $rows / 12" \
	"UPDATE t SET v = 2 WHERE id % 1009 = 0 AND id > 60000 AND NOT ($(rows_on 700 900))"

# Freezing must replace the multixact of row 3000, as its first locker ends and two go on.
locked="id = 3000 OR id % 50001 = 0 AND NOT ($(rows_on 700 900))"
lock_as second "$locked"
lock_as third "$locked"
setup "COMMIT PREPARED 'first'" "DELETE FROM t WHERE $(rows_on 1300 1310)"

# A query prunes only pages that are fuller than the fillfactor asks.
setup 'ALTER TABLE t SET (fillfactor = 10)' "SELECT count(*) FROM t WHERE $(rows_on 1000 1200)" 'ALTER TABLE t SET (fillfactor = 100)'
pg_ctl stop -s -D "$work/primary"
mv "$work/primary" "$work/original"

# begin_with INSTALLATION [SCENARIO]: a copy of the whole cluster, so that all have the same
# transaction IDs.  The lockers stay only where the test is about them.
begin_with() {
	[[ ! -e $work/primary ]] || "$cluster_ctl" stop "$work/primary" immediate
	rm -rf "$work"/primary{,.log} && cp -a "$work/original" "$work/primary"
	PATH=$1/bin:$PATH start_server primary
	[[ ${2:-} == aggressive_lockers ]] || setup "COMMIT PREPARED 'second'" "COMMIT PREPARED 'third'"
}

catalog="SELECT relpages, reltuples, relallvisible, relallfrozen, relfrozenxid, relminmxid FROM pg_class WHERE relname = 't'"
state() {
	sql "$catalog" "SELECT sum(hashtext(m::text)) FROM pg_visibility('t') m" \
		"SELECT count(*), sum(hashtidextended(tid, 0)) FROM index_tids('t_id_idx') tid" \
		"SELECT pg_check_frozen('t') UNION ALL SELECT pg_check_visible('t')"
	amcheck t
}

# A cursor pins a page of the first chunk, and its snapshot keeps the rows that are deleted next.
be_busy() {
	hold "BEGIN ISOLATION LEVEL REPEATABLE READ; DECLARE pin CURSOR FOR SELECT FROM t WHERE $(rows_on 40); FETCH pin"
	setup 'DELETE FROM t WHERE id % 97 = 0'
}

# outcome SCENARIO SETTINGS PARALLEL: VACUUM's counts, and what it leaves.
outcome() {
	local how=VERBOSE

	[[ $1 != *busy* ]] || be_busy
	[[ $1 != *aggressive* ]] || how+=', FREEZE'
	[[ $1 != *no_index* ]] || setup 'DROP INDEX t_id_idx'

	# Truncation would wait for their locks.
	[[ $1 != *busy && $1 != *lockers ]] || how+=', TRUNCATE off'
	sql "$2" "VACUUM ($how, PARALLEL $3) t" 2>"$work/report" &
	if [[ $1 == aggressive_busy ]]; then
		wait_for_pin
		echo 'CLOSE pin;' >&"$held"
	fi
	wait $!
	grep -E '^(pages|tuples|new rel|frozen|visibility map|index scan )' "$work/report"
	sql "SELECT exact FROM digests WHERE relname = 't'" "SELECT sum(hashtext(f::text)) FROM pg_freespace('t') f"
	[[ $1 != *no_index* ]] || setup 'CREATE INDEX ON t (id)'
	[[ $1 != *busy* ]] || release
	state
}

# compare SCENARIO EXPECTED_REGEX 'STORE MEMORY WORKERS PASSES_REGEX'...
compare() {
	local expected variant store memory workers passes

	begin_with "$STOCK_SERVER" "$1"
	expected=$(outcome "$1" 'RESET ALL' 0)
	like "$1: the stock server meets what the test is about" "$expected" "$2"
	for variant in "${@:3}"; do
		read -r store memory workers passes <<<"$variant"
		begin_with "$patched" "$1"
		is "$1, $store at $memory, $workers workers" "$(outcome "$1" "SET dead_tid_store = $store;
			SET maintenance_work_mem = '$memory'; SET max_parallel_maintenance_workers = $workers" "$workers")" "$expected"
		like 'and that was with workers' "$(<"$work/report")" \
			"launched [1-9] parallel vacuum workers? for heap scanning.*index scans: ($passes)[^0-9]"
	done
}

variants=("art 64kB 1 $SEVERAL" 'checked 64MB 3 1')
if is_long; then
	variants+=("art 128kB 2 $SEVERAL" "art 256kB 4 1|$SEVERAL" 'art 1MB 7 1' 'art 64MB 1 1' "checked 1MB 2 1|$SEVERAL")
fi
compare plain 'pages: [1-9][0-9]+ removed.*new relfrozenxid.*new relminmxid' "${variants[@]}"
compare aggressive_lockers 'new relfrozenxid.*new relminmxid.*frozen: [1-9]' "${variants[@]}"
compare busy 'tuples missed: [1-9]' "${variants[@]}"
compare aggressive_busy '[1-9][0-9]+ are dead but not yet.*frozen: [1-9]' "${variants[@]}"
compare no_index 'index scan not needed' 'art 64kB 1 0'

# Whatever an earlier VACUUM has done, this one leaves the same.
finish='VACUUM (FREEZE, DISABLE_PAGE_SKIPPING) t'
begin_with "$STOCK_SERVER"
untouched=$(sql "$catalog")
setup "$finish"
finished=$(state)

# interrupt PHASE HOW ERROR_REGEX.  The worker waits for us in the middle of that phase.
build_faulty_server
interrupt() {
	local worker="FROM pg_stat_activity WHERE backend_type = 'parallel worker' AND wait_event = 'Extension'"

	begin_with "$faulty"
	sql "SET test.fault = stall_$1" 'VACUUM (FREEZE, PARALLEL 1) t' 2>"$work/report" &
	wait_for "SELECT count(*) = 1 $worker"
	if [[ $2 == crash ]]; then kill -KILL "$(sql "SELECT pid $worker")"; else setup "SELECT pg_$2_backend(pid) $worker"; fi
	wait $!
	like "$2 while $1: VACUUM fails" "$(<"$work/report")" "$3"
	[[ $2 != crash ]] || until grep -q 'redo done' "$work/primary.log" && pg_isready -q; do sleep 0.05; done

	is "$2 while $1: pg_class is as it was, and nothing is damaged" "$(sql "$catalog" \
		"SELECT pg_check_frozen('t') UNION ALL SELECT pg_check_visible('t')")$(amcheck t)" "$untouched"
	setup "$finish"
	is "$2 while $1: the next VACUUM does it all" "$(state)" "$finished"
}

for phase in scanning vacuuming; do
	interrupt $phase cancel "canceling statement.*while $phase block [0-9]+ .*parallel worker"
	interrupt $phase terminate "terminating .* due to administrator command.*while $phase block"
	interrupt $phase crash 'connection to server was lost'
done

# A stock standby, which also checks each page that it replays against the primary's.
begin_with "$patched"
cp -a "$work/original" "$work/standby" && touch "$work/standby/standby.signal"
echo "primary_conninfo = 'host=$work port=5432'" >>"$work/standby/postgresql.conf"
PATH=$STOCK_SERVER/bin:$PATH start_server standby -p 5433
setup 'SET wal_consistency_checking = heap2' 'SET maintenance_work_mem = 64' "$finish"
wait_for "SELECT replay_lsn >= '$(sql 'SELECT pg_switch_wal()')' FROM pg_stat_replication"
PGPORT=5433 setup 'SELECT pg_promote()'
is 'a standby has the same' "$(PGPORT=5433 state)" "$finished"

done_testing
