#!/usr/bin/env bash
# Reading a table leaves no trace: no dirty buffer, no WAL, no evicted cache,
# no lock, no memory.  So it works on a standby too.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster 'shared_buffers = 16MB' 'wal_receiver_status_interval = 1'
calls=("bench_vacuum_advice('t')" "bench_vacuum_ranking('t')" "bench_vacuum_table('t', '{tidstore}')")

# usage QUERY FIELD...: sums those counters of EXPLAIN.  A first run on a clean
# table sets the catalogs' hint bits.
usage() {
	sql "SELECT FROM ${1/\'t\'/\'clean\'}" \
		"EXPLAIN (ANALYZE, BUFFERS, WAL, FORMAT YAML) SELECT count(*) FROM $1" |
		FIELDS=$(IFS='|' && echo "${*:2}") perl -ne '
			$sum += $1, $n++ if /^ {4}(?:$ENV{FIELDS}): (\d+)/; last if /Planning/;
			END { print $n ? $sum : "missing" }'
}

create_table clean 10
create_table t 1000000
pages=$(sql "SELECT relpages FROM pg_class WHERE relname = 't'")
setup 'SELECT FROM bench_vacuum_advice()' 'VACUUM FREEZE'

# From 16 on, a bulk load can leave empty pages at the end, and those are never all-visible.
empty=$((pages - $(sql 'SELECT (max(ctid)::text::point)[0] + 1 FROM t')))
blocks=$(usage "${calls[0]}" 'Shared Hit Blocks' 'Shared Read Blocks')
ok "all-visible pages are skipped: it reads $blocks, and $empty are empty" test $((blocks - empty)) -lt 50

setup 'DELETE FROM t WHERE id % 4 = 0' 'BEGIN' 'INSERT INTO t VALUES (0)' 'ROLLBACK' 'CHECKPOINT'
file=$work/primary/$(sql "SELECT pg_relation_filepath('t')")
before=$(cksum "$file"*)
for call in "${calls[@]}"; do
	is "$call dirties nothing and writes no WAL" "$(usage "$call" 'Shared Dirtied Blocks' 'WAL Records')" 0
	is "$call leaves no lock and takes no xid" \
		"$(sql BEGIN "SELECT count(*) > 0 FROM $call" "SELECT count(*) FROM pg_locks
			WHERE relation::regclass::text IN ('t', 't_id_idx') OR locktype = 'transactionid'")" $'t\n0'
done
setup CHECKPOINT
is 'the files are unchanged' "$(cksum "$file"*)" "$before"

for call in "${calls[@]:0:2}"; do
	blocks=$(usage "$call" 'Shared Hit Blocks' 'Shared Read Blocks')
	ok "$call reads $pages pages once, and some catalogs: $blocks" test "$blocks" -ge "$pages" -a "$blocks" -lt $((pages + 100))
done

create_table cached 100000
setup 'SELECT count(*) FROM cached' "SELECT FROM ${calls[0]}" "SELECT FROM ${calls[0]}" "SELECT FROM ${calls[0]}"
is 'a table twice the size of the cache evicts no other' "$(usage cached 'Shared Read Blocks')" 0

hold 'BEGIN; LOCK t IN EXCLUSIVE MODE'
for call in "${calls[@]}"; do
	ok "$call needs only AccessShareLock" sql "SET lock_timeout = '5s'" "SELECT FROM $call"
done
release

is '250,000 dead items need less than 6 bytes each' \
	"$(sql "SET bench_radix_tree.memory_limit = '1MB'" "SELECT dead_items FROM ${calls[0]} WHERE is_current")" 250001

held_memory='SELECT sum(total_bytes) FROM pg_backend_memory_contexts'
repeat="DO \$\$ BEGIN FOR i IN 1..200 LOOP
	PERFORM bench_vacuum_advice('cached'), bench_vacuum_ranking('cached');
	BEGIN PERFORM bench_vacuum_advice('cached_id_idx'); EXCEPTION WHEN wrong_object_type THEN END;
	END LOOP; END \$\$"
setup 'DELETE FROM cached WHERE id % 10000 = 0'
read -r first second < <(sql "$repeat" "$held_memory" "$repeat" "$held_memory" | xargs)
ok 'many calls leak no memory' test "$second" -lt $((first + 16384))

for call in "${calls[@]}"; do
	fails "$call answers a timeout" 1 'statement timeout' \
		sql 'SET statement_timeout = 50' "SELECT FROM generate_series(1, 10000) n, ${call/\'t\'/(\'t\' || repeat(\' \', n))::regclass}"
done

# A standby.

create_table scratch 1000 UNLOGGED
pg_basebackup -D "$work/standby" -R -c fast --no-sync || exit
start_server standby -p 5433

catch_up() {
	local position
	position=$(sql 'SELECT pg_current_wal_flush_lsn()')
	PGPORT=5433 wait_for "SELECT pg_last_wal_replay_lsn() >= '$position'"
}

setup 'DELETE FROM t WHERE id + 0 <= 100000'
catch_up
is 'a standby gives the advice of its primary' "$(PGPORT=5433 advised t 1024)" "$(advised t 1024)"
is 'a standby simulates the pass' "$(PGPORT=5433 sql "SELECT dead_tids, matches > 0 FROM ${calls[2]}")" '325001 t'
is 'a standby says what it cannot know' \
	"$(PGPORT=5433 sql "SELECT bool_and(note LIKE '%standby%') FROM bench_vacuum_advice()")" t
like 'a standby skips an unlogged table, and says so' \
	"$(PGPORT=5433 sql "SELECT count(*) FROM bench_vacuum_ranking() WHERE relation = 'scratch'::regclass" 2>&1)" \
	'^WARNING:  skipped 1 table: a standby cannot read unlogged tables.*It is scratch\..0$'
for call in "${calls[@]}"; do
	PGPORT=5433 fails "$call refuses an unlogged table on a standby" 1 'unlogged relation "scratch" during recovery' \
		sql "SELECT FROM ${call/\'t\'/\'scratch\'}"
done

PGPORT=5433 setup 'ALTER SYSTEM SET hot_standby_feedback = on' 'SELECT pg_reload_conf()'
PGPORT=5433 hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
next_xid=$(sql 'SELECT pg_snapshot_xmax(pg_current_snapshot())')
wait_for "SELECT backend_xmin::text = '$next_xid' FROM pg_stat_replication"
setup 'DELETE FROM t WHERE id + 0 > 900000'
catch_up
like 'a standby gives an upper bound' "$(PGPORT=5433 advised t 1024)" '^400001 [0-9]+ 0 '
judge "a standby's feedback holds the primary back" t '325001 [0-9]+ 75000 '
PGPORT=5433 release

done_testing
