#!/usr/bin/env bash
# A plan of the whole database goes on, whatever is wrong with a table, and is in nobody's way.
# shellcheck disable=SC2016

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh
# shellcheck source=test/server/lib/damage.sh
. test/server/lib/damage.sh

create_cluster
for table in fine locked index_locked damaged torn; do
	create_table $table 2000
	setup "DELETE FROM $table WHERE id % 2 = 0"
done
create_table scratch 10 UNLOGGED
damaged=$(sql "SELECT pg_relation_filepath('damaged')")
torn=$(sql "SELECT pg_relation_filepath('torn')")
pg_ctl stop -s -D "$work/primary"
damage "$damaged" 1 'item(3, 8184, 1, 100)'
pg_checksums --disable --no-sync -D "$work/primary" >/dev/null || exit
damage "$torn" 1 '$_ = "\xA5" x 8192'
start_server primary

# outcomes [ARGUMENTS]: of all that is in the schema public, or was skipped.
outcomes() {
	sql "SET statement_timeout = '60s'" "SELECT relation, status, dead_items, note FROM bench_vacuum_plan(${1:-})
		WHERE run = 'manual' AND (status = 'skipped' OR relation::text NOT SIMILAR TO '(pg_|information_)%')"
}

hold 'CREATE TEMP TABLE mine (id int); BEGIN; LOCK locked; REINDEX TABLE index_locked'
rows=$(outcomes)
like 'a table that is fine comes first' "$rows" '^fine exact 1000 '
like 'a locked table' "$rows" $'\nlocked skipped  another process holds a lock'
like 'a locked index' "$rows" 'index_locked skipped  another process holds a lock'
like 'a damaged page' "$rows" 'damaged skipped  block 1 of .* is damaged'
like 'an invalid page' "$rows" 'torn skipped  invalid page in block 1'
like "another session's table" "$rows" 'mine skipped  cannot read temporary'
like 'a purge of a locked table' "$(outcomes "'locked', delete_where => 'true'")" '^locked skipped  another process'
like 'the settings say what they lack' "$(sql 'SELECT reason FROM bench_vacuum_settings() LIMIT 1' 2>&1)" '^WARNING.*skipped relations.*: 5$'
is 'no lock, setting or xid is left' "$(sql BEGIN 'SELECT FROM bench_vacuum_plan()' \
	"SELECT FROM bench_vacuum_plan('fine', delete_where => 'id < 9')" 'SHOW lock_timeout' 'SHOW transaction_read_only' \
	"SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND (relation >= 16384 OR locktype = 'transactionid')" |
	xargs)" '0 off 0'
release
setup 'DROP TABLE damaged, torn'

# The planner runs an immutable function before it looks for children, and so one
# that waits for an advisory lock holds the plan where we want it.

setup 'CREATE TABLE p (id int)' 'CREATE TABLE p1 () INHERITS (p)' 'CREATE TABLE p2 () INHERITS (p)' \
	'CREATE TABLE p3 () INHERITS (p)' 'INSERT INTO p1 SELECT 1 FROM generate_series(1, 50000)' 'INSERT INTO p3 VALUES (3)' \
	'CREATE FUNCTION pause() RETURNS bool IMMUTABLE SET lock_timeout = 0 LANGUAGE sql
		AS $$ SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL $$'
hold 'SELECT pg_advisory_lock(1)'
sql BEGIN 'LOCK p1 IN ACCESS SHARE MODE' "SELECT relation, status, note
	FROM bench_vacuum_plan('p', delete_where => 'pause()') WHERE run = 'manual'" >"$work/rows" &
plan=$!
wait_for "SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
setup 'DROP TABLE p2'
sql BEGIN 'LOCK p1' COMMIT &
wait_for "SELECT count(*) = 1 FROM pg_locks WHERE relation = 'p1'::regclass AND NOT granted"
release
wait $plan $!
like 'it gives way to DDL' "$(<"$work/rows")" 'p1 skipped gave way to a process that waits to lock "p1"'
like 'a table that was dropped meanwhile' "$(<"$work/rows")" '[0-9]+ skipped relation with OID [0-9]+ does not exist'
like 'and goes on' "$(<"$work/rows")" '^p3 exact '

fails 'a timeout ends the call' 1 'statement timeout' sql 'SET statement_timeout = 200' \
	"SELECT FROM bench_vacuum_plan('p', delete_where => 'pg_sleep(1) IS NULL')"

# Many tables.  The most that one needs is well within this limit.

setup 'CREATE TABLE many (id int PRIMARY KEY, v text) PARTITION BY RANGE (id)' \
	"DO \$\$ BEGIN FOR i IN 1..${PLAN_PARTITIONS:-1000} LOOP
		EXECUTE format('CREATE TABLE many%s PARTITION OF many FOR VALUES FROM (%1\$s) TO (%s)', i, i + 1);
		INSERT INTO many VALUES (i); DELETE FROM many WHERE id = i; COMMIT; END LOOP; END \$\$"
for arguments in '' "'many', delete_where => 'id > 0'"; do
	is "bench_vacuum_plan($arguments) needs no memory for each" "$(sql "SET bench_radix_tree.memory_limit = '1MB'" \
		"SELECT count(*) FILTER (WHERE dead_items = 1 AND relation::text LIKE 'many%'), count(*) FILTER (WHERE status = 'skipped')
		FROM bench_vacuum_plan($arguments) WHERE run = 'manual'")" "${PLAN_PARTITIONS:-1000} 0"
done

# A standby.

create_standby
export PGPORT=5433
rows=$(outcomes)
like 'a standby estimates' "$rows" 'fine estimated 1000 a standby cannot see'
like 'and skips an unlogged table' "$rows" 'scratch skipped  cannot read unlogged'
like 'it has no statistics' "$(outcomes "'fine', moment => 'threshold'")" 'fine estimated 1000 .*no statistics'
like 'so it cannot go by them' "$(outcomes "'fine', sample_pages => 0")" '^fine skipped  a standby has no statistics'
is 'or tell what the primary holds back' "$(planned 'held_items IS NULL' fine)" t
like 'it plans a purge' "$(outcomes "'fine', delete_where => 'id < 200'")" 'fine estimated 1100 '
is 'and recommends' "$(sql 'SELECT count(*) FROM bench_vacuum_settings()')" 3

done_testing
