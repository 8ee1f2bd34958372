# shellcheck shell=bash
# The tables for the comparisons of random.sql.  TEST_SEED varies them, and the queries.

seed=${TEST_SEED:-1}

# Shared buffers do not hold "large", so some scans read it from its file.
# shellcheck disable=SC2034
RANDOM_SETTINGS=('shared_buffers = 32MB' 'jit = off'
	'enable_indexscan = off' 'enable_indexonlyscan = off' 'enable_material = off' 'enable_memoize = off'
	'parallel_setup_cost = 0' 'parallel_tuple_cost = 0' 'min_parallel_table_scan_size = 0'
	'min_parallel_index_scan_size = 0' 'max_worker_processes = 16' 'synchronous_commit = off')

# fill_random_tables LARGE_ROWS LARGE_INDEXES: "small" and "parted" have every kind of index.
fill_random_tables() {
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
