#!/usr/bin/env bash
# PostgreSQL's own regression and isolation tests pass with our scan in place of each
# bitmap scan.  Only plans may differ.
#
# The long form also runs the regression tests with other kinds of scan disabled.  Their
# expected files do not hold then, so it compares a run with our scan to one without.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

[[ -n ${SERVER_TREE:-} ]] || skip_all 'it needs --cassert or --source'
tools=$(dirname "$(pg_config --pgxs)")/../test
unset PGOPTIONS PGHOST PGPORT PGUSER PGDATABASE
build_module watch

# run_suite regress|isolation OUTPUT SETTING...: fails unless every test has run to its end.
run_suite() {
	local dir=$SERVER_TREE/src/test/$1 program=pg_regress schedule=parallel_schedule output=$work/$2
	if [[ $1 == isolation ]]; then program=pg_isolation_regress schedule=isolation_schedule; fi

	mkdir "$output"
	printf '%s\n' "shared_preload_libraries = 'radix_scan, $work/watch'" "${@:3}" >"$work/settings"
	env -C "$work" "$tools/$1/$program" --bindir="$(pg_config --bindir)" --inputdir="$dir" --dlpath="$dir" \
		--outputdir="$output" --temp-instance="$work/instance" --temp-config="$work/settings" \
		--schedule="$dir/$schedule" ${SERIAL:+--max-connections=1} >"$output/report" 2>&1
	rm -rf "$work/instance"

	! grep -E 'terminated by signal|TRAP:' "$output/log/postmaster.log" &&
		! grep 'test process' "$output/report" &&
		tap_equal "$(find "$output/results" -name '*.out' | wc -l)" \
			"$(sed -n 's/^test://p' "$dir/$schedule" | wc -w)"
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
check_results regress "$SERVER_TREE/src/test/regress/expected" 1000
ok 'the isolation tests run' run_suite isolation isolation 'radix_scan.mode = always'
check_results isolation "$SERVER_TREE/src/test/isolation/expected" 100

if [[ -n ${TEST_LONG:-} ]]; then
	# With one session and no autovacuum, rows lie in the same order in both runs.
	for mode in off always; do
		SERIAL=true ok "the regression tests run with bitmap scans forced, in mode $mode" \
			run_suite regress forced_$mode "radix_scan.mode = $mode" 'autovacuum = off' \
			'enable_seqscan = off' 'enable_indexscan = off' 'jit = off'
	done
	check_results forced_always "$work/forced_off/results" 10000
fi

done_testing
