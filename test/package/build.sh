#!/usr/bin/env bash
# The Makefile away from the usual: another folder, no headers, an old CRoaring.

# shellcheck source=test/package/lib/install.sh
. test/package/lib/install.sh

need_tools pkg-config=pkg-config
# What is built here hardly runs, so the compiler need not take pains.
export COPT=-Og
find_server
overlay_server
copy_source "$WORK/source"
listing=$(find "$WORK/source" | sort)

mkdir "$WORK/elsewhere"
elsewhere() { make -s -j2 -C "$WORK/elsewhere" -f ../source/Makefile "$@"; }
ok "make install in another folder" elsewhere install
check_installed
ok "make installcheck" elsewhere installcheck REGRESS=listings ISOLATION=advice_locks
is "the source is untouched" "$(find "$WORK/source" | sort)" "$listing"
ok "make clean" elsewhere clean
ok "one object in the source" make -C "$WORK/source" tidstore.o
ok "does not stop a build with VPATH" elsewhere VPATH="$WORK/source" tidstore.o bench_radix_tree.o
ok "which makes its own" test -f "$WORK/elsewhere/tidstore.o"

cat >"$WORK/headless" <<SCRIPT
#!/bin/sh
if [ "\$1" = --includedir-server ]; then echo /nowhere; else exec '$PG_CONFIG' "\$@"; fi
SCRIPT
chmod +x "$WORK/headless"
fails "PGXS without the headers" 2 "install the server's development files" \
	make -s -C "$WORK/source" PG_CONFIG="$WORK/headless"
fails "no pg_config" 2 "install the server's development files" make -C "$WORK/source" PG_CONFIG=/no/pg_config

# uses_roaring VERSION: prints 1 if the build would take a CRoaring that says so.
uses_roaring() {
	printf '%s\n' 'Name: roaring' 'Description: a stand-in' "Version: $1" 'Libs: -lroaring' >"$WORK/roaring.pc"
	PKG_CONFIG_PATH=$WORK must make -nB -C "$WORK/source" bench/rivals/roaring.o | grep -c 'DHAVE_ROARING.* -o ' || true
}
is "CRoaring 4.2 is left out" "$(uses_roaring 4.2.3)" 0
is "CRoaring 4.3 is taken" "$(uses_roaring 4.3.0)" 1
done_testing
