#!/usr/bin/env bash
# PostgreSQL's own tests pass with our store and bitmap, and with heap workers in every VACUUM.
# The short form leaves out amcheck's TAP tests, and in "checked" the isolation tests that
# have no VACUUM.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

tree=$PATCHED_SERVER/source
tools=$(dirname "$(pg_config --pgxs)")/../test
build_module force_heap_workers
unset PGOPTIONS PGHOST PGPORT PGUSER PGDATABASE

# regress PROGRAM FOLDER ARGUMENT...
regress() {
	rm -rf "$work/output" && mkdir "$work/output"
	(cd "$work" && "$tools/$1" --bindir="$(pg_config --bindir)" --inputdir="$tree/$2" --dlpath="$tree/$2" \
		--outputdir="$work/output" --temp-instance="$work/instance" --temp-config="$work/settings" "${@:3}") ||
		{ head -200 "$work/output/regression.diffs" && return 1; }
}

# names FILE...: without folder or suffix.
names() {
	basename -a "$@" | cut -d. -f1
}

amcheck_tap() {
	env -C "$work" TEMP_CONFIG="$work/settings" PG_REGRESS="$tools/regress/pg_regress" \
		TESTDATADIR="$work/tap_$store" TESTLOGDIR="$work/tap_$store/log" \
		prove --norc -I "$tree/src/test/perl" "$tree"/contrib/amcheck/t/*.pl
}

mapfile -t amcheck_tests < <(names "$tree"/contrib/amcheck/sql/*.sql)
mapfile -t vacuum_specs < <(grep -l '\bVACUUM\b' "$tree"/src/test/isolation/specs/*.spec)

# The test "vacuum" gets a group of its own.  Its VACUUM FULL of pg_class can deadlock with
# another test's CREATE TABLE, whatever the patches do.
sed -E 's/^(test: .*) vacuum (.*)/\1 \2\ntest: vacuum/' "$tree/src/test/regress/parallel_schedule" >"$work/schedule"

# had_workers SUITE LEAST: so many VACUUMs of the suite that has just run had workers for the heap.
had_workers() {
	local count
	count=$(grep -c 'launched [1-9] parallel vacuum workers\? for heap scanning' "$work/output/log/postmaster.log")
	echo "# figures: $1: $count heap scans had workers"
	ok "$1: at least $2 heap scans had workers" test "$count" -ge "$2"
}

for store in art checked; do
	printf '%s\n' "dead_tid_store = $store" "tid_bitmap = $store" 'log_min_messages = debug2' \
		"shared_preload_libraries = '$work/force_heap_workers'" >"$work/settings"
	isolation_tests=(--schedule="$tree/src/test/isolation/isolation_schedule")
	is_long || [[ $store == art ]] || mapfile -t isolation_tests < <(names "${vacuum_specs[@]}")

	ok "$store: regression tests" regress regress/pg_regress src/test/regress --schedule="$work/schedule"
	had_workers "$store, regression" 100
	ok "$store: isolation tests" regress isolation/pg_isolation_regress src/test/isolation "${isolation_tests[@]}"
	had_workers "$store, isolation" 5
	ok "$store: test_tidstore" regress regress/pg_regress src/test/modules/test_tidstore test_tidstore
	ok "$store: amcheck" regress regress/pg_regress contrib/amcheck "${amcheck_tests[@]}"
	if is_long; then
		mkdir "$work/tap_$store"
		ok "$store: amcheck's TAP tests" amcheck_tap
	fi
done

done_testing
