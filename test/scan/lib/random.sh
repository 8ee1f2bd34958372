# shellcheck shell=bash
# Sets up the comparisons of random.sql for radix_scan.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh
# shellcheck source=test/scan/lib/random_tables.sh
. test/scan/lib/random_tables.sh

# create_random_tables LARGE_ROWS LARGE_INDEXES
create_random_tables() {
	create_plain_cluster "session_preload_libraries = 'radix_scan'" "${RANDOM_SETTINGS[@]}"
	fill_random_tables "$@"
}

# compare_beside_writers ROUNDS TABLES
compare_beside_writers() {
	local parity pid pids=()

	for parity in 0 1; do
		sql 'SET max_parallel_workers_per_gather = 0' "CALL write_until_stopped($parity)" &
		pids+=($!)
	done
	# The pause only leaves the readers some of the CPU.
	until [[ $(sql 'SET vacuum_cost_delay = 1' 'VACUUM (INDEX_CLEANUP on, PARALLEL 0) small, parted, large' \
		'SELECT pg_sleep(0.2)' 'SELECT count(*) FROM stop') != $'\n0' ]]; do :; done &
	pids+=($!)

	ok "seed $seed: $1 random queries beside writers and VACUUM" \
		sql "CALL compare_random($seed + 1, $1, '$2', beside_writers => true)"
	setup 'INSERT INTO stop DEFAULT VALUES'
	for pid in "${pids[@]}"; do wait "$pid"; done
}

# check_coverage FEATURES_REGEX: our scan has run with each of those.
check_coverage() {
	local coverage
	coverage=$(sql 'SET max_parallel_workers_per_gather = 0' "SELECT feature || ': ' || scans FROM coverage ORDER BY 1")

	echo "# ${coverage//$'\n'/; }"
	like 'our scan ran' "$coverage" 'exact: [1-9]'
	is 'in every way' "$(grep -cxE "($1): 0" <<<"$coverage")" 0
}
