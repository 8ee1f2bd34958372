#!/usr/bin/env bash
# scripts/patch-postgres, on the real source.  The long form also builds each patch by itself,
# and all of them with meson.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

mapfile -t changed < <(sed -n 's|^+++ b/||p' server/patches/*.patch | sort -u)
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

# patch takes the nearest place that fits, so an anchor that fits two could mislead it in another version.
fresh_tree
is 'every anchor is at just one place' "$(TREE=$tree perl -0777 -ne '
	my ($tree, $patch) = ($ENV{TREE}, $_);
	for my $file (split /^(?=--- a\/)/m, $patch) {
		my ($name) = $file =~ /^--- a\/(.*)/ or next;
		my $text = do { open my $in, "<", "$tree/$name" or die; <$in> };
		my (undef, @hunks) = split /^@@.*\n/m, $file;
		for my $hunk (@hunks) {
			my $anchor = $hunk =~ s/^\+.*\n//mgr =~ s/^.//mgr;
			print scalar(() = $text =~ /^\Q$anchor\E/mg), "\n";
		}
	}' server/patches/*.patch | sort -u)" 1

ok 'it patches' scripts/patch-postgres "$tree"
art=$tree/src/backend/access/art
ok 'with the very files of the extension' diff -r -x '*.[od]' tidstore "$art/tidstore"
ok 'its bitmap' diff -r -x '*.[od]' tidbitmap "$art/tidbitmap"
ok 'and its tree' diff -r radixtree "$art/radixtree"
is 'meson is told of every source file' "$(grep -c "\.c',$" "$art/meson.build")" "$(find "$art" -maxdepth 1 -name '*.c' | wc -l)"
patched=$(state)
like 'a second run' "$(env -C "$tree" "$PWD/scripts/patch-postgres" . 2>&1)" 'patched already'
is 'touches nothing' "$(state)" "$patched"

echo 'my edit' >>"$art/tidstore.h"
echo 'my file' >"$art/tidstore/old.c"
like 'a run after edits names the files' "$(scripts/patch-postgres "$tree" 2>&1)" 'Replacing .*/tidstore.h.*Removing .*/old.c'
is 'and loses nothing' "$(tail -qn1 "$art"/tidstore{.h,/old.c}.~1~ | xargs)" 'my edit my file'
rm "$art"/tidstore{.h,/old.c}.~1~
ok 'it brings our files up to date' cmp tidstore.h "$art/tidstore.h"
ok 'and removes those that we no longer have' test ! -e "$art/tidstore/old.c"

# Each patch brings what it needs and no more, and the others can follow.
whole=$(state | cut -d' ' -f1,3,4)
declare -A brings=([1]=1 [libraries]=2 ['3-dead-tid-store']=123 [4]=1234 ['parallel-heap-vacuum']=1235 [6]=26 ['1,6']=126)
for only in "${!brings[@]}"; do
	fresh_tree
	is "--only $only" "$(scripts/patch-postgres --only "$only" "$tree" 2>&1 | grep -o ' [0-9]-' | tr -dc 0-9)" "${brings[$only]}"
	[[ $only != 1 ]] || ok 'the first has nothing of ours' test ! -e "$art"
	scripts/patch-postgres "$tree" 2>/dev/null
	is "--only $only, and then the rest" "$(state | cut -d' ' -f1,3,4)" "$whole"
done
scripts/patch-postgres --only 2 "$tree" 2>/dev/null
is '--only takes nothing out' "$(state | cut -d' ' -f1,3,4)" "$whole"
fails 'an unknown patch' 2 'no patch is named "7": choose from 1-no-sort' scripts/patch-postgres --only 1,7 "$tree"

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
refused 'an earlier major release' 'is PostgreSQL 17.5, and the patches are for 18 and later'

if is_long; then
	for only in {1..6}; do
		cp -a "$STOCK_SERVER/source" "$work/source"
		scripts/patch-postgres --only "$only" "$work/source" 2>/dev/null
		ok "patch $only builds with only what it needs" make -s -j"$(nproc)" -C "$work/source/src/backend" COPT=-Werror
		rm -rf "$work/source"
	done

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
