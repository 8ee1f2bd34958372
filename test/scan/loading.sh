#!/usr/bin/env bash
# Each way to load the library, beside bench_radix_tree and other users of the hooks.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

build_module watch
create_plain_cluster "${BITMAPS_ONLY[@]}"
create_rows t 5000
setup 'CREATE ROLE reader LOGIN' 'GRANT SELECT ON t TO reader'
query='SELECT count(*), sum(v) FROM t WHERE a < 500'
answer=$(sql "$query")
always='SET radix_scan.mode = always'

# works NAME STATEMENT...: after them our scan is planned, and gives the answer in workers and without.
works() {
	like "$1" "$(session "${@:2}" "$always" "EXPLAIN $query" "$query" "$PARALLEL" 'SET parallel_leader_participation = off' \
		"EXPLAIN (ANALYZE, COSTS OFF) $query" "$query" | paste -sd ' ')" \
		"^Aggregate.*RadixBitmapScan.* $answer .*Workers Launched: [12].*Parallel Custom Scan \(RadixBitmapScan.* $answer\$"
}

restart() {
	"$cluster_ctl" stop "$work/primary"
	start_server primary "$@"
}

is 'nothing changes until it is loaded' "$(scan_of "$always" "$query")" 'Bitmap Heap'
is 'not even with bench_radix_tree' "$(scan_of "LOAD 'bench_radix_tree'" "$always" "$query")" 'Bitmap Heap'
is 'the default mode' "$(sql "LOAD 'radix_scan'" 'SHOW radix_scan.mode')" auto
is 'a mode that was set before' "$(scan_of "$always" "LOAD 'radix_scan'" "$query")" RadixBitmapScan
fails 'an unknown mode' 1 'invalid value.*Available values: off, auto, always' sql "LOAD 'radix_scan'" 'SET radix_scan.mode = fast'
((version < 15)) || fails 'an unknown setting' 1 'reserved prefix' sql "LOAD 'radix_scan'" 'SET radix_scan.mod = off'

works LOAD "LOAD 'radix_scan'"
works 'LOAD twice' "LOAD 'radix_scan'" "LOAD '\$libdir/radix_scan'"
works 'LOAD in a transaction that is rolled back' BEGIN "LOAD 'radix_scan'" ROLLBACK
works 'before bench_radix_tree' "LOAD 'radix_scan'" "LOAD 'bench_radix_tree'"
works 'after bench_radix_tree' "LOAD 'bench_radix_tree'" "LOAD 'radix_scan'"
is 'LOAD while a cursor is open' "$(sql BEGIN "DECLARE c CURSOR FOR SELECT id FROM t WHERE a = 0" 'FETCH c' \
	"LOAD 'radix_scan'" 'FETCH c' | xargs)" '1000 2000'

for order in "radix_scan,$work/watch" "$work/watch,radix_scan" "bench_radix_tree,$work/watch,radix_scan"; do
	name=${order//$work\//} before=$(scans_by radix_scan)
	PGOPTIONS="-c session_preload_libraries=$order" works "session_preload_libraries = $name"
	ok "$name: the other's executor hook is called" test "$(scans_by radix_scan)" -gt "$before"
	like "$name: its planner hook sees our path, and has the last word" "$(PGOPTIONS="-c session_preload_libraries=$order" \
		session "$always" 'SET test.veto = on' "EXPLAIN $query")" 'a custom path is vetoed.*Seq Scan on t'
done

setup 'ALTER ROLE reader SET session_preload_libraries = radix_scan'
PGUSER=reader works 'for a role that is no superuser'
is 'which may turn it off' "$(PGUSER=reader scan_of 'SET radix_scan.mode = off' "$query")" 'Bitmap Heap'

restart -c shared_preload_libraries=radix_scan
works shared_preload_libraries
works 'with bench_radix_tree loaded later' "LOAD 'bench_radix_tree'"
restart -c shared_preload_libraries=bench_radix_tree
works 'with only bench_radix_tree preloaded' "LOAD 'radix_scan'"
restart -c shared_preload_libraries=bench_radix_tree,radix_scan
works 'with both preloaded'
is 'all this took no extension' "$(sql 'SELECT extname FROM pg_extension')" plpgsql

if [[ -e $(pg_config --pkglibdir)/auto_explain.so ]]; then
	restart -c shared_preload_libraries=pg_stat_statements,radix_scan,auto_explain \
		-c auto_explain.log_min_duration=0 -c auto_explain.log_analyze=on
	works 'between pg_stat_statements and auto_explain'
	ok 'auto_explain shows our counts' grep -q 'Bitmap Memory' "$work/primary.log"
	is 'pg_stat_statements counts our queries' "$(sql 'CREATE EXTENSION pg_stat_statements' \
		"SELECT sum(calls) FROM pg_stat_statements WHERE query LIKE 'SELECT count(*), sum(v)%' AND toplevel")" 2
else
	skip auto_explain 'the server has no auto_explain'
fi

restart -c bench_radix_tree.repeats=1
setup 'CREATE EXTENSION bench_radix_tree'
measure="SELECT count(*) FROM bench_query('$query') WHERE contender = 'radix_scan' AND plan LIKE '%RadixBitmapScan%'"
like "bench_query's copy of the scan changes no later plan" "$(sql "$PARALLEL" "$measure" "$always" "EXPLAIN $query")" \
	'^1.*Bitmap Heap Scan'
is 'and works beside the library' "$(sql "$PARALLEL" "$measure" "LOAD 'radix_scan'" "$measure" | xargs) $(
	sql "LOAD 'radix_scan'" "$PARALLEL" "$measure"
)" '1 1 1'

done_testing
