#!/usr/bin/env bash
# The C of docs/embedding.md builds by each of that page's recipes, and runs.

# shellcheck source=test/package/lib/install.sh
. test/package/lib/install.sh

need_tools meson=meson ninja=ninja-build
find_server
install_extension
start_cluster

page=docs/embedding.md
dir=$WORK/my_extension
mkdir "$dir"
code meson $page >"$dir/meson.build"
touch "$dir/xlocale.h"
code make $page >"$dir/Makefile"
cat >"$dir/my_extension.c" <<C
#include "postgres.h"
#include "fmgr.h"
$(code c $page)

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(examples);

Datum
examples(PG_FUNCTION_ARGS)
{
	ItemPointerData tids[4];

	for (int i = 0; i < 4; i++)
		ItemPointerSet(&tids[i], 1000 * (i % 3), 1);
	PG_RETURN_INT64(square_of_seven() * 100 + count_distinct(tids, 4) * 10 + count_certain_rows(tids, 2));
}
C

check_library() {
	is 'and the examples give their answers' "$(run_psql -At \
		-c "CREATE FUNCTION pg_temp.examples() RETURNS int8 LANGUAGE C AS 'my_extension'" \
		-c 'SELECT pg_temp.examples()')" 4932
	must rm "$(pg_config --pkglibdir)/my_extension.so"
}

ok 'PGXS builds and installs it' pgxs_make "$dir" -f Makefile -f "$ROOT/toolchain.mk" install
check_library

ok 'meson sets up' meson setup "$dir/meson" "$dir"
ok 'builds and installs it' meson install -C "$dir/meson"
check_library

done_testing
