#!/usr/bin/env bash
# scripts/patch-postgres, on the real source.  The long form also builds it with meson.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

mapfile -t changed < <(sed -n 's|^+++ b/||p' server/postgres.patch)
tree="$work/a tree"

fresh_tree() {
	rm -rf "$tree" && mkdir "$tree"
	(cd "$STOCK_SERVER/source" && cp --parents configure src/include/postgres.h "${changed[@]}" "$tree")
}

state() {
	(cd "$tree" && find . -type f -printf '%p %T@ ' -exec cksum {} \; | sort)
}

# refused NAME REGEX
refused() {
	local before
	before=$(state)
	fails "$1" 1 "$2" scripts/patch-postgres "$tree"
	is "$1: nothing is changed" "$(state)" "$before"
}

fresh_tree
ok 'it patches' scripts/patch-postgres "$tree"
art=$tree/src/backend/access/art
ok 'with the very files of the extension' diff -r -x '*.[od]' tidstore "$art/tidstore"
ok 'and its tree' diff -r radixtree "$art/radixtree"
is 'meson is told of every source file' "$(grep -c "\.c',$" "$art/meson.build")" "$(find "$art" -maxdepth 1 -name '*.c' | wc -l)"
patched=$(state)
like 'a second run' "$(env -C "$tree" "$PWD/scripts/patch-postgres" . 2>&1)" 'patched already'
is 'touches nothing' "$(state)" "$patched"

echo >>"$art/tidstore.h"
touch "$art/tidstore/old.c"
scripts/patch-postgres "$tree" 2>/dev/null
ok 'it brings our files up to date' cmp tidstore.h "$art/tidstore.h"
ok 'and removes those that we no longer have' test ! -e "$art/tidstore/old.c"

fresh_tree
(cd "$tree" && sed -i '1s/^/\n\n\n/' "${changed[@]}" && sed -i "s/^PACKAGE_VERSION=.*/PACKAGE_VERSION='18.19'/" configure)
ok 'another minor release, with the anchors elsewhere' scripts/patch-postgres "$tree"
silent 'leaves no litter' find "$tree" -name '*.orig' -o -name '*.rej'

for file in "${changed[@]}"; do
	fresh_tree
	sed -i 's/$/ /' "$tree/$file"
	refused "no anchor in $file" "nothing was changed.*$file.Hunk #1 FAILED"
done
fresh_tree
rm "$tree/${changed[3]}"
refused 'a missing file' 'nothing was changed'
fresh_tree
chmod a-w "$tree/${changed[5]%/*}"
refused 'a folder that is read-only' 'cannot write to'
chmod -R u+w "$tree"
sed -i "s/^PACKAGE_VERSION=.*/PACKAGE_VERSION='17.5'/" "$tree/configure"
refused 'another major release' 'is PostgreSQL 17.5, and the patch is for 18'

if is_long; then
	cp -R "$STOCK_SERVER/source" "$work/source"
	make -s -C "$work/source" distclean >/dev/null
	scripts/patch-postgres "$work/source" 2>/dev/null
	ok 'meson sets up' meson setup "$work/build" "$work/source" --auto-features=disabled --buildtype=plain \
		--prefix="$work/installed"
	ok 'and builds' meson install -C "$work/build" --quiet
	ok 'a server that makes a cluster' "$work/installed/bin/initdb" --no-sync "$work/data"
	is 'and has the setting' "$("$work/installed/bin/postgres" -D "$work/data" -C dead_tid_store)" art
fi

done_testing
