#!/usr/bin/env bash
# A user's condition while other sessions change the tables, and what it leaves in its own.
# shellcheck disable=SC2016

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'bench_radix_tree.repeats = 1'
create_table t 1000
create_table other 5
setup 'CREATE FUNCTION pause() RETURNS bool SET lock_timeout = 0 LANGUAGE sql
	AS $$ SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL $$'

# waiting N: until that many processes wait for a lock.
waiting() { wait_for "SELECT count(*) = $1 FROM pg_locks WHERE NOT granted"; }

# The calling statement has its snapshot by the time that it pauses.
hold 'SELECT pg_advisory_lock(1)'
planned 'status, dead_items' t "delete_where => CASE WHEN pause() THEN 'id <= 100' END" >"$work/rows" &
waiting 1
setup 'ALTER TABLE t ALTER id TYPE int8'
release
wait $!
is 'a rewrite before the query hides no row' "$(<"$work/rows")" 'exact 100'

for table in t other; do
	hold "BEGIN; ALTER TABLE $table ALTER id TYPE int4 USING id + 0"
	sql "SELECT DISTINCT rows_returned FROM bench_bitmap_scan('t', '{id <= (SELECT max(id) FROM other)}')" >"$work/rows" &
	waiting 1
	echo 'COMMIT;' >&"$held"
	release
	wait $!
	is "nor does one of $table that a bitmap scan waits for" "$(<"$work/rows")" 5
done

# These get their lock when the query ends.  The plan then meets it, or their result.
for change in 'TRUNCATE t' 'DROP TABLE t; CREATE TABLE t (id int)'; do
	setup 'INSERT INTO t VALUES (0)'
	hold 'SELECT pg_advisory_lock(1)'
	sql "SELECT status, note FROM bench_vacuum_plan('t', delete_where => '(SELECT pause())') LIMIT 1" >"$work/rows" &
	plan=$!
	waiting 1
	sql "$change" &
	waiting 2
	release
	wait $plan $!
	like "$change" "$(<"$work/rows")" '^skipped .*(was rewritten|does not exist|holds a lock)'
done

create_table u 10
is 'an error leaves the next transaction writable' "$(psql -XqAt -c BEGIN -c "SELECT bench_bitmap_scan('u', '{id + 0 = 1}')" \
	-c 'ROLLBACK AND CHAIN' -c 'SHOW transaction_read_only' 2>/dev/null)" off
is 'and a read-only one stays so' "$(sql 'BEGIN READ ONLY' "SELECT count(*) FROM bench_bitmap_scan('u', '{id = 1}')" \
	"SELECT count(*) FROM bench_vacuum_plan('u', delete_where => 'true')" 'SHOW transaction_read_only' COMMIT \
	'SHOW transaction_read_only' | xargs)" '2 2 on off'

done_testing
