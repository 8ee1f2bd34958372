#!/usr/bin/env bash
# pgbench updates and deletes under eager autovacuum, with cancels and a crash on the way.
# Manual VACUUMs have heap workers, and bitmap scans run beside them.
# One database has "art" and one "checked".  The long form takes ten minutes.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

seconds=20
if is_long; then seconds=600; fi
stores=(art checked)

create_cluster 'autovacuum = on' 'autovacuum_naptime = 1' 'autovacuum_vacuum_threshold = 50' \
	'autovacuum_vacuum_scale_factor = 0' 'autovacuum_vacuum_cost_delay = 0.1' 'autovacuum_work_mem = 64kB' \
	'log_autovacuum_min_duration = 0' 'min_parallel_index_scan_size = 0' 'restart_after_crash = on' \
	'min_parallel_table_scan_size = 0' 'max_worker_processes = 16' 'max_parallel_workers = 16'

# Only a VACUUM's first pass looks at GIN's pending list, in a stock 18.6 too.  With such a
# list, a row that is added and dies between two passes would keep its entry.
for store in "${stores[@]}"; do
	PGDATABASE=postgres setup "CREATE DATABASE $store" "ALTER DATABASE $store SET dead_tid_store = $store" \
		"ALTER DATABASE $store SET tid_bitmap = $store"
	PGDATABASE=$store
	add_index_readers
	setup 'CREATE TABLE t (id int PRIMARY KEY, few int, token int) WITH (vacuum_index_cleanup = on)' \
		'INSERT INTO t SELECT id, id % 20, hashint4(id) FROM generate_series(1, 50000) id' \
		'CREATE INDEX ON t (few)' 'CREATE INDEX ON t (token)' 'CREATE INDEX ON t USING hash (token)' \
		'CREATE INDEX ON t USING gin ((ARRAY[few])) WITH (fastupdate = off)'
done

# Each transaction leaves as many rows as it found.
cat >"$work/update" <<'SQL'
\set id random(1, 50000)
UPDATE t SET few = (few + 1) % 20, token = hashint4(token # id) WHERE id = :id;
SQL
cat >"$work/delete" <<'SQL'
\set id random(1, 49900)
WITH gone AS (DELETE FROM t WHERE id BETWEEN :id AND :id + 99 RETURNING *) INSERT INTO t SELECT * FROM gone;
SQL

# Any snapshot has each row once, so a wrong count is a division by zero.
cat >"$work/scan" <<'SQL'
\set split random(0, 19)
\set workers random(0, 1)
BEGIN;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_indexscan = off;
SET LOCAL enable_indexonlyscan = off;
SET LOCAL work_mem = 64;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL max_parallel_workers_per_gather = :workers;
SELECT 1 / (count(*) = 50000)::int FROM t WHERE few <> :split AND id > 0 OR ARRAY[few] @> ARRAY[:split];
END;
SQL

# Some of these parallel VACUUMs end by the timeout, and some autovacuums are cancelled.
disturb() {
	local store
	for store in "${stores[@]}"; do
		PGDATABASE=$store sql "SELECT pg_cancel_backend(pid) FROM pg_stat_progress_vacuum WHERE random() < 0.2" \
			"SET statement_timeout = $((10 + RANDOM % 100 * (RANDOM % 2 * 29 + 1)))" 'VACUUM (VERBOSE, PARALLEL 2) t'
	done &>>"$work/disturbed"
	sleep 0.5
}

# load SECONDS: each pgbench ends early if the server crashes.
load() {
	local store end=$((SECONDS + $1))

	for store in "${stores[@]}"; do
		pgbench -n -c 2 -T $(($1 + 5)) --max-tries=100 -f "$work/update@90" -f "$work/delete@10" -f "$work/scan@1" \
			"$store" &>>"$work/$store.out" &
	done
	while ((SECONDS < end)); do disturb; done
}

load $((seconds / 2))
PGDATABASE=art sql 'SET vacuum_cost_delay = 100' 'SET vacuum_cost_limit = 1' \
	'VACUUM (DISABLE_PAGE_SKIPPING, PARALLEL 0) t' &>/dev/null &
victim="FROM pg_stat_activity JOIN pg_stat_progress_vacuum USING (pid) WHERE query LIKE 'VACUUM (DISABLE%'"
wait_for "SELECT count(*) = 1 $victim"
kill -KILL "$(sql "SELECT pid $victim")"
wait
until pg_isready -q; do sleep 0.2; done
load $((seconds / 2))
wait

is 'the one crash was ours' "$(grep -c 'terminated by signal' "$work/primary.log")" 1
ok 'and was recovered from' grep -q 'redo done' "$work/primary.log"
ok 'VACUUMs had heap workers' grep -q 'launched [12] parallel vacuum workers\? for heap vacuuming' "$work/disturbed"
ok 'VACUUMs were cancelled' grep -q 'canceling statement' "$work/disturbed"

# A worker that starts after its leader was cancelled finds no segment to map.
silent 'nothing else went wrong' sed -nE '/canceling (statement|autovacuum task)|deadlock detected|could not map dynamic shared/d
	/TRAP|PANIC|ERROR|WARNING/p' "$work/primary.log"

for store in "${stores[@]}"; do
	PGDATABASE=$store
	passes=$(grep -c "\"$store.public.t\": index scans: [1-9]" "$work/primary.log")
	echo "# $store: $passes logged VACUUMs scanned the indexes;" \
		"transactions before and after the crash: $(sed -n 's/^number of transactions actually processed: //p' "$work/$store.out" | xargs)" >&2
	ok "$store: VACUUMs scanned the indexes" test "$passes" -gt 1
	silent "$store: amcheck" amcheck t
	setup 'ALTER TABLE t SET (autovacuum_enabled = off)'
	PGDATABASE=$store wait_for 'SELECT count(*) = 0 FROM pg_stat_progress_vacuum'
	setup 'VACUUM (FREEZE) t'
	is "$store: each index has the TID of every row, and no other" \
		"$(sql "SELECT count(*) FROM pg_index, LATERAL (SELECT array_agg(DISTINCT tid) tids FROM index_tids(indexrelid) tid) s
			WHERE indrelid = 't'::regclass AND tids = (SELECT array_agg(ctid ORDER BY ctid) FROM t)" 'SELECT count(*) FROM t' | xargs)" '5 50000'
done

done_testing
