#!/usr/bin/env bash
# The pages, WAL and sleep that bench_vacuum_costs expects, against VACUUM's own counts.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'shared_buffers = 128MB' 'bgwriter_lru_maxpages = 0' 'max_parallel_maintenance_workers = 0' \
	'checkpoint_timeout = 1d' 'max_wal_size = 10GB'
((version >= 15)) || skip_all 'VACUUM VERBOSE counts buffers from 15 on'
kb=$(if ((version >= 17)); then echo 128; else echo 1024; fi)

# table ROWS INDEX...: all-visible, but not frozen.
table() {
	local index
	setup 'DROP TABLE IF EXISTS t' "CREATE TABLE t AS SELECT id, hashint4(id) AS hashed, md5(id::text) AS word
		FROM generate_series(1, $1) id"
	for index in "${@:2}"; do setup "CREATE INDEX ON t $index"; done
	setup 'VACUUM t'
}

empty_cache() {
	pg_ctl stop -s -D "$work/primary"
	start_server primary
}

# With these, a second of sleep is 100,000 points of cost.
priced='SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 10000; SET vacuum_cost_page_miss = 2'

# near NAME PERCENT SLACK GOT TRUTH: the slack is for the catalogs and the maps.
near() {
	ok "$1: $4 is within $2% of $5" test $((($4 - $5) ** 2 <= ($5 * $2 / 100 + $3) ** 2)) = 1
}

