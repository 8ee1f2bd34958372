#!/usr/bin/env bash
# Backends that read with no lock, while the writer churns and fails, and while
# they are stopped, cancelled and ended.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster
setup 'CREATE EXTENSION art_stress'
trees=$(sql 'SELECT trees_create()')

# start_reader NAME: it reads until it is signalled, or gets a wrong answer.
start_reader() {
	PGAPPNAME=$1 sql "SELECT trees_read($trees, 1e18::int8)" &>"$work/$1" &
	wait_for "SELECT true FROM pg_stat_activity WHERE application_name = '$1' AND state = 'active'"
}

pid_of() {
	sql "SELECT pid FROM pg_stat_activity WHERE application_name = '$1'"
}

# Each reader reports after a thousand rounds.
reads_go_on() {
	wait_for "SELECT trees_reads_so_far($trees) > $(sql "SELECT trees_reads_so_far($trees)") + 10000"
}

start_reader steady
start_reader unlucky
ok 'reads go on' reads_go_on

fails 'a writer runs out of memory' 1 'out of memory' sql "SELECT trees_starve($trees, 2 * 1024 * 1024)"
ok 'and reads go on' reads_go_on

bytes=$(sql "SELECT trees_churn($trees, 3)")
ok 'the area gains segments under the readers' test "$bytes" -gt $((2 * 1024 * 1024))

# A reader that held memory back would make it grow with each tide.
stays_as_large() { test "$(sql "SELECT trees_churn($trees, $1)")" -lt $((bytes * 5 / 4)); }

unlucky=$(pid_of unlucky)
kill -STOP "$unlucky"
ok 'with a reader stopped, churn takes no more memory' stays_as_large 6
kill -CONT "$unlucky"
ok 'nor once it goes on' stays_as_large 2

setup "SELECT pg_terminate_backend($unlucky)"
ok 'nor once it is ended' stays_as_large 2
ok 'and reads go on' reads_go_on

setup "SELECT trees_stall($trees, true)"
fails 'a reader waits for a change, and can be cancelled' 1 'statement timeout' \
	sql "SET statement_timeout = '500ms'" "SELECT trees_read($trees, 200)"
setup "SELECT trees_stall($trees, false)"
ok 'one that waited goes on when the change ends' reads_go_on

setup "SELECT pg_cancel_backend($(pid_of steady))"
wait
like 'the steady reader had no wrong answer' "$(<"$work/steady")" '^ERROR:  canceling statement due to user'
like 'nor had the other' "$(<"$work/unlucky")" '^FATAL:  terminating connection due to administrator'

done_testing
