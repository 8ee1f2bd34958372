#!/usr/bin/env bash
# A scan can be stopped in each of its phases, and leaves no worker, segment or pin.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

build_module pages
# With mmap, each segment is a file that we can count.
create_scan_cluster 'dynamic_shared_memory_type = mmap'
create_rows t 100000
create_rows dead 40000
create_rows other 2000
setup 'CREATE EXTENSION pg_buffercache' \
	"CREATE FUNCTION hold_page(regclass, int) RETURNS void LANGUAGE c AS '$work/pages'" \
	"CREATE FUNCTION stall(n int) RETURNS int STABLE PARALLEL SAFE LANGUAGE plpgsql AS \$\$ BEGIN
		IF pg_backend_pid() <> current_setting('test.leader')::int THEN PERFORM pg_sleep(3600); END IF;
		RETURN n; END \$\$" 'DELETE FROM dead'

segments="SELECT count(*) FROM pg_ls_dir('pg_dynshmem')"
pins="SELECT count(*) FROM pg_buffercache JOIN pg_class c USING (relfilenode) WHERE c.oid >= 16384 AND pinning_backends > 0"
workers="SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'parallel worker'"
victims="FROM pg_stat_activity WHERE application_name = 'victim'"
small='SELECT count(*), sum(v) FROM t WHERE a = 0'

# victim STATEMENT...: runs them, and then looks for what they have left.  stall() stops its workers only.
# A session keeps one segment from its first parallel query on.
victim() {
	PGAPPNAME=victim session "SELECT FROM set_config('test.leader', pg_backend_pid()::text, false)" \
		BEGIN "$PARALLEL" 'SELECT FROM other WHERE a < 500 AND v = 0' ROLLBACK "$segments" "$@" \
		'RESET statement_timeout' "$segments" "$pins" "$workers" "$small" | xargs -d '\n' >"$work/output"
}

# check NAME ERROR_REGEX
check() {
	local usual output

	wait "${victim_pid:?}"
	read -r usual output <"$work/output"
	like "$1" "$output" "^ERROR: +$2.* $usual 0 0 100 5050000\$"
	wait_for "SELECT count(*) = 0 $victims"
}

# The query comes to a page that is locked, and is cancelled there.  It must not read on to the end.
# cancel_at RELATION PAGE QUERY
cancel_at() {
	local fetched="SELECT pg_stat_get_xact_blocks_fetched('$1'::regclass)" holder

	session "SELECT hold_page('$1', $2)" >/dev/null &
	holder=$!
	wait_for "SELECT true FROM pg_stat_activity WHERE application_name = 'page holder'"
	victim BEGIN 'SAVEPOINT s' "$3" 'ROLLBACK TO s' "SELECT 'soon: ' || (($fetched) < $2 + 25)" COMMIT &
	victim_pid=$!
	wait_for "SELECT pg_cancel_backend(pid) $victims AND wait_event ~ '^Buffer'"
	setup "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'page holder'"
	wait $holder
}

cancelled='canceling statement due to user request'
cancel_at t_a 20 'SELECT sum(v) FROM t WHERE a >= (SELECT 0)'
check 'a cancel while building' "$cancelled soon: true"
cancel_at t 100 'SELECT sum(v) FROM t WHERE a >= 0'
check 'while reading' "$cancelled soon: true"
cancel_at dead 100 'SELECT sum(v) FROM dead WHERE a >= 0'
check 'while reading pages that have no visible row' "$cancelled soon: true"

# One worker stalls in a key, and the other waits for its bitmap.  Or both stall in the filter.
only_workers="$PARALLEL; SET parallel_leader_participation = off"
building='SELECT sum(v) FROM t WHERE a < stall(500)'
reading='SELECT sum(v) FROM t WHERE a < 500 AND stall(v) > 0'
is 'the queries are parallel' "$(scan_of "SET test.leader = 0; $only_workers" "$reading")" 'Parallel RadixBitmapScan'

# signal NAME QUERY FUNCTION WHOM ERROR_REGEX
signal() {
	victim "$only_workers" "$2" &
	victim_pid=$!
	wait_for "SELECT count(*) = 2 AND bool_or(wait_event = 'PgSleep') $victims AND leader_pid <> pid AND query LIKE '%stall%'
		AND wait_event_type IN ('Timeout', 'IPC', 'Extension')"
	setup "SELECT $3(pid) FROM (SELECT pid $victims AND $4 LIMIT 1) s"
	check "$1" "$5"
}

leader="backend_type = 'client backend'" stalled="wait_event = 'PgSleep'"
waiting="backend_type = 'parallel worker' AND wait_event <> 'PgSleep'"
terminated='terminating .*due to administrator command'
signal 'the leader is cancelled during the build' "$building" pg_cancel_backend "$leader" "$cancelled"
signal 'a worker is cancelled while it waits for the builder' "$building" pg_cancel_backend "$waiting" "$cancelled"
signal 'or is terminated then' "$building" pg_terminate_backend "$waiting" "$terminated"
signal 'the builder is terminated' "$building" pg_terminate_backend "$stalled" "$terminated"
signal 'the leader is cancelled while workers read' "$reading" pg_cancel_backend "$leader" "$cancelled"
signal 'a worker is terminated while it reads' "$reading" pg_terminate_backend "$stalled" "$terminated"

for phase in building reading; do
	victim "$only_workers" 'SET statement_timeout = 300' "${!phase}" &
	victim_pid=$!
	check "statement_timeout while $phase" 'canceling statement due to statement timeout'
done

# Whoever builds fails, and nobody may go on waiting for it.
victim "$PARALLEL" "SELECT sum(v) FROM t WHERE a < 500 OR b < (SELECT 1) / (SELECT 0)" &
victim_pid=$!
check 'an error in the builder' 'division by zero'

done_testing
