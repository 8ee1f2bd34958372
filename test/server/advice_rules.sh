#!/usr/bin/env bash
# What holds VACUUM back, and what makes it skip the indexes.  Real VACUUM is
# the judge.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster 'wal_level = logical' 'max_prepared_transactions = 2' \
	'dynamic_shared_memory_type = mmap' 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0'
setup 'CREATE DATABASE other'

# fresh_table: 10,000 rows, of which the first 1,000 are deleted.
fresh_table() {
	setup 'DROP TABLE IF EXISTS t'
	create_table t 10000
	setup 'DELETE FROM t WHERE id + 0 <= 1000'
}

delete_more() {
	setup 'DELETE FROM t WHERE id + 0 > 7000'
}

# The horizon.

fresh_table
PGDATABASE=other hold 'BEGIN; SELECT pg_current_xact_id()'
delete_more
is 'bench_vacuum_table ignores a writer in another database' \
	"$(sql "SELECT dead_tids FROM bench_vacuum_table('t', '{tidstore}')")" 4000
judge 'a writer in another database' t '4000 [0-9]+ 0 '
release

fresh_table
hold 'BEGIN; SELECT pg_current_xact_id()'
delete_more
judge 'a writer in this database' t '1000 5 3000 '
release

setup 'VACUUM pg_authid'
PGDATABASE=other hold 'BEGIN; SELECT pg_current_xact_id()'
setup 'CREATE ROLE gone' 'DROP ROLE gone'
judge 'a shared catalog heeds every database' pg_authid '0 0 1 '
release

fresh_table
setup 'BEGIN' 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION 'p'"
delete_more
judge 'a prepared transaction' t '1000 5 3000 '
setup "COMMIT PREPARED 'p'"
judge 'a prepared transaction that has ended' t '3000 [0-9]+ 0 '

fresh_table
setup 'VACUUM pg_class' "SELECT pg_create_logical_replication_slot('slot', 'pgoutput')"
delete_more
judge 'a logical slot does not hold a table' t '4000 [0-9]+ 0 '
setup 'CREATE TABLE gone ()' 'DROP TABLE gone'
judge 'a logical slot holds a catalog' pg_class '0 0 [1-9]'
setup "SELECT pg_drop_replication_slot('slot')"

hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()'
advice=$(sql 'CREATE TEMP TABLE mine AS SELECT generate_series(1, 1000) AS id' \
	'CREATE INDEX ON mine (id)' 'DELETE FROM mine' \
	"SELECT dead_items, dead_pages, not_yet_removable, index_passes, bypassed
		FROM bench_vacuum_advice('mine') WHERE is_current" 'VACUUM (VERBOSE) mine' 2>"$work/report")
is 'nobody holds a temporary table' "$advice, $(read_report)" '1000 5 0 1 f, 1000 5 0 1 f'
release

if ((version < 16)); then
	fresh_table
	setup 'ALTER SYSTEM SET vacuum_defer_cleanup_age = 5' 'SELECT pg_reload_conf()'
	wait_for "SELECT current_setting('vacuum_defer_cleanup_age') = '5'"
	for _ in {1..5}; do setup 'SELECT pg_current_xact_id()'; done
	delete_more
	judge 'vacuum_defer_cleanup_age' t '1000 5 3000 '
	setup 'ALTER SYSTEM RESET vacuum_defer_cleanup_age' 'SELECT pg_reload_conf()'
	wait_for "SELECT current_setting('vacuum_defer_cleanup_age') = '0'"
fi

# The states of a row.

fresh_table
hold 'BEGIN; INSERT INTO t SELECT generate_series(1, 500);
	SAVEPOINT s; INSERT INTO t SELECT generate_series(1, 70); ROLLBACK TO s;
	DELETE FROM t WHERE id + 0 > 9000'
judge 'of an open transaction, only what it rolled back' t '1070 [0-9]+ 0 '
release

fresh_table
setup 'BEGIN' 'SELECT FROM t WHERE id + 0 > 5000 FOR KEY SHARE' \
	'SAVEPOINT s' 'SELECT FROM t WHERE id + 0 > 6000 FOR NO KEY UPDATE' \
	'SAVEPOINT s' 'UPDATE t SET id = -id WHERE id + 0 > 9500' \
	'SAVEPOINT s' 'DELETE FROM t WHERE id + 0 BETWEEN 7001 AND 7100' 'ROLLBACK TO s' 'COMMIT'
judge 'row locks and multixacts' t '1500 [0-9]+ 0 '

# Random HOT and cold updates, deletes, rollbacks and pruning reads, with a
# snapshot taken part of the way through.
churn() {
	local round rows
	for round; do
		rows="hashint4(id * 100 + $round) % 8 = 0"
		case $((RANDOM % 7)) in
		0) echo "DELETE FROM churned WHERE $rows AND id % 3 = 0;" ;;
		1) echo "UPDATE churned SET id = id + 1 WHERE $rows;" ;;
		2) echo "BEGIN; UPDATE churned SET v = 1 WHERE $rows; UPDATE churned SET v = 2 WHERE $rows; ROLLBACK;" ;;
		3) echo "BEGIN; UPDATE churned SET v = 3 WHERE $rows; DELETE FROM churned WHERE $rows AND id % 2 = 0; COMMIT;" ;;
		*) echo "UPDATE churned SET v = v + 1 WHERE $rows;" ;;
		esac
	done | psql -X -q -v ON_ERROR_STOP=1 || exit
}

