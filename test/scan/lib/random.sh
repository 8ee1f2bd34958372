# shellcheck shell=bash
# Sets up the comparisons of random.sql.  TEST_SEED varies the tables and the queries.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

seed=${TEST_SEED:-1}

# create_random_tables LARGE_ROWS LARGE_INDEXES: "small" and "parted" have every kind of index.
create_random_tables() {
	# Shared buffers do not hold "large", so some scans read it from its file.
	create_plain_cluster "session_preload_libraries = 'radix_scan'" 'shared_buffers = 32MB' 'jit = off' \
		'enable_indexscan = off' 'enable_indexonlyscan = off' 'enable_material = off' 'enable_memoize = off' \
		'parallel_setup_cost = 0' 'parallel_tuple_cost = 0' 'min_parallel_table_scan_size = 0' \
		'min_parallel_index_scan_size = 0' 'max_worker_processes = 16' 'synchronous_commit = off'
	if [[ $(sql "SELECT count(*) FROM pg_available_extensions WHERE name = 'bloom'") == 1 ]]; then
		setup 'CREATE EXTENSION bloom'
	else
		skip bloom 'the server has no bloom index'
	fi
	setup "$(<test/scan/lib/random.sql)" "SELECT setseed($seed / 2.0 ^ 31)" \
		'CREATE TABLE small (LIKE item) WITH (fillfactor = 80)' "CALL fill('small', 4000)" \
		'CREATE UNLOGGED TABLE large (LIKE item) WITH (fillfactor = 95)' "CALL fill('large', $1, $2)" \
		'CREATE TABLE parted (LIKE item) PARTITION BY RANGE (b)' \
		'CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (20)' \
		'CREATE TABLE empty PARTITION OF parted FOR VALUES FROM (50) TO (60)' \
		'CREATE TABLE high (dropped int, LIKE item) WITH (fillfactor = 80)' 'ALTER TABLE high DROP dropped' \
		'ALTER TABLE parted ATTACH PARTITION high FOR VALUES FROM (20) TO (50)' "CALL fill('parted', 8000)" \
		'VACUUM ANALYZE small, parted, large' \
		"DO 'BEGIN FOR i IN 1 .. 90 LOOP CALL change((''{small,parted,large}''::text[])[1 + i % 3], i % 2); END LOOP; END'" \
		'UPDATE small SET v = v + 1 WHERE id < 2000 AND id % 9 = 0' 'UPDATE small SET v = v + 1 WHERE id < 2000 AND id % 18 = 0'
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
