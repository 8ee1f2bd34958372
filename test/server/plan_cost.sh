#!/usr/bin/env bash
# The pages and the sleep that bench_vacuum_plan expects, against what VACUUM was charged
# for, and the row of a VACUUM that is running.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'shared_buffers = 256MB' 'bgwriter_lru_maxpages = 0' 'max_parallel_maintenance_workers = 0' \
	'checkpoint_timeout = 1d' 'max_wal_size = 10GB'
kb=$(if ((version >= 17)); then echo 128; else echo 1024; fi)

setup 'CREATE DATABASE original'
PGDATABASE=original setup 'CREATE EXTENSION bench_radix_tree' \
	'CREATE TABLE t AS SELECT id, hashint4(id) AS hashed FROM generate_series(1, 1500000) id' \
	'CREATE INDEX ON t (id)' 'CREATE INDEX ON t (hashed)' 'VACUUM t'

# fresh_copy CONDITION: with those rows deleted, in shared buffers and dirty.
fresh_copy() {
	PGDATABASE=postgres setup 'DROP DATABASE IF EXISTS copy' 'CREATE DATABASE copy TEMPLATE original'
	export PGDATABASE=copy
	setup "DELETE FROM t WHERE $1"
}

empty_cache() {
	pg_ctl stop -s -D "$work/primary"
	start_server primary
}

# judge_cost NAME KB: with these settings, each point of cost is a millisecond.
judge_cost() {
	local dirtied points hits reads really_dirtied
	read -r dirtied points < <(PGOPTIONS='-c vacuum_cost_delay=100 -c vacuum_cost_limit=100' \
		planned 'pages_dirtied, round(min_seconds * 1000)' t "'$2'")
	vacuumed t "$2" >/dev/null
	read -r hits reads really_dirtied < <(grep 'buffer usage' "$work/report" | tr -cs '0-9' ' ')
	within "$1: the cost" 20 "$points" $((hits + 2 * reads + 20 * really_dirtied))
	((really_dirtied < 1000)) || within "$1: the pages dirtied" 20 "$dirtied" "$really_dirtied"
}

if ((version < 15)); then
	skip 'the cost' 'VACUUM VERBOSE counts buffers from 15 on'
else
	for rows in 'hashed % 3 = 0' 'id + 0 < 600000'; do
		for memory in 65536 "$kb"; do
			fresh_copy "$rows"
			empty_cache
			judge_cost "$rows, $memory kB, uncached" "$memory"
		done
	done
	fresh_copy 'hashed % 3 = 0'
	setup CHECKPOINT
	judge_cost 'cached' "$kb"
	fresh_copy 'hashed % 3 = 0'
	judge_cost 'cached and dirty' 65536
fi

# Whose settings count.  The table is cached, or each plan would leave a little more of it there.

fresh_copy 'hashed % 3 = 0'
setup CHECKPOINT
seconds() { RUN=$1 planned min_seconds t; }
seconds autovacuum >/dev/null
usual=$(seconds autovacuum)
is 'a manual VACUUM has no delay' "$(seconds manual)" 0
within "with autovacuum's, it takes as long" 3 "$(PGOPTIONS='-c vacuum_cost_delay=2' seconds manual)" "$usual"
within "the session's limit is not autovacuum's" 3 "$(PGOPTIONS='-c vacuum_cost_limit=50' seconds autovacuum)" "$usual"
setup 'ALTER DATABASE copy SET vacuum_cost_limit = 400'
within "the database's is" 3 "$(RUN=autovacuum planned 'min_seconds * 2' t)" "$usual"
setup 'ALTER TABLE t SET (autovacuum_vacuum_cost_limit = 100, autovacuum_vacuum_cost_delay = 5)'
within "and the table's options come first" 3 "$(RUN=autovacuum planned 'min_seconds / 5' t)" "$usual"

# A running VACUUM.

read -r items passes < <(planned 'dead_items, index_passes' t "'$kb'")
RUN=running silent 'no VACUUM, no row' planned run t
setup "ALTER DATABASE copy SET vacuum_cost_delay = '0.01ms'"
sql "SET maintenance_work_mem = $kb" 'SET vacuum_cost_delay = 1' 'SET vacuum_cost_limit = 4' \
	'SET vacuum_cost_page_dirty = 0' 'VACUUM t' 2>/dev/null &
vacuum=$!
progress='FROM pg_stat_progress_vacuum'
wait_for "SELECT count(*) = 1 $progress"
pid=$(sql "SELECT pid $progress")

# is_asleep_in PHASE PASSES_DONE: stopped anywhere else, it may hold a lock that the question needs.
is_asleep_in() {
	[[ $(timeout 2 psql -XAt -c "SELECT wait_event $progress JOIN pg_stat_activity USING (pid)
		WHERE phase = '$1' AND index_vacuum_count >= $2") == VacuumDelay ]]
}

# observe PHASE PASSES_DONE: lets the VACUUM go on, in steps far shorter than a phase, until it is there.
observe() {
	local finished
	until kill -STOP "$pid" && is_asleep_in "$@"; do
		kill -CONT "$pid" || { echo "Bail out! The VACUUM ended before it was seen $1" && exit 1; }
		sleep 0.02
	done
	finished=$(sql "SELECT index_vacuum_count $progress")
	row=$(RUN=running planned "status, index_passes + $finished, work_mem_kb, min_seconds > 0, dead_items < $items, note" t)
	what_if=$(RUN=running planned "index_passes + $finished" t "'1GB', scale => 10")
}

observe 'vacuuming indexes' 0
like 'in its first pass' "$row" "^estimated $passes $kb t . .*process [0-9]+, if it has no SET"
is 'what-ifs leave that row alone' "$what_if" "$passes"
observe 'vacuuming heap' 1
like 'freeing the heap' "$row" "^estimated $passes $kb t "
observe 'scanning heap' 1
like 'scanning again' "$row" "^estimated $passes $kb t t "
setup "SELECT pg_cancel_backend($pid)"
kill -CONT "$pid"
wait $vacuum

done_testing
