#!/usr/bin/env bash
# Backends that write and erase at once, while they run out of room and are cancelled
# and ended, and while one of them is stalled.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster
setup 'CREATE EXTENSION art_stress'
tree=$(sql 'SELECT lanes_create()')

# start_writer NUMBER WRITES
start_writer() {
	PGAPPNAME=writer$1 sql "SELECT lanes_write($tree, $1, $2)" &>"$work/writer$1" &
}

# signal FUNCTION APPLICATION_NAME
signal() { setup "SELECT $1(pid) FROM pg_stat_activity WHERE application_name = '$2'"; }

writes_go_on() {
	wait_for "SELECT lanes_writes_so_far($tree, $1) > $(sql "SELECT lanes_writes_so_far($tree, $1)") + 5000"
}

each_has_its_last_write() { like "$1" "$(sql "SELECT lanes_check($tree, true)")" '^[1-9][0-9]*$'; }

setup "SELECT lanes_limit($tree, 1024 * 1024)"
for writer in 0 1 2; do start_writer $writer 50000; done
wait
like 'at the limit, writers are told so and get no error' "$(cat "$work"/writer?)" '^([1-9][0-9]*\s*){3}$'
each_has_its_last_write 'and a write that found no room has changed nothing'

setup "SELECT lanes_limit($tree, 1024 * 1024 * 1024)"
for writer in 0 1 2; do start_writer $writer 400000; done
wait
is 'without it, all writes find room' "$(cat "$work"/writer? | paste -sd ' ')" '0 0 0'
each_has_its_last_write 'each key ends with its last write'

start_writer 0 1e18::int8
for round in {1..10}; do
	start_writer 1 1e18::int8
	victim=$!
	writes_go_on 1
	setup "SELECT lanes_check($tree, false)"
	signal "$( ((round % 2)) && echo pg_cancel_backend || echo pg_terminate_backend)" writer1
	wait $victim
	like "writer $round stops only for its signal" "$(<"$work/writer1")" '^(ERROR:  canceling|FATAL:  terminating)'
done
ok 'the other writes on' writes_go_on 0
signal pg_cancel_backend writer0
wait
like 'and has had no wrong answer' "$(<"$work/writer0")" '^ERROR:  canceling'
each_has_its_last_write 'no node is left locked, and no key half written'

setup "SELECT lanes_write_item($tree, i) FROM generate_series(1000, 29000, 4) i"
sql "SELECT lanes_stall($tree, 1000)" &>/dev/null &
wait_for "SELECT true FROM pg_stat_activity WHERE application_name = 'stalled'"
is 'a stalled writer holds up no write elsewhere' \
	"$(sql "SET statement_timeout = '60s'" "SELECT bool_and(lanes_write_item($tree, i)) FROM generate_series(20000, 24000) i")" t
fails 'a writer that waits for it can be cancelled' 1 'statement timeout' \
	sql "SET statement_timeout = '300ms'" "SELECT lanes_write_item($tree, 1000)"
signal pg_cancel_backend stalled
wait
each_has_its_last_write 'and that write has changed nothing'

done_testing
