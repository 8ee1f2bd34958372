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

# insert FUNCTION CODE: puts the code after that function's declarations, in the copy.
insert() {
	FUNCTION=$1 CODE=$2 perl -0777 -pi -e 's/^$ENV{FUNCTION}\([^)]*\)\n\{\n.*?\n\n/$&$ENV{CODE}\n/ms or die' "$copy"
}

# race_with FUNCTION CODE
race_with() {
	cp "$header" "$copy"
	insert "$@"
	TMPDIR=$dir scripts/bench --patch "$copy" --repeats 1
}

# fault NAME FUNCTION CODE MESSAGE: the code runs in a connection that has chosen this fault.
faults=() messages=()
fault() {
	insert "$2" "if (has_fault(\"$1\")) { $3 }"
	faults+=("$1") messages+=("$4")
}

cp "$header" "$copy"
fault find_alias RT_FIND 'key &= tree->ctl->max_val;' 'RT_FIND for key 256 found a value where there is none'
fault find_neighbour RT_FIND 'key -= key == 77777;' 'RT_FIND for key 77777 found a value where there is none'
fault highest_key RT_FIND 'if (key == PG_UINT64_MAX) return NULL;' 'RT_FIND for key 18446744073709551615 found nothing'
fault set_result RT_SET 'static int depth; if (!depth) { depth++; RT_SET(tree, key, value_p); return --depth; }' \
	'RT_SET for key 0 returned false though it was there'
fault overwrite RT_SET 'if (RT_FIND(tree, key)) return true;' 'RT_FIND for key 0 found another value'
fault resize RT_SET 'RT_VALUE_TYPE *old = RT_FIND(tree, key);
	if (old && RT_GET_VALUE_SIZE(old) != value_sz) return true;' 'found another value.*several sizes'
fault long_value RT_SET 'value_sz = Min(value_sz, 32);' 'found another value.*several sizes'
fault usage RT_MEMORY_USAGE 'return 8192;' 'RT_MEMORY_USAGE .* is less than'
fault delete_alias RT_DELETE 'key &= tree->ctl->max_val;' 'RT_DELETE .* returned true though it was absent'
fault delete_nothing RT_DELETE 'if (key == 7 && RT_FIND(tree, key)) return true;' 'key 7 found a value where there is none'
fault shrink RT_SHRINK_NODE_16 'n16->chunks[0] -= n16->chunks[0] > 0;' 'RT_FIND for key [0-9]+ found'
fault iterate RT_ITERATE_NEXT 'if (iter->key >> 56 == 0xFF) return NULL;' 'RT_ITERATE_NEXT .* did not return it'
insert RT_FIND 'if (has_fault("one_block") && key == 9001) return NULL;'

# As Windows saves it, and with a change that shows in the size.
FAULT=$PWD/test/scripts/fault.h perl -pi -e '$_ = "\xef\xbb\xbf#include \"$ENV{FAULT}\"\n$_" if $. == 1;
	s/(define RT_FANOUT_4\s+)4/${1}5/; s/\n/\r\n/g' "$copy"
{
	echo "CREATE FUNCTION bench_patch_check() RETURNS void AS 'bench_radix_tree' LANGUAGE C;"
	printf '\\c\nSET test.fault = %s;\nSELECT bench_patch_check();\n' "${faults[@]}"
	printf '\\c\nSET test.fault = one_block;\nSET bench_radix_tree.max_lookups = 1;\n'
	echo "SELECT bench_patch_tids('dense', 20000);"
} >"$dir/prompt"
output=$(scripts/bench --patch "$copy" --repeats 1 --psql <"$dir/prompt" 2>"$dir/messages")
line='^[a-z_0-9]+ +(load|lookup|iterate|delete) .* (\[\?\] +unclear|\[[0-9.]+, [0-9.]+\] +(same|faster|slower|unclear))$'
is "it ends with four phases of 8 trees, and three of 3 stores" "$(grep -cE "$line" <<<"$output")" 41
is "the copies are aligned alike" "$(grep -c 'not aligned alike' "$dir/messages")" 0
like "the copy is what ran" "$output" 'stock -> patched:.*fanout_4: [0-9]+ -> [0-9]+ bytes'

mapfile -t errors < <(grep ERROR "$dir/messages")
for i in "${!faults[@]}"; do
	like "the check finds ${faults[i]}" "${errors[i]:-}" "\"patched\" gave a wrong answer: .*${messages[i]}"
done
like "a workload finds a block that its sample misses" "${errors[-1]}" '"patched" gave a wrong answer: TID \(9001,1\)'

fails "a header that does not compile" 1 '#1.h:[0-9]+:.*no_such_thing.*does not compile' race_with RT_FIND 'no_such_thing++;'
fails "a wrong one is refused before any timing" 3 'your code.[^.]*wrong answer[^.]*..bench: "patched" answers wrongly' \
	race_with RT_FIND 'key &= tree->ctl->max_val;'
fails "a crash" 2 'crashed in contender "patched", phase "delete".*signal 6.*log is kept in' \
	race_with RT_DELETE 'if (key == 7) abort();'
ok "and its log" grep 'terminated by signal 6' "$dir"/bench_radix_tree.*.log
done_testing
