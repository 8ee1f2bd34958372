# shellcheck shell=bash
# What users of $RELEASE have outside a database: an extension that embeds the tree
# and the TidStore, results.csv, and command lines.  Needs a running cluster.

installed=$(pg_config --includedir-server)/extension/bench_radix_tree
library=(radixtree.h radixtree tidstore.h tidstore.c tidstore tidbitmap.h tidbitmap.c tidbitmap)

# It stands for any source that a later release drops or renames.
echo '#error this is a source of an earlier release' >"$installed/tidstore/dropped.c"
install_source "$ROOT" "$ROOT"
is 'make install leaves no old source' \
	"$(cd "$installed" && find . -type f | sort)" "$(find "${library[@]/#/./}" -name '*.[ch]' | sort)"

# check_example NAME MAKE_ARGUMENT...: the release's example, which is in $WORK/NAME.
check_example() {
	ok "$1 sources: the example builds" pgxs_make "$WORK/$1" -f Makefile -f "$OLD/toolchain.mk" "${@:2}" install
	ok "$1 sources: and passes" pgxs_make "$WORK/$1" "${@:2}" installcheck
}

cp -R "$OLD/test/example" "$WORK/installed"
check_example installed

rm -r "$installed"
cp -R "$OLD/test/example" "$WORK/copied"
cp -R "${library[@]}" "$WORK/copied"
find "$WORK/copied" -name '*.[od]' -delete
check_example copied ART_DIR=.

need_tools python3=python3
csv=$OLD/test/scripts/$CSV
like "$RELEASE's results.csv opens" "$(scripts/bench --compare "$csv" "$csv")" "^0 of $CSV_FIGURES figures changed"

for script in "${SCRIPTS[@]}"; do
	silent "scripts/$script keeps $RELEASE's options" \
		comm -23 <(must "$OLD/scripts/$script" --help | grep -oE '^ +--[a-z]+' | sort -u) \
		<(must "scripts/$script" --help | grep -oE '^ +--[a-z]+' | sort -u)
done
