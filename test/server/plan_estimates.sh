#!/usr/bin/env bash
# The estimates of bench_vacuum_plan, against a full scan, a larger table and real autovacuum.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0' 'autovacuum_vacuum_cost_delay = 0'

# 30,000 pages of 32 rows, so that the store is well over its smallest size on every version.
pages=30000
setup "CREATE UNLOGGED TABLE large AS SELECT id, ''::char(212) FROM generate_series(0, $pages * 32 - 1) id" \
	'CREATE UNLOGGED TABLE small AS SELECT * FROM large WHERE id < 96000' \
	'CREATE INDEX ON large (id)' 'CREATE INDEX ON small (id)'

# "place" runs from 0 to 1 through the table.
declare -A patterns=(
	[even]='abs(hashint4(id) % 100) < 40'
	[clustered]='abs(hashint4(id / 3000) % 100) < 40'
	[skewed]='abs(hashint4(id) % 1000) < 1000 * (1 - place) ^ 2'
)
for pattern in "${!patterns[@]}"; do
	setup 'DROP TABLE IF EXISTS t, tenth' 'CREATE UNLOGGED TABLE t AS TABLE large' 'CREATE UNLOGGED TABLE tenth AS TABLE small' \
		'CREATE INDEX ON t (id)' 'CREATE INDEX ON tenth (id)' \
		"DELETE FROM t WHERE ${patterns[$pattern]/place/id / 960000.0}" \
		"DELETE FROM tenth WHERE ${patterns[$pattern]/place/id / 96000.0}"
	read -r items truth < <(planned 'dead_items, one_pass_kb' t)
	read -r sampled_items sampled note < <(planned 'dead_items, one_pass_kb, note' t "sample_pages => $((pages / 20))")
	within "$pattern, from 5%" 20 "$sampled" "$truth"
	[[ $note =~ likely\ error\ of\ dead_items\ is\ ([0-9]+)% ]]
	within "$pattern, by twice the stated error" $((2 * BASH_REMATCH[1])) "$sampled_items" "$items"
	within "$pattern, from a tenth" 20 "$(planned one_pass_kb tenth 'scale => 10')" "$truth"

	# Ten times the table is replayed whole, and 400 times as a miniature.
	read -r kb passes < <(planned 'one_pass_kb, index_passes' t "'1MB', scale => 10")
	read -r huge_kb huge_passes < <(planned 'coalesce(one_pass_kb, 0), index_passes' t "'1MB', scale => 400")
	within "$pattern, a miniature's memory" 15 "$huge_kb" $((kb * 40))
	within "$pattern, its passes" 25 "$huge_passes" $((passes * 40))
done

# With no visibility map, every block that is fetched is one of the table's pages.  From 19
# on a DELETE makes an empty one.
map=$work/primary/$(sql "SELECT pg_relation_filepath('t')")_vm
if [[ -e $map ]]; then
	pg_ctl stop -s -D "$work/primary"
	rm "$map"
	start_server primary
fi
for sample in 0 100; do
	is "a sample of $sample pages reads no more" "$(sql BEGIN "SELECT FROM bench_vacuum_plan('t', sample_pages => $sample)" \
		"SELECT pg_stat_get_xact_blocks_fetched('t'::regclass)" | xargs)" $sample
done

setup 'VACUUM large'
read -r items kb < <(planned 'dead_items, one_pass_kb' large 'dead_fraction => 0.3')
setup 'DELETE FROM large WHERE abs(hashint4(id) % 100) < 30'
read -r true_items true_kb < <(planned 'dead_items, one_pass_kb' large)
within 'dead_fraction, items' 1 "$items" "$true_items"
within 'dead_fraction, memory' 10 "$kb" "$true_kb"
is 'a share that is dead already adds nothing' "$(planned dead_items large 'dead_fraction => 0.1')" "$true_items"
wait_for_statistic large 'n_dead_tup > 0'
read -r status items kb < <(planned 'status, dead_items, one_pass_kb' large 'sample_pages => 0')
is 'from the statistics alone' "$status $items" "estimated $true_items"
within 'their memory' 10 "$kb" "$true_kb"

# The triggers.  Autovacuum is still off.

