# shellcheck shell=bash
# For the tests of the patched server, whose programs are on PATH.  STOCK_SERVER and
# PATCHED_SERVER are the two installations, each with its built tree in source/.
# Write one like a test of test/server/, but read this file.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/module.sh
. test/server/lib/module.sh

# shellcheck disable=SC2034 # a regex for a number of passes
SEVERAL='[2-9]|[1-9][0-9]+'

is_long() { [[ -n ${TEST_LONG:-} ]]; }

# restart_with INSTALLATION [OPTION]...: the same cluster, under another server.
restart_with() {
	pg_ctl stop -s -D "$work/primary"
	PATH=$1/bin:$PATH start_server primary "${@:2}"
}

# Sets "faulty" to an installation with lib/faults.c, whose faults test.fault turns on.
build_faulty_server() {
	faulty=$work/faulty
	mkdir -p "$faulty/bin"
	ln -s "$PATCHED_SERVER"/{lib,share} "$faulty"
	cp "$PATCHED_SERVER/bin/pg_ctl" "$faulty/bin"
	make -s -C "$PATCHED_SERVER/source/src/backend" -f Makefile -f "$PWD/test/patched/lib/faults.mk" faulty \
		FAULTS="$PWD/test/patched/lib/faults.c" FAULTY="$faulty/bin/postgres" >&2 || exit
}

# copy_database FROM: leaves PGDATABASE at a fresh copy.
copy_database() {
	PGDATABASE=template1 setup 'DROP DATABASE IF EXISTS copy' \
		"CREATE DATABASE copy TEMPLATE $1 STRATEGY file_copy"
	PGDATABASE=copy
}

# Gives the current database index_tids(regclass), and the view "digests".
add_index_readers() {
	[[ -e $work/index_tids.so ]] || build_module index_tids
	setup 'CREATE EXTENSION amcheck' "$(<scripts/race/digest.sql)" \
		"CREATE FUNCTION index_tids(regclass) RETURNS SETOF tid STRICT LANGUAGE c AS '$work/index_tids'"
}

# amcheck TABLE: prints what is wrong with it, or with its B-tree and GIN indexes.
amcheck() {
	sql "SELECT * FROM verify_heapam('$1')" "SELECT FROM pg_index JOIN pg_class c ON c.oid = indexrelid
		JOIN pg_am a ON a.oid = relam WHERE indrelid = '$1'::regclass AND CASE amname
			WHEN 'btree' THEN bt_index_parent_check(indexrelid, heapallindexed => true) IS NULL
			WHEN 'gin' THEN gin_index_check(indexrelid) IS NULL END" 2>&1
}

# passes_in REPORT: of the first table in the output of VACUUM (VERBOSE).
passes_in() {
	[[ $1 =~ index\ scans:\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}
