#!/usr/bin/env bash
# What PostgreSQL 19 changed: parallel autovacuum, its scores, and the mode of a running
# VACUUM.  Real autovacuum is the judge.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0' 'autovacuum_vacuum_cost_delay = 0' \
	'autovacuum_work_mem = 1MB' 'min_parallel_index_scan_size = 64kB' 'autovacuum_freeze_max_age = 100000'

# due_table NAME [OPTION]: three indexes of 60 pages, and dead rows on 20 pages of 98.
due_table() {
	setup "CREATE TABLE $1 WITH (autovacuum_vacuum_scale_factor = 0 ${2:+, $2}) AS SELECT generate_series(1, 22000) id" \
		"CREATE INDEX ON $1 (id)"{,,} "VACUUM ANALYZE $1" "DELETE FROM $1 WHERE id + 0 <= 20 * 226"
	wait_for_statistic "$1" 'n_tup_del > 0'
}

# reconfigure SETTING VALUE
reconfigure() {
	setup "ALTER SYSTEM SET $1 = '$2'" 'SELECT pg_reload_conf()'
	wait_for "SELECT current_setting('$1') = '$2'"
}

is_parallel() { RUN=$1 planned 'shared_memory_bytes > 0' "$2"; }

due_table t
is 'by default only a manual VACUUM is parallel' "$(is_parallel autovacuum t) $(is_parallel manual t)" 'f t'
if ((version < 19)); then
	skip 'parallel autovacuum' 'it needs PostgreSQL 19'
	done_testing
	exit
fi

# The score orders the tables that are due, and leaves the threshold where it was.

create_table edge 1000
setup 'ALTER TABLE edge SET (autovacuum_vacuum_insert_threshold = -1)'
due_and_score() {
	setup "DELETE FROM edge WHERE id <= $1"
	wait_for_statistic edge "n_tup_del = $1"
	echo "$(RUN=autovacuum planned "note LIKE '%due now%'" edge "moment => 'threshold'")" \
		"$(sql "SELECT vacuum_score > 1 FROM pg_stat_autovacuum_scores WHERE relname = 'edge'")"
}
is 'a table at its threshold is not due' "$(due_and_score 250)" 'f f'
is 'one more dead row makes it so' "$(due_and_score 251)" 't t'

# Whose settings count.

reconfigure autovacuum_max_parallel_workers 2
is 'the setting makes autovacuum parallel' "$(is_parallel autovacuum t)" t
for setting in max_parallel_maintenance_workers=0 min_parallel_index_scan_size=1GB; do
	is "the session's $setting is not autovacuum's" \
		"$(PGOPTIONS="-c $setting" && echo "$(is_parallel autovacuum t) $(is_parallel manual t)")" 't f'
done
setup "ALTER DATABASE postgres SET min_parallel_index_scan_size = '1GB'"
is "the database's is" "$(PGOPTIONS='-c min_parallel_index_scan_size=0' is_parallel autovacuum t)" f
setup 'ALTER DATABASE postgres RESET ALL'

like 'its shared memory is counted, at its own setting' \
	"$(PGOPTIONS='-c max_parallel_maintenance_workers=0' sql "SELECT current_bytes, reason
		FROM bench_vacuum_settings('now') WHERE name = 'shared_memory'")" \
	"^$(RUN=autovacuum planned shared_memory_bytes t) .*VACUUM of t .*each autovacuum worker can map"

# The processes sleep side by side.
due_table slow 'autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1'
seconds_with() {
	setup "ALTER TABLE slow SET (autovacuum_parallel_workers = $1)"
	RUN=autovacuum planned 'round(min_seconds)' slow
}
read -r none one two many <<<"$(for n in 0 1 2 9; do seconds_with $n; done | xargs)"
ok "each worker shortens the sleep: $none, $one, $two" test "$none" -gt "$one" -a "$one" -gt "$two"
reconfigure autovacuum_max_parallel_workers 1
is 'the option cannot raise the setting' "$many $(seconds_with 9)" "$two $one"
setup 'DROP TABLE slow'

# A running VACUUM tells its mode, whatever its options and settings are.  A cursor's pin
# stops it at the first page.

# run_pinned TABLE COLUMNS STATEMENT...: sets "row" to those of the running row.
run_pinned() {
	hold "BEGIN; DECLARE c CURSOR FOR SELECT FROM $1; FETCH c"
	sql "${@:3}" 2>"$work/report" &
	wait_for_pin
	row=$(RUN=running planned "$2" "$1")
	release
	wait $!
}

create_table visible 22000
run_pinned visible pages_read 'VACUUM (FREEZE, VERBOSE) visible'
like "FREEZE reads $row all-visible pages" "$(<"$work/report")" " $row scanned"

due_table old
setup "UPDATE pg_class SET relfrozenxid = '4294000000' WHERE relname = 'old'"
run_pinned old 'index_passes, min_seconds' 'SET vacuum_failsafe_age = 0' 'VACUUM (FREEZE) old'
like 'the failsafe skips the indexes' "$row $(<"$work/report")" '^0 0 .*as a failsafe after 0 index scans'
setup 'DROP TABLE old'

# Real autovacuum, with less memory than an empty shared store takes.

reconfigure autovacuum_max_parallel_workers 2
reconfigure autovacuum_work_mem 128kB
due_table serial 'autovacuum_parallel_workers = 0'
due_table limited 'autovacuum_parallel_workers = 1'
declare -A passes workers=([t]=2 [serial]=0 [limited]=1)
for table in "${!workers[@]}"; do
	passes[$table]=$(RUN=autovacuum planned index_passes "$table")
	is "the ranking of $table agrees" \
		"$(sql "SELECT autovacuum_passes FROM bench_vacuum_ranking('$table')")" "${passes[$table]}"
done
is 'the shared store is full after each page' "${passes[t]} ${passes[serial]}" '20 1'

hold 'BEGIN; SET enable_seqscan = off; DECLARE c CURSOR FOR SELECT id FROM t WHERE id > 10000 ORDER BY id; FETCH c'
reconfigure autovacuum on
wait_for_pin
like 'while it runs' "$(RUN=running planned 'index_passes, shared_memory_bytes, note' t)" \
	"^${passes[t]} 262144 .*autovacuum worker"
release

for table in "${!workers[@]}"; do
	report="substring(pg_read_file('$work/primary.log') FROM 'public.$table\": (index scans.*?)system usage')"
	wait_for "SELECT $report IS NOT NULL"
	is "autovacuum of $table makes those passes, with ${workers[$table]} workers" \
		"$(sql "SELECT substring(r FROM 'scans: (\d+)'), coalesce(substring(r FROM 'index vacuum: (\d+) planned'), '0') FROM $report r")" \
		"${passes[$table]} $((passes[$table] * workers[$table]))"
done

done_testing