# quiet_table NAME ROWS OPTIONS: just vacuumed, with statistics that say so.
quiet_table() {
	setup "CREATE TABLE $1 (id int PRIMARY KEY, v int, unindexed int) WITH ($3)" "CREATE INDEX ON $1 (v)" \
		"INSERT INTO $1 SELECT generate_series(1, $2), 0, 0"
	wait_for_statistic "$1" "n_tup_ins = $2"
	setup "VACUUM ANALYZE $1"
	wait_for_statistic "$1" 'vacuum_count = 1'
}

at_threshold() {
	RUN=autovacuum planned 'dead_items, note' "$1" "moment => 'threshold' ${2:+, $2}"
}

# It has had updates, or it would be taken for a log.
quiet_table q 100000 'fillfactor = 100'
setup 'UPDATE q SET v = 1 WHERE id <= 2000'
wait_for_statistic q 'n_tup_upd = 2000'
setup 'VACUUM (ANALYZE, INDEX_CLEANUP on) q'
wait_for_statistic q 'analyze_count = 2'
like "the server's settings" "$(at_threshold q)" '^20051 autovacuum starts at 20051 dead rows; but it is turned off.*at random'
setup 'ALTER TABLE q SET (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 999)'
like "the table's options" "$(at_threshold q)" '^6000 '
like 'at a larger scale' "$(at_threshold q 'scale => 10')" '^51000 '
if ((version >= 18)); then
	like 'the maximum threshold' "$(at_threshold q 'scale => 100000')" '^100000001 '
fi
setup 'ALTER TABLE q SET (autovacuum_vacuum_insert_threshold = 9999, autovacuum_vacuum_insert_scale_factor = 0)' \
	'DELETE FROM q WHERE id <= 500' 'INSERT INTO q SELECT generate_series(-5000, -1)'
wait_for_statistic q 'n_ins_since_vacuum = 5000 AND n_dead_tup = 500'
like 'inserts that will come first' "$(at_threshold q)" '^1000 .*starts at 10000 inserted rows'
setup 'ALTER TABLE q SET (autovacuum_vacuum_insert_threshold = -1)'
like 'unless they start nothing' "$(at_threshold q)" '^6000 '
setup 'DELETE FROM q WHERE id BETWEEN 1 AND 7000'
wait_for_statistic q 'n_tup_del = 7000'
like 'a table that is due' "$(at_threshold q)" '^7000 autovacuum is due now, for its dead rows'

quiet_table old 1000 'autovacuum_freeze_max_age = 100000'
setup "DO \$\$ BEGIN FOR i IN 1..100001 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END \$\$"
like 'wraparound' "$(at_threshold old)" '^0 autovacuum is due now, to prevent wraparound'

# Real autovacuum.  The updates stop as soon as it is due, as if it came at once.

setup 'DROP TABLE large, small, t, tenth, q, old'
quiet_table updated 200000 'autovacuum_vacuum_scale_factor = 0.1'
quiet_table hot 200000 'autovacuum_vacuum_scale_factor = 0.1, fillfactor = 70'

# update_some TABLE: a tenth of the way to its threshold.  In "hot", every other is a HOT update.
update_some() {
	local rows='id = ANY (ARRAY(SELECT (random() * 200000)::int FROM generate_series(1, 1000)))'
	setup "UPDATE $1 SET v = v + 1 WHERE $rows" \
		"UPDATE $1 SET $([[ $1 == hot ]] && echo 'unindexed = 1' || echo 'v = v + 1') WHERE $rows"
	((version >= 15)) || sleep 0.6
}

declare -A expected
for table in updated hot; do
	update_some $table
	wait_for_statistic $table 'n_dead_tup > 0'
	expected[$table]=$(at_threshold $table | cut -d' ' -f1)
	until [[ $(sql "SELECT pg_stat_get_dead_tuples('$table'::regclass) > 20050") == t ]]; do update_some $table; done
done
setup 'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
for table in updated hot; do
	wait_for_statistic $table 'autovacuum_count > 0'
	until grep -q "automatic vacuum of table \"postgres.public.$table\"" "$work/primary.log"; do sleep 0.1; done
	within "autovacuum of $table" 20 "${expected[$table]}" \
		"$(sed -n "/automatic vacuum of table \"postgres.public.$table\"/,/system usage/s/.* had \([0-9]*\) dead item.*/\1/p" \
			"$work/primary.log" | head -1)"
done

done_testing
