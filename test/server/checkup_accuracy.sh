#!/usr/bin/env bash
# bench_vacuum_checkup raises no false alarm under pgbench, and real VACUUM judges its
# index_passes.  TEST_LONG tries more tables, for longer.

# shellcheck source=test/server/lib/checkup.sh
. test/server/lib/checkup.sh

create_cluster 'autovacuum = on' 'synchronous_commit = off' 'wal_level = minimal' 'max_wal_senders = 0' \
	'min_parallel_index_scan_size = 0' 'autovacuum_naptime = 5'
if [[ -n ${TEST_LONG:-} ]]; then
	transactions=10000 shapes=('0 1000000' '200 300000') shares=(2 13 100 900)
else
	transactions=1000 shapes=('0 400000') shares=(600)
fi

pgbench -i -q -s 2 2>/dev/null || exit
pgbench -c 4 -t $transactions >/dev/null 2>&1 &
checks=0
while kill -0 $! 2>/dev/null; do
	sql 'SELECT * FROM bench_vacuum_checkup()' 'SELECT pg_sleep(0.1)' >>"$work/rows"
	checks=$((checks + 1))
done
wait $!
is 'pgbench has run' $? 0
silent "no warning in $checks checkups beside it" sed -n '/^warning\|^critical/p' "$work/rows"
echo "# $(grep -c ^notice "$work/rows") notices"

setup 'ALTER SYSTEM SET autovacuum = off' 'SELECT pg_reload_conf()'

# with_memory KB COMMAND...
with_memory() {
	PGOPTIONS="$PGOPTIONS -c maintenance_work_mem=$1" "${@:2}"
}

# The least setting at which the checkup says nothing of a manual VACUUM.
silent_from() {
	local low high=262144 middle
	low=$(($(smallest_setting) - 1))
	while ((high - low > 1 + low / 100)); do
		middle=$((low * 8 < high ? low * 3 : (low + high) / 2))
		if [[ $(with_memory $middle found detail index_passes public.t) == *manual* ]]; then low=$middle; else high=$middle; fi
	done
	echo $high
}

# make_table WIDTH ROWS INDEXES CONDITION
make_table() {
	setup 'DROP TABLE IF EXISTS t' "CREATE UNLOGGED TABLE t AS SELECT id, repeat('x', $1) FROM generate_series(1, $2) id"
	for ((i = 0; i < $3; i++)); do setup 'CREATE INDEX ON t (id) WHERE id % 1000 = 0'; done
	wait_for_statistic t "n_tup_ins = $2"
	setup 'VACUUM ANALYZE t' "DELETE FROM t WHERE $4"
	wait_for_statistic t 'n_tup_del > 0'
}

# judge_passes NAME WIDTH ROWS INDEXES CONDITION
judge_passes() {
	local kb enough
	make_table "${@:2}"
	kb=$(silent_from)
	enough=$(planned one_pass_kb t)
	ok "$1: silent from $kb kB, where $enough are needed" test "$kb" -ge "$enough"
	like "$1: VACUUM then takes at most one pass" "$(items_and_passes t "$kb")" ' [01]$'
	[[ $1 != even* ]] || ok "$1: silent where a quarter would do" test "$kb" -le $((4 * enough))
}

for shape in "${shapes[@]}"; do
	read -r width rows <<<"$shape"
	for share in "${shares[@]}"; do
		draw='(hashint4(id) & 1048575) / 1048.576'
		for indexes in 1 2; do
			[[ $indexes == 1 || $version -ge 17 ]] || continue
			name="$share in 1000 of $rows rows, $indexes index(es)"
			judge_passes "even, $name" "$width" "$rows" $indexes "$draw < $share"
			[[ -z ${TEST_LONG:-} ]] || judge_passes "even steps, $name" "$width" "$rows" $indexes "id::int8 * $share % 1000 < $share"
			judge_passes "clustered, $name" "$width" "$rows" $indexes "id <= $((rows * share / 1000))"
			judge_passes "skewed, $name" "$width" "$rows" $indexes "$draw < $share * 4 * (id / $rows.0) ^ 3"
		done
	done
done

done_testing
