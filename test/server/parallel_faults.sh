#!/usr/bin/env bash
# The benchmarks with workers, when their processes are signalled or memory runs out:
# a clear error, and no worker, segment or lock is left.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/module.sh
. test/server/lib/module.sh

# With mmap, each segment is a file that we can count.
build_module pause
create_cluster 'dynamic_shared_memory_type = mmap' "shared_preload_libraries = '$work/pause'"
count_segments="\\! ls '$work/primary/pg_dynshmem' | wc -l"
small="SELECT workers_launched, dead_tids FROM bench_vacuum_parallel('dense', 2, '{tidstore_shared}', 2000)"

# session STATEMENT [ACTIVITY]: runs it between two small calls, and goes on after an
# error.  Its workers stop at the start of that activity, until they are signalled.
session() {
	psql -X -q -At -F ' ' -c "$small" -c "$count_segments" \
		-c "SET log_min_messages = debug1; SET test.pause_at = '${2:-none}'" \
		-c "$1" -c 'RESET test.pause_at' -c "$count_segments" \
		-c "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'parallel worker'" \
		-c "$small" >"$work/output" 2>"$work/errors"
}

# check_session NAME ERROR_REGEX
check_session() {
	local lines
	mapfile -t lines <"$work/output"
	like "$1: the error" "$(<"$work/errors")" "^ERROR:  $2"
	is "$1: no segment or worker is left, and the next call works" \
		"${lines[*]:2}" "${lines[1]} 0 2 226000"
}

declare -A calls=(
	[bench_vacuum_parallel]="('oltp_2', 2, NULL, 80000)"
	[bench_concurrent]='(1, 1, 80000)'
	[bench_buffer_map]='(80000)'
)

# signal_in ACTIVITY FUNCTION PID_COLUMN ERROR_REGEX
signal_in() {
	session "SELECT ${1%:*}${calls[${1%:*}]}" "$1" &

	# The small call has the same phases, so first see that the big one runs.
	wait_for "SELECT $2(w.$3) FROM pg_stat_activity w
		JOIN pg_stat_activity l ON l.pid = w.leader_pid AND l.query LIKE '%80000)'
		WHERE w.query = '$1' LIMIT 1"
	wait
	check_session "$2($3) in $1" "$4"
}

for activity in 'bench_vacuum_parallel: '{load,lookup} 'bench_concurrent: run' 'bench_buffer_map: '{replace,lookup}; do
	signal_in "$activity" pg_cancel_backend leader_pid 'canceling statement due to user request'
	signal_in "$activity" pg_cancel_backend pid 'canceling statement.*parallel worker'
	signal_in "$activity" pg_terminate_backend pid 'terminating .*parallel worker'
done

# No worker slot at all, and no room for a segment over 20 MB.
pg_ctl stop -s -D "$work/primary"
start_server primary -c max_worker_processes=0
is 'with no worker slot, the leader does the work' "$(sql "$small")" '0 226000'

# There, dynahash's segment is at the same address in all processes to begin with.
pg_ctl stop -s -D "$work/primary"
start_server primary -c min_dynamic_shared_memory=64MB
is 'segments can be in the fixed memory' "$(sql 'SELECT count(lookup_ns) FROM bench_buffer_map(1000)')" 3

pg_ctl stop -s -D "$work/primary"
(ulimit -f 20480 && start_server primary)
for call in "bench_vacuum_parallel('uuid')" 'bench_concurrent(1, 1, 4000000)' 'bench_buffer_map(600000)'; do
	session "SELECT $call"
	check_session "shared memory runs out in $call" 'could not resize shared memory segment'
done

done_testing
