#!/usr/bin/env bash
# A test cannot pass on a failed command or an empty value, and a run's last lines
# name all that failed or was skipped.
# shellcheck disable=SC2016 # the single quotes hold other tests

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/tally.sh
. scripts/lib/tally.sh
# shellcheck source=test/tap.sh
. test/tap.sh

make_work_dir

# verdict CODE: prove's, of a test with that code and a psql that always fails.
verdict() {
	printf '%s\n' '. test/server/lib/vacuum.sh' 'psql() { return 1; }' "$1" done_testing >"$WORK/test"
	prove --norc --exec bash "$WORK/test" 2>&1 | sed -n 's/^Result: //p'
}

for code in 'is a 1 1' 'like a 1 .' 'silent a true' 'fails a 1 "" sql q' 'is a "x$(sql q 2>&1)" x'; do
	is "passes: $code" "$(verdict "$code")" PASS
done
for code in : 'is a "" ""' 'is a " " " "' 'like a "" "^$"' 'like a 1 ""' 'ok a ""' 'silent a false' 'silent a echo 1' \
	'read -r x y < <(sql q); ok a test $((y - x)) -lt 9' 'is a "$(sql q | wc -l)" 0' 'sql q & wait; is a 1 1' \
	'f() { echo "$(sql q)"; }; ok a f' 'psql() { :; }; ok a sql ""' 'is a "$(must false | wc -l)" 0'; do
	is "fails: $code" "$(verdict "$code")" FAIL
done

# closing_lines COMMAND...: of a run that has each as a step.
closing_lines() {
	local code step=0 status=0

	: >"$WORK/results"
	for code; do tally $((++step)) eval "$code" >/dev/null; done
	summarize || status=$?
	echo "status $status"
}

is 'all passed' "$(closing_lines 'result_line a ok 1' 'result_line a ok 1')" $'2 passed, 0 failed\nstatus 0'
is 'each failure is named once, with or without a test to blame' \
	"$(closing_lines 'result_line a FAILED 1; false' 'result_line b ok 1; false' 'result_line c ok 1')" \
	$'Failed: 1:a 2:command\n2 passed, 2 failed\nstatus 1'
is 'so is a part that was skipped' "$(closing_lines 'result_line a ok 1 "in part: no perf"')" \
	$'1 passed, 0 failed\nSkipped: 1:a (in part: no perf)\nstatus 0'

# This apt-get knows of no mirror.
mkdir "$WORK/bin"
ln -s "$(type -P false)" "$WORK/bin/apt-get"
like 'with no source, the last line says what did not run' \
	"$(PATH=$WORK/bin:$PATH BENCH_RADIX_TREE_CACHE=$WORK/cache closing_lines 'scripts/test --cassert isolation')" \
	$'^0 passed, 0 failed, [0-9]+ skipped\nSkipped: 1:isolation/[^\n]*source of PostgreSQL 18 could not be fetched[^\n]*\nstatus 0$'
done_testing
