#!/usr/bin/env bash
# On a patched server the extension's rivals are still core's, and its advice follows the setting.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

create_cluster 'min_parallel_index_scan_size = 0' 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0' \
	'autovacuum_vacuum_cost_delay = 0'
setup 'CREATE DATABASE original'
PGDATABASE=original
setup 'CREATE EXTENSION bench_radix_tree' \
	'CREATE UNLOGGED TABLE t WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 700000) id' \
	'CREATE INDEX ON t (id)' 'CREATE INDEX second ON t ((id / 9))' 'DELETE FROM t WHERE hashint4(id) % 3 = 0' \
	'SELECT count(*) FROM t WHERE id + 0 < 0'

# The model knows only core's store, and is exact.
core_sizes="SELECT store, peak_bytes FROM bench_vacuum_advice('t', '64kB', use_model => :model) WHERE store LIKE 'core%'"
raced="SELECT store, peak_bytes FROM bench_vacuum_table('t', stores => '{core_tidstore,core_tidstore_shared}')"
raced_under_core=$(sql 'SET dead_tid_store = core' 'SET bench_radix_tree.repeats = 1' "$raced")
like "core's stores are raced" "$raced_under_core" '^core_tidstore [0-9]+.core_tidstore_shared [0-9]+$'
is "with art too, they are core's" "$(sql 'SET bench_radix_tree.repeats = 1' "$raced")" "$raced_under_core"
is 'and so are those of the advice' "$(sql "${core_sizes/:model/false}")" "$(sql "${core_sizes/:model/true}")"

bitmaps="SELECT store, lossy_pages FROM bench_bitmap(10000, 50, '{0.01}', work_mem => '64kB') WHERE store = 'tidbitmap'"
is "and so is the bitmap" "$(sql 'SET bench_radix_tree.repeats = 1' "$bitmaps")" \
	"$(sql 'SET bench_radix_tree.repeats = 1' 'SET tid_bitmap = core' "$bitmaps")"

# judge_store SETTING WORKERS NAME: real VACUUM makes one pass at one_pass_kb, and more below it.
judge_store() {
	local -x PGOPTIONS="$PGOPTIONS -c dead_tid_store=$1 -c max_parallel_maintenance_workers=$2"
	local store one_pass

	copy_database original
	read -r store one_pass < <(sql "SELECT store, one_pass_kb FROM bench_vacuum_advice('t') WHERE is_current")
	is "$1, $2 workers: is_current" "$store" "$3"
	judge "$3 at ${one_pass}kB" t '.* 1 f$' "$one_pass"
	copy_database original
	like "$3: the ranking" "$(sql "SET maintenance_work_mem = $((one_pass - 1))" \
		"SELECT vacuum_passes > 1, shared_memory_bytes >= 256 * 1024 FROM bench_vacuum_ranking('t')")" \
		"^t $( (($2 > 0)) && echo t || echo f)$"
	judge "$3 at 1kB less" t ".* ($SEVERAL) f$" $((one_pass - 1))
}

judge_store core 0 core_tidstore
judge_store art 0 tidstore
judge_store art 1 tidstore_shared
judge_store checked 0 checked
judge_store checked 1 checked_shared

# judge_heap_workers SETTING WORKERS NAME: one_pass_kb is then a bound, but not a loose one.
judge_heap_workers() {
	local -x PGOPTIONS="$PGOPTIONS -c dead_tid_store=$1 -c max_parallel_maintenance_workers=$2 -c min_parallel_table_scan_size=0"
	local store one_pass

	copy_database original
	setup 'DROP INDEX second'
	read -r store one_pass < <(sql "SELECT store, one_pass_kb FROM bench_vacuum_advice('t') WHERE is_current")
	is "$1, $2 heap workers: is_current" "$store" "$3"
	is 'the plan agrees, and autovacuum has no workers' "$(sql "SELECT bool_and((one_pass_kb = $one_pass) = (run = 'manual')),
		bool_and((coalesce(note, '') ~ 'heap workers') = (run = 'manual')) FROM bench_vacuum_plan('t', sample_pages => NULL)")" 't t'
	like 'without them the store is local' "$(sql 'SET parallel_heap_vacuum = off' \
		"SELECT store FROM bench_vacuum_advice('t') WHERE is_current")" "^${3%_shared}$"
	judge "$3 at ${one_pass}kB" t '.* 1 f$' "$one_pass"
	like 'and it had those workers' "$(<"$work/report")" "launched $2 parallel vacuum workers? for heap scanning"

	copy_database original
	setup 'DROP INDEX second'
	like "$3 at two thirds of that" "$(vacuumed t $((one_pass * 2 / 3)))" " ($SEVERAL) f$"
}

judge_heap_workers art 1 tidstore_shared
judge_heap_workers art 2 tidstore_shared
judge_heap_workers checked 1 checked_shared

# Autovacuum has its own value of the setting, whatever the session that asks has.
copy_database original
setup 'ALTER DATABASE copy SET maintenance_work_mem = 64'
ask="SELECT autovacuum_passes FROM bench_vacuum_ranking('t')"
with_art=$(PGOPTIONS='-c dead_tid_store=checked' sql "$ask")
is "by default it is art's" "$with_art" "$(sql 'SET max_parallel_maintenance_workers = 0' \
	"SELECT index_passes FROM bench_vacuum_advice('t') WHERE store = 'tidstore'")"
setup 'ALTER DATABASE copy SET dead_tid_store = checked' 'DELETE FROM t WHERE id < 200'
passes=$(sql 'SET dead_tid_store = art' "$ask")
setup 'ALTER TABLE t SET (autovacuum_enabled = on, autovacuum_vacuum_scale_factor = 0)' \
	'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
logged="substring(pg_read_file('$work/primary.log') FROM 'automatic vacuum of table \"copy.public.t\": index scans: (\d+)')"
wait_for "SELECT $logged IS NOT NULL"
is 'autovacuum makes the passes foretold' "$(sql "SELECT $logged, $passes > $with_art")" "$passes t"

done_testing
