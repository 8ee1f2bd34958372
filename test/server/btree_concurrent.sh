#!/usr/bin/env bash
# The B-tree benchmarks beside writers, after a cancel, and on a standby.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster 'bench_radix_tree.repeats = 1' 'bench_radix_tree.max_lookups = 0' "lock_timeout = '30s'"

# Prints the entries found, once every variant and layout has reached them all.
measure() {
	sql "SELECT operations FROM bench_btree_search('$1')
		WHERE operation = 'sort' AND variant = 'core'
			AND (SELECT count(*) FROM bench_btree_layout('$1')) = 10" 2>&1
}

# with_stale_top NAME STATEMENT...: what a copy holds if the statements run
# just after it has read the metapage and the root, which is block 3.
with_stale_top() {
	local file block
	setup "CREATE TABLE $1 AS SELECT n * 10 AS id FROM generate_series(1, 3000) n" \
		"CREATE INDEX $1_id ON $1 ((id / 5000), id)" CHECKPOINT
	file=$work/primary/$(sql "SELECT pg_relation_filepath('$1_id')")
	cp "$file" "$work/before"
	setup "${@:2}"
	pg_ctl stop -s -D "$work/primary"
	for block in 0 3; do
		dd if="$work/before" of="$file" bs=8192 skip=$block seek=$block count=1 conv=notrunc status=none
	done
	start_server primary
}

with_stale_top split 'INSERT INTO split SELECT n * 3 FROM generate_series(1, 12000) n'
is 'leaves that split after their parent was copied' "$(measure split_id)" 15000
with_stale_top deleted 'DELETE FROM deleted WHERE id <= 9000 OR id BETWEEN 15001 AND 25000' 'VACUUM deleted'
is 'leaves deleted after their parent was copied' "$(measure deleted_id)" 1100
with_stale_top refilled 'DELETE FROM refilled WHERE id <= 20000' \
	'VACUUM refilled' 'INSERT INTO refilled SELECT generate_series(1, 2000)'
is 'their keys, back on the pages to the right' "$(measure refilled_id)" 3000

setup 'CREATE TABLE kept AS SELECT generate_series(1, 5000) AS id' 'CREATE INDEX kept_id ON kept (id)' CHECKPOINT
file=$work/primary/$(sql "SELECT pg_relation_filepath('kept_id')")
sum=$(cksum <"$file")
is 'a read-only transaction may measure' \
	"$(PGOPTIONS='-c default_transaction_read_only=on' measure kept_id)" 5000
setup CHECKPOINT
is 'the index file is as it was' "$(cksum <"$file")" "$sum"

hold 'BEGIN; LOCK kept IN EXCLUSIVE MODE'
is 'a writer does not block the copy' "$(PGOPTIONS='-c lock_timeout=1' measure kept_id)" 5000
release
hold 'CREATE TEMP TABLE private (id int PRIMARY KEY)'
like "another session's temporary index is refused" \
	"$(measure "$(sql "SELECT oid FROM pg_class WHERE relname = 'private_pkey'")")" 'of another session'
release

# The shortest timeouts strike in the copy, and the longer ones in later phases.
setup 'CREATE TABLE large AS SELECT md5(n::text) AS id FROM generate_series(1, 100000) n' \
	'CREATE INDEX large_id ON large (id)' 'CREATE ROLE owner' 'ALTER TABLE large OWNER TO owner'
for function in bench_btree_search bench_btree_layout; do
	for timeout in 3 15 60 400; do
		like "$function: a cancel after $timeout ms leaves nothing behind" \
			"$(psql -X -qAt -c 'SET bench_radix_tree.repeats = 100' \
				-c "SET LOCAL statement_timeout = $timeout; SELECT FROM $function('large_id')" \
				-c "SELECT current_user, count(*) FROM pg_backend_memory_contexts
					WHERE name = 'bench_radix_tree call'" 2>&1)" 'statement timeout.*postgres\|0$'
	done
done

# Long keys make pages split often, at every level.
setup 'CREATE TABLE busy (batch int, id text)' 'CREATE INDEX busy_id ON busy (batch, id)' \
	"CREATE PROCEDURE fill(batches int) LANGUAGE plpgsql AS \$\$
	BEGIN
		FOR round IN 1..3000 LOOP
			INSERT INTO busy SELECT random() * batches, rpad(md5(random()::text), 200) FROM generate_series(1, 50);
			COMMIT;
		END LOOP;
	END \$\$"

# measure_meanwhile NAME ALLOWED_ERROR COMMAND...: measures while that runs, and
# runs it again if it ended before any call gave an answer.
measure_meanwhile() {
	local result answers=0 others='' status=0 writer tries
	for ((tries = 0; answers == 0 && tries < 20; tries++)); do
		"${@:3}" &
		writer=$!
		while kill -0 $writer 2>/dev/null; do
			result=$(PGOPTIONS='-c bench_radix_tree.max_lookups=2000' measure busy_id)
			if [[ $result =~ ^[0-9]+$ ]]; then
				answers=$((answers + 1))
			elif [[ ! $result =~ $2 ]]; then
				others+=$result
			fi
		done
		wait $writer || status=$?
	done
	is "$1: the writer finished" $status 0
	ok "$1: calls gave answers" test $answers -gt 0
	silent "$1: no other outcome" printf %s "$others"
}

measure_meanwhile 'page splits' '^no error is allowed$' sql 'CALL fill(20)'

for batch in {0..20}; do
	echo "DELETE FROM busy WHERE batch = $batch; VACUUM busy;
		INSERT INTO busy SELECT $batch, rpad(md5(n::text), 200) FROM generate_series(1, 1000) n;"
done >"$work/churn.sql"
measure_meanwhile 'page deletion and reuse' 'could not get a consistent copy' \
	psql -X -q -v ON_ERROR_STOP=1 -f "$work/churn.sql"
setup 'VACUUM busy'
is 'at rest again' "$(measure busy_id)" 21000

# That error needs a race that no test can win.  So a comparison that has gone
# wrong stands in for it, and waits, after the copy, until VACUUM is done.
setup "CREATE FUNCTION compare(int4, int4) RETURNS int4 LANGUAGE sql AS \$\$
		SELECT pg_advisory_xact_lock_shared(1) WHERE current_setting('test.sign', true) = '-1';
		SELECT btint4cmp(\$1, \$2) * coalesce(current_setting('test.sign', true), '1')::int \$\$" \
	'CREATE OPERATOR CLASS waiting_ops FOR TYPE int4 USING btree AS OPERATOR 1 <, FUNCTION 1 compare(int4, int4)' \
	'CREATE TABLE racing AS SELECT generate_series(1, 2000) AS id' \
	'CREATE INDEX racing_id ON racing (id waiting_ops)' 'DELETE FROM racing WHERE id < 1000'
like 'keys out of order are damage' "$(PGOPTIONS='-c test.sign=-1' measure racing_id)" 'out of order at block'
hold 'SELECT pg_advisory_lock(1)'
PGOPTIONS='-c test.sign=-1' measure racing_id >"$work/outcome" &
racer=$!
wait_for "SELECT true FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
setup 'VACUUM (TRUNCATE false) racing'
release
wait $racer
like 'unless VACUUM deleted a page meanwhile' "$(<"$work/outcome")" 'could not get a consistent copy'

pg_basebackup -D "$work/standby" -R -c fast --no-sync || exit
start_server standby -p 5433
is 'on a standby' "$(PGPORT=5433 measure kept_id)" 5000

done_testing
