#!/usr/bin/env bash
# PostgreSQL's own regression and isolation tests pass with our scan in place of each
# bitmap scan.  Only plans may differ.
#
# The long form also runs them with other kinds of scan disabled.  Their
# expected files do not hold then, so it compares a run with our scan to one without.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

[[ -n ${SERVER_TREE:-} ]] || skip_all 'it needs --cassert or --source'
tools=$(dirname "$(pg_config --pgxs)")/../test
unset PGOPTIONS PGHOST PGPORT PGUSER PGDATABASE
build_module watch

# run_suite regress|isolation OUTPUT SETTING...: fails unless every test has run to its end.
run_suite() {
	local dir=$work/$2 program=pg_regress schedule=parallel_schedule
	if [[ $1 == isolation ]]; then program=pg_isolation_regress schedule=isolation_schedule; fi

	# BRIN's tests search the output of EXPLAIN for the scan's name.  Let them accept ours too.
	cp -R "$SERVER_TREE/src/test/$1" "$dir"
	[[ $1 != regress ]] || sed -i "s/LIKE '%Bitmap Heap Scan on/LIKE '%Bitmap%Scan% on/" "$dir"/{sql,expected}/brin*

	printf '%s\n' "shared_preload_libraries = 'radix_scan, $work/watch'" "${@:3}" >"$work/settings"
	env -C "$dir" "$tools/$1/$program" --bindir="$(pg_config --bindir)" --dlpath="$SERVER_TREE/src/test/regress" \
		--temp-instance="$work/instance" --temp-config="$work/settings" \
		--schedule=$schedule ${SERIAL:+--max-connections=1} >"$dir/report" 2>&1
	rm -rf "$work/instance"

	! grep -E 'terminated by signal|TRAP:' "$dir/log/postmaster.log" &&
		! grep 'test process' "$dir/report" &&
		tap_equal "$(find "$dir/results" -name '*.out' | wc -l)" "$(sed -n 's/^test://p' "$dir/$schedule" | wc -w)"
}

# check_results OUTPUT EXPECTED_DIR LEAST_SCANS
check_results() {
	local log=$work/$1/log/postmaster.log summary ours theirs

	summary=$(python3 test/scan/lib/only_plans_differ.py "$2" "$work/$1/results")
	like "$1: only plans differ" "$summary" '^[0-9]+ tests, [0-9]+ plans differ, 0 tests differ otherwise$'
	ours=$(grep -c 'bitmap scan by radix_scan' "$log") theirs=$(grep -c 'bitmap scan by core' "$log")
	ok "$1: at least $3 scans were ours" test "$ours" -ge "$3"
	is "$1: none was left to the server" "$theirs" 0
	echo "# figures: $1: $ours bitmap scans were ours; ${summary##*$'\n'}"
}

ok 'the regression tests run' run_suite regress regress 'radix_scan.mode = always'
check_results regress "$work/regress/expected" 1000
ok 'the isolation tests run' run_suite isolation isolation 'radix_scan.mode = always'
check_results isolation "$work/isolation/expected" 50

if [[ -n ${TEST_LONG:-} ]]; then
	# With one test at a time and no autovacuum, rows lie in the same order in both runs.
	for suite in regress isolation; do
		for mode in off always; do
			SERIAL=true ok "$suite runs with bitmap scans forced, in mode $mode" \
				run_suite $suite forced_${suite}_$mode "radix_scan.mode = $mode" 'autovacuum = off' \
				'enable_seqscan = off' 'enable_indexscan = off' 'jit = off'
		done
	done
	check_results forced_regress_always "$work/forced_regress_off/results" 10000
	check_results forced_isolation_always "$work/forced_isolation_off/results" 1000
fi

done_testing
