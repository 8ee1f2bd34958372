#!/usr/bin/env bash
# The advice after aborted DDL, after others have left, and at the end of a table.
# Real VACUUM is the judge.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster 'max_prepared_transactions = 3' 'dynamic_shared_memory_type = mmap'

fresh_table() {
	setup 'DROP TABLE IF EXISTS t'
	create_table t 1000
}

# Aborted DDL.

widen='ALTER TABLE t ADD extra int, ADD more text DEFAULT 1'
fresh_table
setup BEGIN "$widen" 'UPDATE t SET extra = 1, id = -id' ROLLBACK
judge 'a migration that was rolled back' t '1000 '
fresh_table
setup BEGIN 'SAVEPOINT s' "$widen" 'INSERT INTO t SELECT generate_series(1, 300)' 'UPDATE t SET extra = 1' \
	'ROLLBACK TO s' 'DELETE FROM t WHERE id + 0 <= 50' COMMIT
is 'bench_vacuum_table reads it too' "$(sql "SELECT dead_tids FROM bench_vacuum_table('t', '{array}')")" \
	"$(advised t 1024 | cut -d' ' -f1)"
judge 'in a subtransaction' t '[1-9]'
fresh_table
hold "BEGIN; $widen; INSERT INTO t SELECT generate_series(1, 300)"
release
judge 'by a session that went away' t '300 '
fresh_table
setup BEGIN "$widen" 'INSERT INTO t SELECT generate_series(1, 300)' "PREPARE TRANSACTION 'p'" "ROLLBACK PREPARED 'p'"
judge 'after it was prepared' t '300 '

# More subtransactions than a process keeps track of, of which every other aborts.
fresh_table
hold "BEGIN; $(for n in {1..200}; do
	echo "SAVEPOINT s; INSERT INTO t VALUES ($n);"
	((n % 2)) || echo 'ROLLBACK TO s;'
done) SELECT"
judge 'overflowed subtransactions' t '100 '
release

# Others that have left.

fresh_table
for name in a b c; do setup BEGIN 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION '$name'"; done
setup 'DELETE FROM t' "COMMIT PREPARED 'c'" "ROLLBACK PREPARED 'a'"
judge 'one prepared transaction of three is left' t '0 0 1000 '
setup "COMMIT PREPARED 'b'"
judge 'none is' t '1000 '

pg_basebackup -D "$work/standby" -R -c fast --no-sync || exit
for way in fast immediate; do
	fresh_table
	start_server standby -p 5433 -c hot_standby_feedback=on
	wait_for 'SELECT backend_xmin IS NOT NULL FROM pg_stat_replication'
	pg_ctl stop -s -m $way -D "$work/standby"
	wait_for "SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'walsender'"
	setup 'DELETE FROM t'

	# The walsender leaves that view just before it stops holding VACUUM back.
	wait_for "SELECT not_yet_removable = 0 FROM bench_vacuum_advice('t') WHERE is_current"
	judge "a standby after a $way stop" t '1000 5 0 '
done

# The last page.

# CREATE TABLE AS would leave empty pages at the end.
setup 'CREATE TABLE wide (id int)' 'INSERT INTO wide SELECT generate_series(1, 100000)' \
	'CREATE INDEX ON wide (id)' 'CREATE INDEX ON wide (id)' 'DELETE FROM wide WHERE id + 0 = 100000'
if ((version >= 17)); then
	judge 'a store that is full after the last page' wide "1 1 0 $( ((version >= 18)) && echo 1 f || echo 0 t)" 128
	setup 'VACUUM (INDEX_CLEANUP ON) wide' 'DELETE FROM wide WHERE id + 0 = 98000'
	judge 'and after an earlier one' wide '1 1 0 1 f' 128
else
	# The array of 1MB is full after 772 pages, which are under 2% of this table.
	# The last of them keeps a row, and those that follow are all-visible.
	for tail in 0 10 100; do
		setup 'DROP TABLE t' 'CREATE UNLOGGED TABLE t (id int, filler char(8110))' \
			'ALTER TABLE t ALTER filler SET STORAGE PLAIN' "INSERT INTO t SELECT 0, '' FROM generate_series(1, 40000)" \
			"INSERT INTO t SELECT 1 FROM generate_series(1, 226 * (772 + $tail))" 'CREATE INDEX ON t (id)' 'VACUUM t' \
			"DELETE FROM t WHERE id = 1 AND ctid >= '(40000,0)' AND ctid < '(40771,226)'"
		bypassed=$( ((tail == 0 || (version == 14 && tail == 100))) && echo 0 t || echo 1 f)
		judge "an array that is full $tail pages before the end" t "[0-9]+ 772 0 $bypassed"
	done
fi

# A recommendation for one table is the setting for all.

# mapped_by_vacuum KB: while a cursor's pin stops a VACUUM of "quiet" in an index.
mapped_by_vacuum() {
	local before vacuum
	hold 'BEGIN; SET enable_seqscan = off; DECLARE c CURSOR FOR SELECT id FROM quiet ORDER BY id; FETCH c'
	before=$(cat "$work"/primary/pg_dynshmem/* | wc -c)
	sql "SET maintenance_work_mem = $1" 'VACUUM (INDEX_CLEANUP ON) quiet' &
	vacuum=$!
	wait_for_pin
	mapped=$(($(cat "$work"/primary/pg_dynshmem/* | wc -c) - before))
	release
	wait $vacuum
}

setup 'DROP TABLE t, wide' 'CREATE TABLE busy WITH (fillfactor = 10) AS SELECT generate_series(1, 1500000) AS id' \
	'CREATE INDEX ON busy (id)' 'CREATE INDEX ON busy (id DESC)' 'DELETE FROM busy WHERE id % 2 = 0'
create_table quiet 800000
setup 'CREATE INDEX ON quiet (id) WHERE id > 1' 'DELETE FROM quiet WHERE id + 0 = 700000'
read -r kb bytes < <(sql "SET maintenance_work_mem = '1MB'" "SELECT max(pg_size_bytes(recommended_maintenance_work_mem)) / 1024,
	max(recommended_shared_memory_bytes) FILTER (WHERE relation = 'quiet'::regclass) FROM bench_vacuum_ranking()")
ok "the busy table needs $kb kB" test "$kb" -ge 4096
mapped_by_vacuum "$kb"
ok "at which a quiet one maps $mapped bytes, for $bytes foretold" test "$mapped" -ge "$bytes" -a "$mapped" -lt $((bytes + 300000))

if ((version < 17)); then
	pg_ctl stop -s -D "$work/primary"
	start_server primary -c old_snapshot_threshold=0
	fresh_table
	hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
	setup 'DELETE FROM t'
	like 'old_snapshot_threshold' "$(sql "SELECT note FROM bench_vacuum_advice('t') WHERE is_current")" old_snapshot_threshold
	release
fi

done_testing