# judge_cost NAME [SETTINGS] [ARGUMENTS] [STATEMENT]: the statement runs between plan and VACUUM.
judge_cost() {
	local settings="SET maintenance_work_mem = '64MB'; ${2:-}" dirtied wal points hits reads really_dirtied really_wal cost
	read -r dirtied wal points < <(sql "$settings" "$priced" "SELECT sum(pages_dirtied), sum(wal_bytes),
		round(sum(min_seconds) * 1e5) FROM bench_vacuum_costs('t' ${3:+, $3}) WHERE run = 'manual' AND relation = 't'::regclass")
	sql "$settings" "${4:-SELECT}" 'VACUUM (VERBOSE, PROCESS_TOAST false, TRUNCATE false) t' >/dev/null 2>"$work/report"
	read -r hits reads really_dirtied < <(grep 'buffer usage' "$work/report" | tr -cs '0-9' ' ')
	read -r _ _ really_wal _ < <(grep 'WAL usage' "$work/report" | tr -cs '0-9' ' ')
	cost=$((hits + 2 * reads + 20 * really_dirtied))
	near "$1: the pages dirtied" 15 20 "$dirtied" "$really_dirtied"
	near "$1: the WAL" 20 100000 "$wal" "$really_wal"
	near "$1: the cost" 20 500 "$points" "$cost"
	ok "$1: the cost is a minimum" test $((points * 100 <= (cost + 200) * 105)) = 1
}

# The cache and the ring.

for rows in 'hashed % 5 = 0' 'id + 0 < 100000'; do
	for memory in 65536 "$kb"; do
		table 300000 '(id)' '(word)'
		setup "DELETE FROM t WHERE $rows"
		empty_cache
		judge_cost "$rows, $memory kB, uncached" "SET maintenance_work_mem = $memory"
	done
done
for ring in 0 16MB; do
	((version >= 16)) || break
	table 200000 '(word)'
	setup 'DELETE FROM t WHERE hashed % 5 = 0'
	empty_cache
	judge_cost "a ring of $ring" "SET maintenance_work_mem = $kb; SET vacuum_buffer_usage_limit = '$ring'"
done
if ((version >= 17)); then
	# What a parallel VACUUM dirties depends on which process reaches an index first.  So the
	# estimate is held between the extremes: each page once, and a leader that gets no worker.
	table 100000 '(id)' '(hashed)'
	setup 'DELETE FROM t WHERE hashed % 5 = 0'
	empty_cache
	parallel="$PGOPTIONS -c maintenance_work_mem=400 -c max_parallel_maintenance_workers=1"
	read -r dirtied pages < <(PGOPTIONS=$parallel planned "pages_dirtied, pg_total_relation_size('t') / 8192" t)
	alone=$(PGOPTIONS=$parallel sql 'SET max_parallel_workers = 0' 'VACUUM (VERBOSE, PROCESS_TOAST false) t' 2>&1 | grep -oP '\d+(?= dirtied)')
	ok "new workers leave their index in the cache: $dirtied pages dirtied, of $pages to $alone" \
		test $((pages <= dirtied && dirtied * 2 <= alone)) = 1
fi
table 200000 '(hashed)'
setup 'DELETE FROM t WHERE hashed % 3 = 0' CHECKPOINT
judge_cost cached "SET maintenance_work_mem = $kb"
setup 'DELETE FROM t WHERE hashed % 5 = 0'
judge_cost 'cached and dirty'
setup CHECKPOINT
judge_cost 'a purge' '' "delete_where => 'hashed % 7 = 0'" 'DELETE FROM t WHERE hashed % 7 = 0'
setup CHECKPOINT
judge_cost 'a share that is yet to die' '' 'dead_fraction => 0.09' 'DELETE FROM t WHERE hashed % 11 = 0'
setup "ALTER SYSTEM SET shared_buffers = '4MB'"
table 200000 '(id)'
empty_cache
judge_cost 'a purge that is larger than the cache' '' "delete_where => 'hashed % 7 = 0'" 'DELETE FROM t WHERE hashed % 7 = 0'
setup 'ALTER SYSTEM RESET shared_buffers'
empty_cache

# Freezing.

freeze='SET vacuum_freeze_min_age = 0'
table 200000 '(id)'
setup CHECKPOINT
judge_cost 'aggressive, with no row old enough' 'SET vacuum_freeze_table_age = 0'
judge_cost 'aggressive by multixact age' "$freeze; SET vacuum_multixact_freeze_table_age = 0"
judge_cost 'frozen already' "$freeze; SET vacuum_freeze_table_age = 0"
table 100000
setup 'SELECT txid_current()' "DO \$\$ BEGIN FOR i IN 1..1000 LOOP PERFORM txid_current(); COMMIT; END LOOP; END \$\$" \
	'INSERT INTO t SELECT * FROM t' 'VACUUM t'
empty_cache
judge_cost 'half of the rows are old enough' 'SET vacuum_freeze_min_age = 500; SET vacuum_freeze_table_age = 0'
if ((version >= 18)); then
	setup 'DROP TABLE t' 'CREATE TABLE t WITH (fillfactor = 10) AS SELECT generate_series(1, 200000) id' 'VACUUM t' CHECKPOINT
	judge_cost 'eager scanning' "$freeze"
fi

setup 'CREATE DATABASE model IS_TEMPLATE true'
PGDATABASE=model setup 'CREATE EXTENSION bench_radix_tree'
PGDATABASE=model table 100000
setup CHECKPOINT
like 'autovacuum freezes a template' "$(PGDATABASE=model RUN=autovacuum planned \
	"round(pages_dirtied * 8192.0 / pg_relation_size('t')), note" t)" '^1 .*aggressive'
is 'a manual VACUUM does not' "$(PGDATABASE=model planned pages_dirtied t)" 0

# Other kinds of index.

table 100000 'USING hash (word)' 'USING gist (point(id, hashed))' 'USING gin ((ARRAY[id % 7, hashed % 5000 + 10000]))'
setup 'DELETE FROM t WHERE hashed % 20 = 0'
empty_cache
judge_cost 'hash, GiST and GIN'
setup 'DELETE FROM t WHERE id + 0 < 10000' CHECKPOINT
judge_cost 'the same, with the oldest rows deleted'

table 100000 'USING spgist (int4range(id, id + 1))'
setup 'DELETE FROM t WHERE id + 0 < 10000' CHECKPOINT
judge_cost 'SP-GiST, with the oldest rows deleted'

table 100000 'USING hash ((id % 50))'
setup 'DELETE FROM t WHERE hashed % 10 = 0' CHECKPOINT
judge_cost 'a hash index with long chains'
setup 'DELETE FROM t WHERE hashed % 2 = 0' CHECKPOINT
judge_cost 'the same, with half of its rows deleted'
setup 'DELETE FROM t WHERE id + 0 < 20000' CHECKPOINT
judge_cost 'the same, with the oldest rows deleted'

for key in 'ARRAY[word]' 'ARRAY[id]' 'ARRAY[hashed % 3000, id % 5]'; do
	table 50000 "USING gin (($key)) WITH (gin_pending_list_limit = 100000)"
	setup 'INSERT INTO t SELECT id, hashint4(id), md5(id::text) FROM generate_series(50001, 90000) id' CHECKPOINT
	judge_cost "a pending list of $key"
done

table 50000 'USING gin ((ARRAY[md5(id::text)::uuid]))'
setup 'INSERT INTO t SELECT id, hashint4(id), md5(id::text) FROM generate_series(50001, 50040) id' CHECKPOINT
judge_cost 'a short pending list, of keys that we cannot place'

# A temporary table is charged for its visits alone.

read -r points visits dirtied < <(sql 'CREATE TEMP TABLE own AS SELECT generate_series(1, 50000) id' 'CREATE INDEX ON own (id)' \
	'DELETE FROM own WHERE id % 2 = 0' "$priced" 'SET vacuum_cost_page_dirty = 10000' \
	"SELECT round(min_seconds * 1e5), pages_read, pages_dirtied FROM bench_vacuum_plan('own')")
ok "a temporary table: $points points for $visits visits and $dirtied dirtied" test $((points >= visits && points <= 2 * visits)) = 1

# Whose settings count.  The table is cached, or each plan would leave a little more of it there.

table 200000 '(id)' '(hashed)'
setup 'DELETE FROM t WHERE hashed % 3 = 0' CHECKPOINT
seconds() { RUN=$1 planned min_seconds t; }
seconds autovacuum >/dev/null
usual=$(seconds autovacuum)
is 'a manual VACUUM has no delay' "$(seconds manual)" 0
within "with autovacuum's, it takes as long" 3 "$(PGOPTIONS='-c vacuum_cost_delay=2' seconds manual)" "$usual"
within "the session's limit is not autovacuum's" 3 "$(PGOPTIONS='-c vacuum_cost_limit=50' seconds autovacuum)" "$usual"
setup 'ALTER DATABASE postgres SET vacuum_cost_limit = 400'
within "the database's is" 3 "$(RUN=autovacuum planned 'min_seconds * 2' t)" "$usual"
setup 'ALTER TABLE t SET (autovacuum_vacuum_cost_limit = 100, autovacuum_vacuum_cost_delay = 5)'
within "and the table's options come first" 3 "$(RUN=autovacuum planned 'min_seconds / 5' t)" "$usual"

# The failsafe needs no index to turn the delay off.  The lock keeps autovacuum away.

table 50000
setup 'DELETE FROM t WHERE hashed % 3 = 0' 'ALTER SYSTEM SET autovacuum_freeze_max_age = 100000' 'CREATE UNLOGGED TABLE burnt ()'
empty_cache
hold 'BEGIN; LOCK t IN SHARE UPDATE EXCLUSIVE MODE'
setup "DO \$\$ BEGIN FOR i IN 1..110000 LOOP BEGIN INSERT INTO burnt DEFAULT VALUES; RAISE EXCEPTION '';
	EXCEPTION WHEN raise_exception THEN END; END LOOP; END \$\$"
is 'an old table has a delay' "$(PGOPTIONS='-c vacuum_cost_delay=2' planned 'min_seconds > 0' t)" t
is 'but not in the failsafe' "$(PGOPTIONS='-c vacuum_cost_delay=2 -c vacuum_failsafe_age=0' planned 'min_seconds, pages_dirtied > 0' t)" '0 t'
release

done_testing
