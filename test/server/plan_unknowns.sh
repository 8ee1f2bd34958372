#!/usr/bin/env bash
# The plan says what it cannot know, and when autovacuum will not come.  Real VACUUM and
# autovacuum are the judges.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0' 'autovacuum_vacuum_cost_delay = 0' \
	'autovacuum_max_workers = 40' 'autovacuum_work_mem = 64MB'

# filled NAME [OPTIONS]: 10,000 rows, just vacuumed, with statistics that say so.
filled() {
	setup "CREATE TABLE $1 (id int PRIMARY KEY, v int) ${2:+WITH ($2)}" "INSERT INTO $1 SELECT generate_series(1, 10000), 0"
	wait_for_statistic "$1" 'n_tup_ins = 10000'
	setup "VACUUM ANALYZE $1"
	wait_for_statistic "$1" 'vacuum_count = 1 AND analyze_count = 1'
}

# change TABLE STATEMENT CONDITION
change() {
	setup "$2"
	wait_for_statistic "$1" "$3"
}

at_threshold() { RUN=autovacuum planned 'dead_items, note' "$1" "moment => 'threshold' ${2:+, $2}"; }
guessed() { planned "${2:-dead_items}" "$1" 'sample_pages => 0'; }

# autovacuumed TABLE: the dead items of its first autovacuum, with those that another worker's snapshot held back.
autovacuumed() {
	local report="substring(pg_read_file('$work/primary.log') FROM 'vacuum of table \"postgres.public.$1\": (.*?)system usage')"
	wait_for "SELECT $report IS NOT NULL"
	sql "SELECT coalesce(substring(r FROM '(\d+) dead item')::int, 0) + substring(r FROM '(\d+) are dead but')::int FROM $report r"
}

# From the statistics alone.

filled hot 'fillfactor = 40'
change hot 'UPDATE hot SET v = 1' 'n_tup_hot_upd = 10000'
is 'HOT updates leave no item' "$(guessed hot) $(planned dead_items hot)" '0 0'
like 'nor will more of them' "$(at_threshold hot 'scale => 10')" '^0 '
change hot 'BEGIN; INSERT INTO hot SELECT generate_series(-200, -1); ROLLBACK' 'n_tup_ins = 10200'
is 'inserts that were rolled back do' "$(guessed hot)" 200
change hot 'DELETE FROM hot WHERE id <= 3000' 'n_tup_del = 3000'
is 'the statistics do not tell what is held' "$(guessed hot 'held_items IS NULL')" t
guess=$(guessed hot)
is 'beside deletes: VACUUM agrees' "$guess 1" "$(items_and_passes hot 1024)"

filled reset
change reset 'DELETE FROM reset WHERE id % 4 = 0' 'n_tup_del = 2500'
change reset "SELECT pg_stat_reset_single_table_counters('reset'::regclass)" 'n_tup_del = 0'
like 'after a reset' "$(guessed reset 'status, dead_items IS NULL, note')" '^skipped t its statistics .* were lost'
change reset 'DELETE FROM reset WHERE id = 1' 'n_tup_del = 1'
is 'a later change does not bring them back' "$(guessed reset status)" skipped

# When autovacuum starts.

filled log
filled rare
filled off 'autovacuum_enabled = off'
change rare 'DELETE FROM rare WHERE id <= 50' 'n_tup_del = 50'
change off 'DELETE FROM off WHERE id % 2 = 0' 'n_tup_del = 5000'
like 'a log' "$(at_threshold log)" '^0 it has had no update or delete'
like 'at any scale' "$(at_threshold log 'scale => 5000')" '^0 '
like 'a log with a few deletes' "$(at_threshold rare)" '^(5|6)[0-9] it has had few'
like 'autovacuum is off for the server' "$(RUN=autovacuum planned note rare)" 'will not run.*off for this server'

setup 'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
wait_for "SELECT current_setting('autovacuum') = 'on'"
like 'or for the table' "$(RUN=autovacuum planned note off)" 'will not run.*off for this table'
is 'which is no news for a manual VACUUM, or another table' \
	"$(planned "note LIKE '%will not run%' IS TRUE" off) $(RUN=autovacuum planned "note LIKE '%will not run%' IS TRUE" rare)" 'f f'
read -r items note < <(at_threshold reset)
like 'a table whose counters were reset is not due' "$note" 'it is not due.* only 1 of the 2501.*lower bound.* 1 s \(autovacuum_naptime\)'

setup 'INSERT INTO log SELECT generate_series(10001, 14000)'
is 'autovacuum of the log finds nothing' "$(autovacuumed log)" 0
is 'and has passed over the other two' \
	"$(sql "SELECT sum(autovacuum_count) FROM pg_stat_user_tables WHERE relname IN ('off', 'reset')")" 0

# Far fewer deletes than its threshold bring an ANALYZE, which finds the dead rows.
setup "DELETE FROM reset WHERE id IN (SELECT id FROM reset LIMIT $items - 2501)"
is "it comes at the $items items that were forecast" "$(autovacuumed reset) $((items < 2501 + 2000))" "$items 1"
setup 'ALTER SYSTEM SET autovacuum = off' 'SELECT pg_reload_conf()'
wait_for "SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type LIKE 'autovacuum%'"

# The settings.

settings() { sql "SELECT reason FROM bench_vacuum_settings('now') WHERE name = '$1'" 2>&1; }
like 'all workers that can run are counted' "$(settings autovacuum_work_mem)" \
	"$(if ((version >= 18)); then echo '16 autovacuum workers can take 1024 MB'; else echo '40 autovacuum workers can take 2560 MB'; fi)"
hold 'CREATE TEMP TABLE mine (id int)'
like "another session's temporary table is no loss" "$(settings maintenance_work_mem)" '^[^:]* is enough'
release
hold 'BEGIN; LOCK off'
reason=$(settings maintenance_work_mem)
release
like 'a locked table is' "$reason" '^WARNING: .*too low, as 1 relation.*For off, .*holds a lock.*lower bound'
is 'and then nothing is called enough' "$(grep -c enough <<<"$reason")" 0

# GIN.

setup 'CREATE UNLOGGED TABLE tagged AS SELECT generate_series(1, 200000) id' 'CREATE INDEX "By tag" ON tagged USING gin ((ARRAY[id % 2]))' \
	'DELETE FROM tagged'
warned() { planned "index_passes > 1, note LIKE '%GIN index \"By tag\" has fastupdate on%' IS TRUE" tagged "'$1'"; }
is 'several passes over a GIN index get a warning, and one does not' "$(warned 64kB) $(warned 64MB)" 't t f f'
setup 'ALTER INDEX "By tag" SET (fastupdate = off)'
is 'nor do they without a pending list' "$(warned 64kB)" 't f'

# A crash.

is 'before a crash the statistics know' "$(guessed off)" 5000
is 'unless track_counts is off' "$(PGOPTIONS='-c track_counts=off' guessed off status)" skipped
setup CHECKPOINT
"$cluster_ctl" stop "$work/primary" immediate
start_server primary
is 'after it they do not' "$(guessed off 'status, dead_items IS NULL, index_passes IS NULL')" 'skipped t t'
change off 'ANALYZE off' 'analyze_count = 1'
guess=$(guessed off)
is 'until an ANALYZE: VACUUM agrees' "$guess 1" "$(items_and_passes off 1024)"

done_testing
