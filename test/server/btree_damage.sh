#!/usr/bin/env bash
# Damage to a B-tree's links, keys or order gets an error that names the page.
# damaged_table.sh covers what the page reader checks for every caller.
# shellcheck disable=SC2016

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/damage.sh
. test/server/lib/damage.sh

create_cluster 'bench_radix_tree.repeats = 1' 'bench_radix_tree.max_lookups = 0'

# Block 3 is the root, and 1, 2, 4, 5 and 6 are leaves.  A page ends in its
# right link at 8180, its level at 8184 and its flags at 8188.
# Each case is: index | block | Perl that damages it | the error.
cases='
plain|0|put(44, "L", 5)|block 0 .*level 1 instead of 5
plain|0|put(40, "L", 0)|block 0 .*links to block 0,
plain|0|put(28, "L", 3)|format of PostgreSQL 11
plain|3|put(tuple(2), "SS", 0, 999)|block 3 .*links to block 999,
plain|3|put(tuple(2), "SS", 0xFFFF, 0xFFFF)|block 3 .*links to block 4294967295,
plain|3|put(tuple(2), "SS", 0, 0)|block 3 .*links to block 0,
plain|3|put(tuple(2), "SS", 0, 3)|block 3 .*level 1 instead of 0
plain|3|put(tuple(2), "SS", 0, 5)|out of order at block 2
plain|3|put(12, "S", 24)|block 3 .*lacks a high key or a downlink
plain|2|put(8180, "L", 2)|block 2 .*closes a loop
plain|2|put(8180, "L", 1)|block 2 .*closes a loop
plain|2|put(8180, "L", 5)|block 4 .*pass it by
plain|2|put(8180, "L", 999)|block 2 .*links to block 999,
plain|2|put(8180, "L", 3)|block 2 .*level 1 instead of 0
plain|2|$_ = "\0" x 8192|block 2 .*all zeros
plain|6|put(8188, "S", 5)|block 6 .*no right sibling
plain|2|put(tuple(9) + 8, "L", 1)|out of order at block 2
plain|2|put(tuple(1) + 8, "L", 1)|out of order at block 2
plain|2|put(tuple(9) + 12, "C", 0xFF)|block 2 .*does not fit
plain|2|put(tuple(9) + 12, "CC", 1, 18)|block 2 .*does not fit
plain|2|put(tuple(9) + 12, "L", 0x7FFFFFFC)|block 2 .*does not fit
plain|2|put(tuple(9) + 6, "S", 0xC010)|block 2 .*does not fit
plain|2|put(tuple(9) + 6, "S", 16)|block 2 .*does not fit
wide|1|put(tuple(2) + 12, "L", 8 << 2)|block 1 .*does not fit
plain|2|item(9, tuple(8), 1, 16)|out of order at block 2
packed|1|put(tuple(2) + 12, "L", 1e9)|corrupt.*block 1 of
packed|1|put(tuple(2) + 16, "a8", "\xFF" x 8)|corrupt.*block 1 of
packed|1|put(tuple(2) + 15, "C", 0xC0)|compression method.*block 1 of
'
mapfile -t cases < <(grep . <<<"$cases")
declare -A definition=(
	[plain]='(id, tag)'
	[packed]='(repeat(id::text, 3000)) WHERE id < 10'
	[wide]='(id, (ARRAY[id::int8])) WHERE id < 10'
	[mixed]='(nullif(id % 5, 0), repeat(tag, id % 3 * 100), (id / 20))'
)
random_cases=60

{
	echo "CREATE TABLE t AS SELECT id, 'x' AS tag FROM generate_series(1, 1500) id;"
	for n in "${!cases[@]}"; do
		echo "CREATE INDEX case_$n ON t ${definition[${cases[n]%%|*}]};"
	done
	for ((n = 0; n < random_cases; n++)); do
		echo "CREATE INDEX random_$n ON t ${definition[mixed]};"
	done
} | psql -X -q -v ON_ERROR_STOP=1 || exit
declare -A path
while read -r name file; do path[$name]=$file; done < <(
	sql "SELECT indexrelid::regclass, pg_relation_filepath(indexrelid) FROM pg_index WHERE indrelid = 't'::regclass"
)
random_blocks=$(sql "SELECT pg_relation_size('random_0') / 8192")

pg_ctl stop -s -D "$work/primary"
pg_checksums --disable --no-sync -D "$work/primary" >/dev/null || exit
for n in "${!cases[@]}"; do
	IFS='|' read -r _ block change _ <<<"${cases[n]}"
	damage "${path[case_$n]}" "$block" "$change"
done
# One byte anywhere in a tuple, or among the line pointers, or the links.
for ((n = 0; n < random_cases; n++)); do
	damage "${path[random_$n]}" $((1 + n % (random_blocks - 1))) "srand $n;"'
		my @places = (tuple(1 + int rand 3) + rand 24, 12 + rand 60, 8176 + rand 16);
		put($places[rand 3], "C", rand 256)'
done
start_server primary

for n in "${!cases[@]}"; do
	IFS='|' read -r _ block change error <<<"${cases[n]}"
	for function in bench_btree_search bench_btree_layout; do
		fails "$function: block $block, $change" 1 "ERROR.*$error" sql "SELECT FROM $function('case_$n')"
	done
done

# Some damage changes nothing that a search reads, so an answer is allowed too.
for ((n = 0; n < random_cases; n++)); do
	like "random damage $n" \
		"$(sql "SELECT count(*) FROM bench_btree_layout('random_$n', '{veb}'), bench_btree_search('random_$n')" 2>&1)" \
		"^12$|^ERROR.*(block [0-9]+ .*\"random_$n\"|\"random_$n\" .*block [0-9]+)"
done
is 'the server never crashed' "$(grep -c 'terminated by signal' "$work/primary.log")" 0

done_testing
