#!/usr/bin/env bash
# Our scan prunes, pins, reads ahead and counts as the server's does, and works on a standby.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

build_module pages
build_module log_advice
create_scan_cluster
setup 'CREATE EXTENSION pageinspect' 'CREATE EXTENSION pg_buffercache'
create_rows t 60000
setup 'CREATE INDEX t_id ON t USING brin (id) WITH (pages_per_range = 4)' 'UPDATE t SET v = 0 WHERE b = 5 AND id > 50000' \
	'DELETE FROM t WHERE b = 6 AND id > 50000' 'SELECT count(v) FROM t'

# The update fills the one page.  Prints its redirected items before and after a scan.
prune() {
	local redirected="SELECT count(*) FROM heap_page_items(get_raw_page('hot', 0)) WHERE lp_flags = 2"
	sql 'CREATE TABLE hot AS SELECT a, 0 v FROM generate_series(1, 112) a' 'CREATE INDEX ON hot (a)' \
		'UPDATE hot SET v = 1' "$redirected" 'SELECT sum(v) FROM hot WHERE a < 10' "$redirected" \
		'SELECT sum(v) FROM hot WHERE a < 10' 'DROP TABLE hot'
}
agrees pruning '^0 9 112 9$' prune

# A new session has counted nothing yet.
counts="SELECT relname, pg_stat_get_xact_numscans(oid), pg_stat_get_xact_tuples_returned(oid),
	pg_stat_get_xact_tuples_fetched(oid), pg_stat_get_xact_blocks_fetched(oid)
	FROM unnest('{t,t_a,t_b,t_id}'::regclass[]) oid, text(oid) relname"
for query in 'a = 7' 'a < 200 AND v % 2 = 0' 'a < 9 OR b = 5' 'a < 60 AND b < 7' 'id BETWEEN 51000 AND 52000' 'a IN (1, 5, 700)'; do
	agrees "the statistics for $query" ' t 0 0 [1-9]' sql BEGIN "SELECT sum(v) FROM t WHERE $query" "$counts"
done
agrees 'the statistics of rescans' ' t 0 0 [1-9].* t_a 3 ' \
	sql BEGIN 'SELECT (SELECT sum(v) FROM t WHERE a = x) FROM generate_series(1, 3) x' "$counts"
create_rows shared 20000
setup "$PARALLEL" 'SET parallel_leader_participation = off' 'SELECT sum(v) FROM shared WHERE a < (SELECT 100)'
ok "the workers' statistics" wait_for "SELECT (idx_scan, idx_tup_fetch) = (1, 2000) FROM pg_stat_user_tables WHERE relname = 'shared'"

pins="SELECT count(*) FROM pg_buffercache WHERE relfilenode = pg_relation_filenode('t') AND pinning_backends > 0"
for move in 1 5000 ALL; do
	idle=(BEGIN 'DECLARE c CURSOR FOR SELECT v FROM t WHERE a < 300' "MOVE $move c" "$pins")
	ok "a cursor that is idle after MOVE $move has no more pins" \
		test "$(in_mode always sql "${idle[@]}")" -le "$(in_mode off sql "${idle[@]}")"
done
idle=(BEGIN 'DECLARE c CURSOR FOR SELECT v FROM t WHERE a < 300 LIMIT 5000' 'MOVE ALL c' "$pins")
ok 'nor has one that reached its LIMIT' test "$(in_mode always sql "${idle[@]}")" -le "$(in_mode off sql "${idle[@]}")"
is 'an error leaves no pin' "$(session 'SELECT sum(1 / (v - 30000)) FROM t WHERE a < 300' "$pins" | xargs)" 'ERROR: division by zero 0'

# read_ahead CONCURRENCY STATEMENT...: how often they ask the kernel for a page, with no page in shared buffers.
read_ahead() {
	local options=(-c "effective_io_concurrency=$1")
	((version < 18)) || options+=(-c io_method=sync)

	"$cluster_ctl" stop "$work/primary"
	: >"$work/primary.log"
	LD_PRELOAD="${LD_PRELOAD:-} $work/log_advice.so" start_server primary "${options[@]}"
	setup "${@:2}"
	grep -c 'read ahead' "$work/primary.log"
}
# The 60 rows are on as many pages, no two of them adjacent.
like 'most pages are asked for before they are read' "$(read_ahead 16 'SELECT sum(v) FROM t WHERE a = 7')" '^[3-6][0-9]$'
like 'by workers too' "$(read_ahead 16 "$PARALLEL" 'SET parallel_leader_participation = off' \
	'SELECT sum(v) FROM t WHERE a = 7')" '^[2-6][0-9]$'
is 'unless that is turned off' "$(read_ahead 0 'SELECT sum(v) FROM t WHERE a = 7')" 0
setup "CREATE FUNCTION mark_all_visible(regclass, int) RETURNS void LANGUAGE c AS '$work/pages'" \
	'CREATE TABLE marked AS SELECT a FROM generate_series(1, 100) a' 'CREATE INDEX ON marked (a)'

pg_basebackup -D "$work/standby" --write-recovery-conf --checkpoint=fast --no-sync || exit
start_server standby -p 5433
catch_up() { PGPORT=5433 wait_for "SELECT pg_last_wal_replay_lsn() >= '$(sql 'SELECT pg_current_wal_lsn()')'"; }

setup 'UPDATE t SET v = v + 1 WHERE a = 0' 'DELETE FROM marked WHERE a > 10' "SELECT mark_all_visible('marked', 0)" CHECKPOINT
hold 'BEGIN; DELETE FROM t WHERE a = 1; SELECT pg_switch_wal()'
catch_up
expected=$(sql 'SET enable_bitmapscan = off' 'SELECT count(*), sum(v) FROM t WHERE a < 300')
PGPORT=5433 agrees 'a standby' "^$expected\$" sql 'SELECT count(*), sum(v) FROM t WHERE a < 300'
is 'a standby plans for workers' "$(PGPORT=5433 scan_of "$PARALLEL" 'SELECT sum(v) FROM t WHERE a < 300')" 'Parallel RadixBitmapScan'
PGPORT=5433 agrees 'a standby, with workers' "^$expected\$" sql "$PARALLEL" 'SELECT count(*), sum(v) FROM t WHERE a < 300'
PGPORT=5433 agrees "a standby does not trust a page's mark" '^55$' sql 'SELECT sum(a) FROM marked WHERE a > 0'
release

done_testing
