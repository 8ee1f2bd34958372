#!/usr/bin/env bash
# Under each isolation level, concurrent sessions see, wait and fail as with the server's scan.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

create_scan_cluster 'max_pred_locks_per_page = 10' 'max_pred_locks_per_relation = 1000'
tester=$(dirname "$(pg_config --pgxs)")/../test/isolation/isolationtester

# run_spec NAME LEVEL
run_spec() {
	PGOPTIONS="$PGOPTIONS -c default_transaction_isolation=${2// /\\ }" \
		must "$tester" dbname=postgres <"test/scan/specs/$1.spec" 2>&1
}

waited='<waiting \.\.\.>.*<\.\.\. completed>'
for level in 'read committed' 'repeatable read' serializable; do
	if [[ $level == 'read committed' ]]; then outcome=' 11\| *11 '; else outcome='could not serialize access due to concurrent'; fi
	agrees "$level: locks, updates and deletes" "$waited.*$outcome" run_spec changes "$level"
	((version < 15)) || agrees "$level: MERGE" "$waited" run_spec merge "$level"
done
agrees 'read uncommitted: write skew' 'commit_second: COMMIT; *$' run_spec skew 'read uncommitted'
agrees 'serializable: write skew' '(read/write dependencies.*){2}write_3.*commit_second: COMMIT; *$' run_spec skew serializable
agrees 'VACUUM ahead of a cursor' '(8001 .* 9901 \(20 rows\).*){3}' run_spec cursor 'read committed'

# On all-visible pages, HOT chains, and pages whose every row is checked.
create_rows t 3000 'fillfactor = 50'
setup 'CREATE INDEX ON t USING brin (id) WITH (pages_per_range = 1)' 'UPDATE t SET v = 0 WHERE a < 5 AND id < 1000'
locks="SELECT locktype, relation::regclass, page, tuple FROM pg_locks
	WHERE mode = 'SIReadLock' AND pid = pg_backend_pid() ORDER BY 1, 2, 3, 4"
for condition in 'a < 10' 'a < 5 OR b = 1' 'id < 50' 'id > 2990' 'a = -1'; do
	agrees "predicate locks for $condition" '(tuple|page|relation) t' \
		sql 'BEGIN ISOLATION LEVEL SERIALIZABLE' "SELECT sum(v) FROM t WHERE $condition" "$locks"
done
agrees 'predicate locks of a scan that stops early' 'tuple t' \
	sql 'BEGIN ISOLATION LEVEL SERIALIZABLE' 'SELECT v FROM t WHERE a < 10 LIMIT 2' "$locks"
in_parallel='SELECT sum(v) FROM t WHERE a < 40'
is 'a query for workers' "$(scan_of "$PARALLEL" "$in_parallel")" 'Parallel RadixBitmapScan'
agrees 'its predicate locks' 'tuple t' sql "$PARALLEL" 'BEGIN ISOLATION LEVEL SERIALIZABLE' "$in_parallel" "$locks"

done_testing
