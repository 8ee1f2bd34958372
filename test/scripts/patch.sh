#!/usr/bin/env bash
# scripts/bench --patch, on copies of the server's header.  No time is asserted.

set -euo pipefail
# shellcheck source=test/tap.sh
. test/tap.sh

header=$("$PG_CONFIG" --includedir-server)/lib/radixtree.h
if [[ ! -e $header ]]; then
	fails "an old server" 1 'needs PostgreSQL 17' scripts/bench --patch radixtree.h
	done_testing
	exit
fi

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
copy="$dir/my tree's \$HOME; 100% #1.h"

# race_with FUNCTION CODE: with that code at the start of one of the header's functions.
race_with() {
	FUNCTION=$1 CODE=$2 perl -0777 -pe 's/^$ENV{FUNCTION}\([^)]*\)\n\{\n.*?\n\n/$&$ENV{CODE}\n/ms or die' \
		"$header" >"$copy"
	scripts/bench --patch "$copy" --repeats 1
}

# As Windows saves it, and with a change that shows in the size.
perl -pe 'print "\xef\xbb\xbf" if $. == 1; s/(define RT_FANOUT_4\s+)4/${1}5/; s/\n/\r\n/' "$header" >"$copy"
output=$(scripts/bench --patch "$copy" --repeats 1 2>"$dir/messages")
line='^[a-z_0-9]+ +(load|lookup|iterate|delete) +patched +[0-9.]+ +\[[0-9.]+, ([0-9.]+|Infinity)\] +(same|faster|slower|unclear)$'
is "it ends with four phases of 8 trees, and three of 3 stores" "$(tail -41 <<<"$output" | grep -cE "$line")" 41
is "the copies are aligned alike" "$(grep -c 'not aligned alike' "$dir/messages")" 0
like "the copy is what ran" "$output" 'stock -> patched:.*fanout_4: [0-9]+ -> [0-9]+ bytes'

fails "a header that does not compile" 1 '#1.h:[0-9]+:.*no_such_thing.*does not compile' race_with RT_FIND 'no_such_thing++;'
fails "a key that is lost" 3 'wrong answer in a search.*answers wrongly' race_with RT_FIND 'if (key % 1000 == 7) return NULL;'
fails "a key that stays" 3 'wrong answer in a search for a deleted key.*answers wrongly' \
	race_with RT_DELETE 'if (key % 16 == 7) return true;'
fails "an iteration that ends early" 3 'wrong answer in an iteration.*answers wrongly' \
	race_with RT_ITERATE_NEXT 'if (iter->key % 1000 == 7) return NULL;'
fails "a fault with values of several sizes" 3 'store "patched" gave a wrong answer.*answers wrongly' \
	race_with RT_FIND $'#ifdef RT_VARLEN_VALUE_SIZE\nkey &= ~1;\n#endif'
fails "a crash" 2 'the server crashed.*likely cause' race_with RT_FIND 'if (key % 1000 == 7) abort();'
done_testing
