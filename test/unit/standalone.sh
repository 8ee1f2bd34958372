#!/usr/bin/env bash
# The tree, the TidStore and the bitmap, copied out of the checkout as another extension
# would copy them, need nothing else and keep to their own names.

unset CDPATH
cd "$(dirname "$0")/../.." || exit
# shellcheck source=test/tap.sh
. test/tap.sh

fake=$PWD/test/unit/fake
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R radixtree.h radixtree tidstore.h tidstore.c tidstore tidbitmap.h tidbitmap.c tidbitmap "$copy"
cd "$copy" || exit

compile() { "${CC:-gcc}" -Wall -Werror -I"$fake" "$@"; }

# prefixes OBJECT: those of the global names that it defines.  Any other name is printed whole.
prefixes() {
	nm -g --defined-only "$1" | awk 'NF == 3 { print $3 }' |
		sed -E 's/^(ArtTidStore|art_store_|art_tbm_).*/\1/' | LC_ALL=C sort -u | paste -sd ' '
}

# tree PREFIX PARAMETER...: prints the source of one use of the template.
tree() {
	printf '#define RT_%s\n' "PREFIX $1" "${@:2}"
	echo '#include "radixtree.h"'
}

# with_source OPTION...: compiles standard input as a file of the extension.
with_source() {
	cat <(echo '#include "postgres.h"') - >user.c
	compile "$@" user.c
}

basic=('SCOPE static' DECLARE DEFINE 'VALUE_TYPE uint64')
first=$(tree first "${basic[@]}" SHMEM USE_DELETE USE_EXTENDED DEBUG \
	'VARLEN_VALUE_SIZE(value) 8' RUNTIME_EMBEDDABLE_VALUE)
second=$(tree second "${basic[@]}")
concurrent=$(tree third "${basic[@]}" SHMEM CONCURRENT USE_EXTENDED 'KEY_SIZE 12')

ok 'the TidStore compiles with no flag and no include path' compile -c tidstore.c
ok 'it links with nothing but the server' \
	compile ./*.o -x c "$fake"/*.c - -o program <<<'int main(void) { return 0; }'
is 'it defines only names of its own' "$(prefixes tidstore.o)" 'ArtTidStore art_store_'

ok 'the bitmap compiles in the same way' compile -c tidbitmap.c
ok 'it links with the TidStore and the server' \
	compile ./*.o -x c "$fake"/*.c - -lm -o program <<<'int main(void) { return 0; }'
is 'it defines only names that start with art_tbm_' "$(prefixes tidbitmap.o)" art_tbm_

ok 'two trees compile in one file, with no warning about unused functions' \
	with_source -c <<<"$first"$'\n'"$second"
once=$(with_source -E -dM <<<"$first" | sort)
twice=$(with_source -E -dM <<<"$first"$'\n'"$concurrent"$'\n'"$second" | sort)
like 'the list of macros is a real one' "$once" 'PG_VERSION_NUM'
is 'no RT_ macro is left behind' "$(grep -c '^#define RT_' <<<"$twice")" 0
ok 'a second tree changes no macro' diff <(echo "$once") <(echo "$twice")

ok "tidstore.h compiles after the server's access/tidstore.h" with_source -c <<'END'
#define TIDSTORE_H
typedef char TidStore, TidStoreIter, TidStoreIterResult;
#include "tidstore.h"
ArtTidStore *store;
END

for missing in SCOPE VALUE_TYPE; do
	fails "a tree with no RT_$missing is refused by name" 1 "needs RT_$missing" \
		with_source -c <<<"$(grep -v "RT_$missing" <<<"$second")"
done

fails 'RT_CONCURRENT is refused for a local tree' 1 'needs RT_SHMEM' \
	with_source -c <<<"$(grep -v RT_SHMEM <<<"$concurrent")"
fails 'and for variable-length values' 1 'of a fixed size' \
	with_source -c <<<"#define RT_CONCURRENT"$'\n'"$first"
for size in 0 65; do
	fails "keys of $size bytes are refused" 1 'from 1 to 64' with_source -c <<<"#define RT_KEY_SIZE $size"$'\n'"$second"
done
ok 'the names of functions that were not asked for are free' with_source -c <<END
$concurrent
$second
int second_read, second_find_or_insert, second_find_ge, second_find_le, second_delete_range, third_delete_range;
int second_write, third_erase;
END

done_testing
