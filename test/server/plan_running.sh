#!/usr/bin/env bash
# The row of a VACUUM that is running, and how bench_vacuum_costs divides the plan's rows.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'max_parallel_maintenance_workers = 0' 'bgwriter_lru_maxpages = 0' 'checkpoint_timeout = 1d' \
	'autovacuum_naptime = 1' 'autovacuum_vacuum_cost_delay = -1'
progress='FROM pg_stat_progress_vacuum'

running() { RUN=running planned "$@"; }

# The parts add up.  All pages are cached, or each call would leave a few more there.

setup 'CREATE TABLE t (id int, hashed int) WITH (autovacuum_vacuum_cost_delay = 2)' \
	'CREATE INDEX by_id ON t (id)' 'CREATE INDEX by_hash ON t (hashed)' 'CREATE INDEX by_range ON t USING brin (id)' \
	'INSERT INTO t SELECT id, hashint4(id) FROM generate_series(1, 40000) id' \
	'VACUUM t' 'DELETE FROM t WHERE hashed % 3 = 0' CHECKPOINT
wait_for_statistic t 'n_dead_tup > 0'
is 'a row for each phase and index' "$(sql "SELECT phase, index, wal_bytes > 0 FROM bench_vacuum_costs('t') WHERE run = 'manual'" | xargs)" \
	'scan_heap t vacuum_index by_id t vacuum_index by_hash t vacuum_index by_range f vacuum_heap t'
for arguments in "'t'" "'t', '1MB', scale => 5000" "'t', sample_pages => 0" "'t', dead_fraction => 0.9"; do
	is "the rows of $arguments add up to the plan's" "$(sql 'SET vacuum_cost_delay = 3' 'SET max_parallel_maintenance_workers = 2' \
		'SET min_parallel_index_scan_size = 0' "SELECT count(*) FROM bench_vacuum_plan($arguments) NATURAL JOIN (
			SELECT run, sum(pages_read) AS pages_read, sum(pages_dirtied) AS pages_dirtied, sum(min_seconds::numeric)::float8 AS min_seconds
			FROM bench_vacuum_costs($arguments) GROUP BY run) parts WHERE min_seconds > 0")" 2
done
is 'an unlogged table writes no WAL' "$(sql 'CREATE UNLOGGED TABLE unlogged AS TABLE t' \
	"SELECT sum(wal_bytes), sum(pages_read) > 0 FROM bench_vacuum_costs('unlogged')" 'DROP TABLE unlogged')" '0 t'
hold 'BEGIN; LOCK t'
like 'a skipped table has no figures' "$(sql "SELECT num_nonnulls(phase, index, pages_read, pages_dirtied, wal_bytes, min_seconds), note
	FROM bench_vacuum_costs('t') WHERE run = 'manual'")" '^0 .*lock'
release

# A manual VACUUM, stopped in each phase.

# start_vacuum COMMAND: it sleeps for 20 ms at every page.
start_vacuum() {
	sql 'SET vacuum_cost_delay = 5' 'SET vacuum_cost_limit = 1' 'SET vacuum_cost_page_hit = 4' "$1" >/dev/null 2>"$work/report" &
	vacuum=$!
	wait_for "SELECT count(*) = 1 $progress"
	pid=$(sql "SELECT pid $progress")
}

# Stopped anywhere but in its sleep, it may hold a lock that the question needs.
is_asleep_where() {
	[[ $(timeout 2 psql -XAt -c "SELECT wait_event $progress JOIN pg_stat_activity USING (pid) WHERE $1") == VacuumDelay ]]
}

# stop_where CONDITION: lets the VACUUM go on, in steps far shorter than a phase, until it is there.
stop_where() {
	until kill -STOP "$pid" && is_asleep_where "$1"; do
		kill -CONT "$pid" || { echo "Bail out! The VACUUM ended before $1" && exit 1; }
		sleep 0.02
	done
}

# parts_left: the pages to read in the scan, the two B-trees and the heap.
parts_left() {
	sql "SELECT pages_read FROM bench_vacuum_costs('t') WHERE run = 'running' AND index IS DISTINCT FROM 'by_range'::regclass" | xargs
}

RUN=running silent 'no VACUUM, no row' planned run t
items=$(planned dead_items t)
read -r heap by_id by_hash < <(sql "SELECT pg_relation_size(oid) / 8192 FROM pg_class WHERE relname IN ('t', 'by_id', 'by_hash') ORDER BY oid" | xargs)
dead_pages=$(sql "SELECT dead_pages FROM bench_vacuum_advice('t') WHERE is_current")