for seed in 1 2 3 4; do
	RANDOM=$seed
	setup 'DROP TABLE IF EXISTS churned' \
		"CREATE TABLE churned WITH (fillfactor = $((seed * 20))) AS SELECT generate_series(1, 5000) AS id, 0 AS v" \
		'CREATE INDEX ON churned (id)'
	churn {1..15}
	hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
	churn {16..25}
	judge "churn $seed under a snapshot" churned '[1-9][0-9]* [0-9]+ [1-9]'
	release
	churn {26..30}
	extra="array(SELECT ctid FROM churned WHERE id % 5 = 0)"
	advice=$(advised churned 1024 "$extra")
	setup 'DELETE FROM churned WHERE id % 5 = 0'
	is "churn $seed: extra_dead foretells a DELETE" "$(vacuumed churned 1024)" "$advice"
done

# The indexes.

fresh_table
setup 'ALTER TABLE t SET (vacuum_index_cleanup = off)'
if ((version >= 15)); then
	judge 'vacuum_index_cleanup = off' t '1000 5 0 0 t'
else
	# 14 does not report this bypass.
	is 'vacuum_index_cleanup = off' "$(advised t 1024)" '1000 5 0 0 t'
	setup 'VACUUM t'
fi
setup 'ALTER TABLE t SET (vacuum_index_cleanup = on)'
judge 'the stubs are still there' t '1000 5 0 1 f'
create_table wide 100000
setup 'ALTER TABLE wide SET (vacuum_index_cleanup = on)' 'DELETE FROM wide WHERE id = 1'
judge 'vacuum_index_cleanup = on' wide '1 1 0 1 f'
judge 'nothing is dead' wide '0 0 0 0 f'

# parallel_agrees NAME EXPECTED [SETTING]
parallel_agrees() {
	local PGOPTIONS="$PGOPTIONS ${3:+-c $3}" real=f
	setup 'DELETE FROM wide WHERE id = (SELECT min(id) FROM wide)'
	advice=$(sql "SELECT parallel FROM bench_vacuum_ranking('wide')")
	vacuumed wide 1024 >/dev/null
	if grep -q 'launched .* parallel vacuum worker' "$work/report"; then real=t; fi
	is "$1" "$advice $real" "$2 $2"
}

parallel_agrees 'one index is vacuumed serially' f
setup 'CREATE INDEX ON wide (id) WHERE id < 10'
parallel_agrees 'a small index does not count' f
parallel_agrees 'unless it is large enough' t min_parallel_index_scan_size=0
setup 'CREATE INDEX ON wide USING hash (id)'
parallel_agrees 'two large indexes are shared out' t
parallel_agrees 'even if no worker can start' t max_parallel_workers=0
parallel_agrees 'but not if none is allowed' f max_parallel_maintenance_workers=0

# Shared memory.  A cursor's pin stops VACUUM in an index, where we measure it.

shared_bytes() {
	cat "$work"/primary/pg_dynshmem/* | wc -c
}

create_table big 500000
setup 'CREATE INDEX ON big (id) WHERE id > 1' 'DELETE FROM big WHERE id % 2 = 0'
advice=$(sql "SET maintenance_work_mem = '16MB'" "SELECT shared_memory_bytes FROM bench_vacuum_ranking('big')")
hold 'BEGIN; SET enable_seqscan = off; DECLARE c CURSOR FOR SELECT id FROM big ORDER BY id; FETCH c'
before=$(shared_bytes)
sql "SET maintenance_work_mem = '16MB'" 'VACUUM big' &
vacuum=$!
wait_for_pin
surplus=$(($(shared_bytes) - before - advice))
release
wait $vacuum
ok "a parallel VACUUM maps $advice bytes, and $surplus for other things" test $surplus -ge 0 -a $surplus -lt 524288

# Autovacuum is serial by default, and has a setting of its own.

# The cursor may have kept one page from VACUUM: too few for an index pass.
setup 'VACUUM (INDEX_CLEANUP ON) big'
setup 'DELETE FROM big' "ALTER SYSTEM SET autovacuum_work_mem = $(smallest_setting)" 'SELECT pg_reload_conf()'
wait_for "SELECT current_setting('autovacuum_work_mem') <> '-1'"
read -r passes recommended < <(sql "SELECT autovacuum_passes, recommended_autovacuum_work_mem FROM bench_vacuum_ranking('big')")
is "the recommended $recommended is enough" "$(PGOPTIONS='-c max_parallel_maintenance_workers=0' advised big "$recommended")" '250000 2213 0 1 f'
setup 'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
report="substring(pg_read_file('$work/primary.log') FROM 'public.big\": index scans: (\d+)')"
wait_for "SELECT $report IS NOT NULL"
is 'autovacuum makes the passes foretold' "$(sql "SELECT $report, $report::int > 1")" "$passes t"
setup 'ALTER SYSTEM RESET ALL'

# The failsafe.  The lock keeps the forced autovacuum from the table, and the
# transaction keeps it old.
pg_ctl stop -s -D "$work/primary"
start_server primary -c autovacuum_freeze_max_age=100000 -c vacuum_failsafe_age=0
fresh_table
setup 'BEGIN' 'CREATE TABLE burner ()' "PREPARE TRANSACTION 'old'"
hold 'BEGIN; LOCK t IN SHARE UPDATE EXCLUSIVE MODE'
setup 'SET synchronous_commit = off' \
	'DO $$ BEGIN FOR i IN 1..106000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$'
is 'the failsafe skips the indexes' "$(advised t 1024)" '1000 5 0 0 t'
is "a session's own failsafe age is not autovacuum's" "$(sql 'SET vacuum_failsafe_age = 1000000' \
	"SELECT vacuum_passes, autovacuum_passes FROM bench_vacuum_ranking('t')")" '1 0'
release
vacuumed t 1024 >/dev/null
like 'and VACUUM agrees' "$(<"$work/report")" 'as a failsafe after 0 index scans'

done_testing
