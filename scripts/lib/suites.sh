# shellcheck shell=bash
# The suites of scripts/test: what tests each has, and how one of them is run.
#
# To add a test, put a file in its suite's folder: no list names it.  A test of regress,
# isolation or pgtap gets a new cluster, and a database that has the extension.  If the output
# of the first two differs from what is expected, it is left in results/ or output_iso/results/.
# Read it there before you copy it to the suite's expected/ folder.
#
# Tests in bash print TAP with test/tap.sh.  These files tell more of the other suites:
#   server    test/server/lib/vacuum.sh
#   scan      test/scan/lib/scan.sh
#   patched   test/patched/lib/patched.sh
#   unit      test/unit/Makefile

# The default run leaves these out, to stay under five minutes on two cores.
# shellcheck disable=SC2034
SLOW_TESTS='pgtap/published|server/(advice_judge|blockers|parallel_faults|plan_exact|checkup_(accuracy|standby)|plan_cost|plan_estimates|plan_purge|plan_running)|scan/(server_suites|soak)|module/stress|unit/(portable|stepped|work)'

# names SUITE FOLDER SUFFIX: the files there, as SUITE/NAME.
names() {
	basename -s "$3" "$ROOT/$2"/*"$3" | sed "s|^|$1/|"
}

# Prints every test.  They start in this order, so the longest come first.
list_tests() {
	printf '%s\n' cross/qemu fuzz/brief coverage/lines model/spin
	sed -n 's/^CHECK_BUILDS = \(.*\)/\1 standalone/p' "$ROOT/test/unit/Makefile" | xargs printf 'unit/%s\n'
	for suite in patched package upgrade scripts; do names $suite test/$suite .sh; done
	printf '%s\n' module/stress module/example
	for suite in scan server; do names $suite test/$suite .sh; done
	names pgtap test/pgtap .sql
	names regress sql .sql
	names isolation test/isolation/specs .spec
}

# Each run_SUITE NAME is called in a subshell, with a folder of its own in $JOB.

# show_differences DIR RESULTS: of a failed pg_regress.  Its output goes to that folder of the checkout.
show_differences() {
	cat "$1/regression.diffs"
	mkdir -p "$ROOT/$2" && cp "$1"/results/* "$ROOT/$2" && echo "The output is in $2."
	return 1
}

# regress_with PROGRAM INPUT_DIR RESULTS NAME
regress_with() {
	start_cluster "$JOB/cluster" || return
	env -C "$WORK/source" "$(dirname "$("$PG_CONFIG" --pgxs)")/../test/$1" --bindir="$BINDIR" --inputdir="$2" \
		--outputdir="$JOB" --dbname=contrib_regression --load-extension=bench_radix_tree "$4" ||
		show_differences "$JOB" "$3"
}

run_regress() { regress_with regress/pg_regress . results "$1"; }
run_isolation() { regress_with isolation/pg_isolation_regress test/isolation output_iso/results "$1"; }

run_pgtap() {
	start_cluster "$JOB/cluster" && createdb pgtap &&
		run_psql -d pgtap -1 -f "$(pgtap_script)" -c 'CREATE EXTENSION bench_radix_tree' &&
		env -C "$WORK/source" pg_prove --norc --verbose -d pgtap "test/pgtap/$1.sql"
}

# prove_scripts FILE...: they start servers of their own, under TMPDIR.
prove_scripts() {
	as_server_user env -C "$WORK/source" TMPDIR="$WORK/tmp" "${SERVER_ENV[@]}" \
		prove --norc --verbose --exec bash "$@"
}

run_server() { prove_scripts "test/server/$1.sh"; }
run_scan() { prove_scripts "test/scan/$1.sh"; }

# A module is a PGXS extension that only tests need.  It is built away from the
# rest of the source, so it sees only the installed headers.
run_module() {
	local dir=$JOB/module

	start_cluster "$JOB/cluster" && cp -R "$WORK/source/test/$1" "$dir" &&
		pgxs_make "$dir" -f Makefile -f "$WORK/source/toolchain.mk" install || return
	pgxs_make "$dir" installcheck || show_differences "$dir" "test/$1/results" || return
	[[ ! -d $dir/t ]] || prove_scripts "$dir"/t/*.sh
}

# These tests make their own clusters, from the server and flags we started with.
prove_in_checkout() {
	env -C "$ROOT" -u CLUSTER_TEMPLATE "${ORIGINAL_ENV[@]}" prove --norc --verbose --exec bash "$1"
}

run_scripts() { prove_in_checkout "test/scripts/$1.sh"; }
run_upgrade() { prove_in_checkout "test/upgrade/$1.sh"; }
run_package() { prove_in_checkout "test/package/$1.sh"; }
run_model() { prove_in_checkout "test/model/$1.sh"; }

# Goes from the build with assertions to its patched copy, and tells the tests of both.
set_up_patched() {
	export STOCK_SERVER=${PG_CONFIG%/bin/pg_config} STOCK_SOURCE=$SOURCE
	use_patched_server
	export PATCHED_SERVER=${PG_CONFIG%/bin/pg_config}
	if [[ -n ${TEST_LONG:-} ]]; then
		need_tools meson=meson ninja=ninja-build /usr/share/perl5/IPC/Run.pm=libipc-run-perl
	fi
}

# The test of scripts/vacuum needs the cache, which may be root's.
run_patched() {
	if [[ $1 == race ]]; then
		prove_in_checkout "test/patched/$1.sh"
	else
		prove_scripts "test/patched/$1.sh"
	fi
}

# The tests that need no server are the targets of test/unit/Makefile.
make_unit() {
	copy_source "$JOB/source" && make -s -j"$CORES" -C "$JOB/source/test/unit" "$1"
}

run_unit() { if [[ $1 == standalone ]]; then make_unit "$1"; else make_unit "run-$1"; fi; }
run_cross() { make_unit cross; }
run_fuzz() { make_unit fuzz; }
run_coverage() { make_unit coverage; }

need_cross_tools() {
	need_tools qemu-aarch64=qemu-user \
		aarch64-linux-gnu-gcc=gcc-aarch64-linux-gnu /usr/aarch64-linux-gnu/include/stdio.h=libc6-dev-arm64-cross \
		i686-linux-gnu-gcc=gcc-i686-linux-gnu /usr/i686-linux-gnu/include/stdio.h=libc6-dev-i386-cross \
		s390x-linux-gnu-gcc=gcc-s390x-linux-gnu /usr/s390x-linux-gnu/include/stdio.h=libc6-dev-s390x-cross
}

need_fuzz_tools() {
	need_tools clang=clang
	need_tools "$(clang -print-resource-dir)/lib=libclang-rt-dev"
}
