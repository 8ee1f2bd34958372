#!/usr/bin/env bash
# PostgreSQL's own tests pass with our store.  The short form leaves out the isolation
# tests that have no VACUUM, and amcheck's TAP tests.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

tree=$PATCHED_SERVER/source
tools=$(dirname "$(pg_config --pgxs)")/../test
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
isolation_tests=(--schedule="$tree/src/test/isolation/isolation_schedule")
is_long || mapfile -t isolation_tests < <(grep -l '\bVACUUM\b' "$tree"/src/test/isolation/specs/*.spec |
	while read -r spec; do names "$spec"; done)

for store in art checked; do
	echo "dead_tid_store = $store" >"$work/settings"
	ok "$store: regression tests" regress regress/pg_regress src/test/regress \
		--schedule="$tree/src/test/regress/parallel_schedule"
	ok "$store: isolation tests" regress isolation/pg_isolation_regress src/test/isolation "${isolation_tests[@]}"
	ok "$store: test_tidstore" regress regress/pg_regress src/test/modules/test_tidstore test_tidstore
	ok "$store: amcheck" regress regress/pg_regress contrib/amcheck "${amcheck_tests[@]}"
	if is_long; then
		mkdir "$work/tap_$store"
		ok "$store: amcheck's TAP tests" amcheck_tap
	fi
done

done_testing
