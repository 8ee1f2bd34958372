#!/usr/bin/env bash
# A damaged heap or index page gets an error that names it, and never a crash.
# shellcheck disable=SC2016

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/damage.sh
. test/server/lib/damage.sh

create_cluster

declare -A heap_damage=(
	[garbage]='$_ = "\xA5" x 8192'
	[too_many_items]='put(12, "SS", 4000, 4000)'
	[special_space]='put(16, "S", 8184)'
	[item_beyond_page]='item(3, 8184, 1, 100)'
	[item_in_header]='item(3, 8, 1, 28)'
	[item_misaligned]='item(3, tuple(3) + 1, 1, 28)'
	[item_too_short]='item(3, tuple(3), 1, 4)'
	[redirect_off_page]='item(3, 5000, 2, 0)'
	[zeroed_row]='put(tuple(3), "x24")'
	[row_of_ones]='put(tuple(3), "a24", "\xFF" x 24)'
	[future_xid]='put(tuple(3), "L", 1e8); put(tuple(3) + 20, "S", 0x0800)'
	[unknown_multixact]='put(tuple(3) + 4, "L", 1e8); put(tuple(3) + 20, "S", 0x1100)'
	[endless_chain]='put(tuple(3), "LL", 3, 3); put(tuple(3) + 16, "SSS", 3, 0x4001, 0x0500)'
)
declare -A index_damage=(
	[index_garbage]='$_ = "\xA5" x 8192'
	[index_special_space]='put(16, "S", 8192)'
	[index_item_beyond_page]='item(3, 8184, 1, 100)'
	[index_item_unused]='item(3, tuple(3), 0, 16)'
	[index_wrong_length]='put(tuple(3) + 6, "S", 4000)'
	[index_huge_posting_list]='put(tuple(3), "SSSS", 0, 16, 0x2FFF, 0x2010)'
	[index_pivot_in_leaf]='put(tuple(3) + 4, "SS", 1, 0x2010)'
	[index_leaf_above_ground]='put(8184, "L", 7)'
	[index_metapage]='put(24, "L", 1)'
)

random_tables=(random_{1..60})
for table in "${!heap_damage[@]}" "${!index_damage[@]}" "${random_tables[@]}"; do
	echo "CREATE TABLE $table WITH (fillfactor = 70) AS SELECT n / 3 AS id, 0 AS v FROM generate_series(1, 3000) n;
		CREATE INDEX ${table}_i ON $table (id);
		UPDATE $table SET v = 1 WHERE id % 9 = 1; DELETE FROM $table WHERE id % 9 = 2;"
done | psql -X -q -v ON_ERROR_STOP=1 || exit
other_indexes=('hash (id)' 'gist (point(id, v))' 'spgist (int4range(id, id + 1))' 'gin ((ARRAY[id]))')
other_tables=(other_{0..31})
for n in "${!other_tables[@]}"; do
	echo "CREATE TABLE other_$n AS SELECT generate_series(1, 3000) id, 0 AS v;
		CREATE INDEX other_${n}_i ON other_$n USING ${other_indexes[n % 4]}; DELETE FROM other_$n WHERE id + 0 < 500;"
done | psql -X -q -v ON_ERROR_STOP=1 || exit
declare -A path
while read -r name file; do path[$name]=$file; done < <(
	sql "SELECT relname, pg_relation_filepath(oid) FROM pg_class WHERE relnamespace = 'public'::regnamespace"
)

pg_ctl stop -s -D "$work/primary"
pg_checksums --disable --no-sync -D "$work/primary" >/dev/null || exit
for table in "${!heap_damage[@]}"; do
	damage "${path[$table]}" 1 "${heap_damage[$table]}"
done
for table in "${!index_damage[@]}"; do
	damage "${path[${table}_i]}" "$([[ $table == *metapage ]] && echo 0 || echo 1)" "${index_damage[$table]}"
done
for n in "${!random_tables[@]}"; do
	name=${random_tables[n]}$( ((n % 2)) && echo _i)
	damage "${path[$name]}" 1 "srand $n; for my \$i (0 .. $n) { put(12 + rand 8180, 'C', rand 256) }"
done
for n in "${!other_tables[@]}"; do
	for block in 2 3 4 5; do
		damage "${path[other_${n}_i]}" "$block" "$(if ((n < 4)); then echo 'item(3, 8184, 1, 100)'; else
			echo "srand $n + $block; for my \$i (0 .. 9 * $n) { put(24 + rand 8168, 'C', rand 256) }"
		fi)"
	done
done
start_server primary

for table in "${!heap_damage[@]}"; do
	for function in bench_vacuum_advice bench_vacuum_table; do
		fails "$function: $table" 1 "ERROR.*block 1 .*\"$table\"" sql "SELECT FROM $function('$table')"
	done
done
for table in "${!index_damage[@]}"; do
	fails "$table" 1 "ERROR.*block [01] .*\"${table}_i\"" sql "SELECT FROM bench_vacuum_table('$table')"
done

# Damage to a row's data goes unnoticed, so an answer is allowed too.
for table in "${random_tables[@]}"; do
	like "$table" "$(sql "SELECT count(*) FROM bench_vacuum_table('$table', '{tidstore,array,intset}')" 2>&1)" \
		"^3$|^ERROR.*block 1 .*\"$table(_i)?\""
done

# The costs read other kinds of index too.
for n in "${!other_tables[@]}"; do
	expected="^skipped .*block [2-5] .*\"other_${n}_i\""
	((n < 4)) || expected+='|^exact'
	like "${other_indexes[n % 4]}, $n" "$(sql "SELECT status, note FROM bench_vacuum_plan('other_$n') WHERE run = 'manual'")" "$expected"
done
is 'the server never crashed' "$(grep -c 'terminated by signal' "$work/primary.log")" 0

done_testing
