# shellcheck shell=bash
# The suites of scripts/test: what tests each has, and how one of them is run.

# names FOLDER SUFFIX: the files there, without folder or suffix.
names() {
	local file
	for file in "$ROOT/$1"/*"$2"; do
		if [[ -e $file ]]; then basename "$file" "$2"; fi
	done
}

# Prints every test as SUITE/NAME.
list_tests() {
	names sql .sql | sed 's|^|regress/|'
	names test/isolation/specs .spec | sed 's|^|isolation/|'
	names test/pgtap .sql | sed 's|^|pgtap/|'
	names test/server .sh | sed 's|^|server/|'
	printf '%s\n' module/stress module/example
	names test/scripts .sh | sed 's|^|scripts/|'
	names test/upgrade .sh | sed 's|^|upgrade/|'
	printf '%s\n' unit/check model/spin cross/qemu fuzz/brief coverage/lines
	names test/patched .sh | sed 's|^|patched/|'
	names test/package .sh | sed 's|^|package/|'
}

# regress_with PROGRAM INPUT_DIR OUTPUT_DIR NAME
regress_with() {
	local tools status=0
	tools=$(dirname "$("$PG_CONFIG" --pgxs)")/../test

	rm -rf "$WORK/output"
	(cd "$WORK/source" && "$tools/$1" --bindir="$BINDIR" --inputdir="$2" \
		--outputdir="$WORK/output" --dbname=contrib_regression \
		--load-extension=bench_radix_tree "$4") || status=$?
	if ((status != 0)); then
		cat "$WORK/output/regression.diffs"
		mkdir -p "$ROOT/$3" && cp "$WORK/output/results/$4.out" "$ROOT/$3" &&
			echo "The output is in $3/$4.out."
	fi
	return $status
}

run_regress() {
	regress_with regress/pg_regress . results "$1"
}

run_isolation() {
	regress_with isolation/pg_isolation_regress test/isolation output_iso/results "$1"
}

run_pgtap() {
	run_psql -c 'DROP DATABASE IF EXISTS pgtap' -c 'CREATE DATABASE pgtap' &&
		run_psql -d pgtap -1 -f "$(pgtap_script)" -c 'CREATE EXTENSION bench_radix_tree' &&
		(cd "$WORK/source" && pg_prove --norc --failures -d pgtap "test/pgtap/$1.sql")
}

# prove_scripts FILE...: they may start servers of their own, under TMPDIR.
prove_scripts() {
	local shown=--failures

	if ${verbose:-false}; then shown=--verbose; fi
	as_server_user env -C "$WORK/source" TMPDIR="$WORK/tmp" "${SERVER_ENV[@]}" \
		prove --norc "$shown" --exec bash "$@"
}

run_server() {
	prove_scripts "test/server/$1.sh"
}

# A module is a PGXS extension that only tests need.  It is built away from the
# rest of the source, so it sees only the installed headers.
run_module() {
	local dir=$WORK/module/$1

	mkdir -p "$WORK/module" && cp -R "$WORK/source/test/$1" "$dir" &&
		pgxs_make "$dir" -f Makefile -f "$WORK/source/toolchain.mk" install || return
	pgxs_make "$dir" installcheck || {
		cat "$dir/regression.diffs"
		mkdir -p "$ROOT/test/$1/results" && cp "$dir"/results/* "$ROOT/test/$1/results"
		return 1
	}
	[[ ! -d $dir/t ]] || prove_scripts "$dir"/t/*.sh
}

# These tests make their own clusters, from the server and flags we started with.
prove_in_checkout() {
	env -C "$ROOT" "${ORIGINAL_ENV[@]}" prove --norc --failures --exec bash "$1"
}

run_scripts() { prove_in_checkout "test/scripts/$1.sh"; }
run_upgrade() { prove_in_checkout "test/upgrade/$1.sh"; }
run_package() { prove_in_checkout "test/package/$1.sh"; }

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
run_unit() {
	make -s -j"$(getconf _NPROCESSORS_ONLN)" -C "$WORK/source/test/unit" "$1"
}

run_model() { prove_in_checkout "test/model/$1.sh"; }
run_cross() { run_unit cross; }
run_fuzz() { run_unit fuzz; }
run_coverage() { run_unit coverage; }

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