# The pin holds it at its first page, however slow this test is.
hold 'BEGIN; DECLARE pinning CURSOR FOR SELECT FROM t; FETCH pinning'
start_vacuum 'VACUUM (FREEZE, VERBOSE, TRUNCATE false) t'
wait_for_pin
like 'it says what it waits for' "$(running note t)" "process $pid; it is waiting for another session's pin"
like 'its own cost delay is unknown' "$(running 'min_seconds IS NULL, note' t)" '^t .*min_seconds is unknown'
setup 'DELETE FROM t WHERE hashed % 3 = 1 AND id + 0 > 1000'
kill -STOP "$pid"
release
is 'rows that died after it began do not count' "$(running 'dead_items, index_passes' t)" "$items 1"
is 'but they do for the next one' "$(planned "dead_items > $items" t)" t
is 'what-ifs leave that row alone' "$(running dead_items t "'1GB', scale => 10")" "$items"

stop_where "phase = 'scanning heap' AND heap_blks_scanned > 0"
is 'scanning' "$(parts_left)" "$((heap - 1 - $(sql "SELECT heap_blks_scanned $progress"))) $by_id $by_hash $dead_pages"
stop_where "phase = 'vacuuming indexes'"
until read -r scan first second rest < <(parts_left) && ((first == 0)); do
	kill -CONT "$pid"
	sleep 0.3
	stop_where "phase = 'vacuuming indexes'"
done
is 'in its pass, past the first index' "$scan $((second > 0 && second <= by_hash)) $rest" "0 1 $dead_pages"
stop_where "phase = 'vacuuming heap' AND heap_blks_vacuumed > 0"
is 'in its last phase' "$(parts_left)" "0 0 0 $((dead_pages - 1 - $(sql "SELECT heap_blks_vacuumed $progress")))"
setup "ALTER ROLE postgres SET vacuum_cost_delay = 1"
is "with its role's delay, that takes time" "$(running 'min_seconds > 0, index_passes' t)" 't 0'
setup 'ALTER ROLE postgres RESET vacuum_cost_delay'
kill -CONT "$pid"
wait $vacuum
is 'VACUUM agrees on the items' "$(read_report | cut -d' ' -f1)" "$items"

# VACUUM gives up truncating after five seconds, so it is run until it succeeds.  If the plan has
# a page pinned, its dead items stay.  For so few, later runs would bypass the indexes for ever.

if ((version >= 15)); then
	setup 'DELETE FROM t'
	hold 'BEGIN; LOCK t IN ACCESS SHARE MODE'
	while [[ $(sql 'VACUUM (INDEX_CLEANUP ON) t' "SELECT pg_relation_size('t') > 0") == t ]]; do :; done &
	vacuum=$!
	ok 'it says that it waits to truncate' wait_for "SELECT count(*) = 1 FROM bench_vacuum_plan('t')
		WHERE run = 'running' AND note LIKE '%waiting for the lock that it needs to truncate%'"
	release
	wait $vacuum
fi

# Three autovacuum workers, each of which would take minutes.

setup 'DROP TABLE t' 'VACUUM ANALYZE'
for name in a b c; do
	setup "CREATE TABLE $name WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 300000) id" "DELETE FROM $name WHERE id % 2 = 0"
done
setup 'ALTER DATABASE postgres SET vacuum_cost_delay = 100' 'ALTER DATABASE postgres SET vacuum_cost_limit = 3' \
	'ALTER DATABASE postgres SET vacuum_cost_page_dirty = 0' 'ALTER DATABASE postgres SET vacuum_cost_page_miss = 1' \
	'ALTER TABLE a RESET (autovacuum_enabled)' 'ALTER TABLE b RESET (autovacuum_enabled)' 'ALTER TABLE c RESET (autovacuum_enabled)' \
	'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
wait_for "SELECT count(*) = 3 $progress WHERE relid IN ('a'::regclass, 'b'::regclass, 'c'::regclass) AND heap_blks_total > 0"

# A page costs two points, with its free space, and a point is a sleep of 0.1 s.
like 'they share the limit' "$(running 'round((min_seconds / pages_read)::numeric, 1), note' a)" '^0.2 .*3 workers share'

done_testing
