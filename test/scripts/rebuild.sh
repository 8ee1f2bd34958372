#!/usr/bin/env bash
# The cache of objects never stands in for a source that has changed.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/cluster.sh
. scripts/lib/cluster.sh
# shellcheck source=test/tap.sh
. test/tap.sh

make_work_dir
mkdir "$WORK/project"
printf 'install: a.o; @cat a.o\na.o: a.c; @cp a.c a.o; echo compiled\n' >"$WORK/project/Makefile"

# build_with TEXT: of a source with the same old date each time.
build_with() {
	echo "$1" >"$WORK/project/a.c"
	touch -d 2001-01-01 "$WORK/project/a.c"
	PG_CONFIG=none build_in "$WORK/cache" "$WORK/project" 2>&1 | xargs
}

touch "$WORK/project/gone.c"
is "the first build compiles" "$(build_with one)" "compiled one"
rm "$WORK/project/gone.c"
is "the second need not" "$(build_with one)" "one"
ok "a deleted source is gone" test ! -e "$WORK/cache/gone.c"
sleep 1
is "a change is compiled, whatever its date" "$(build_with two)" "compiled two"
done_testing
