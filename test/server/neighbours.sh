#!/usr/bin/env bash
# However a call ends, it leaves nothing in the process: not in a library that
# other modules use, and not in malloc's heap.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/module.sh
. test/server/lib/module.sh

create_cluster 'bench_radix_tree.repeats = 1' 'bench_radix_tree.max_lookups = 1000'

# session STATEMENT...: prints their results in one line, and goes on after an error.
session() {
	local statement options=()
	for statement; do options+=(-c "$statement"); done
	psql -X -qAt "${options[@]}" 2>&1 | sed '/^$/d; /^\(HINT\|DETAIL\)/d; s/^\(ERROR\).*/\1/' | paste -sd ' '
}

# A plan that is made after a store, and kept, pins the heap above it.
resident="PREPARE pin AS SELECT; SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::int < 20000"
is 'memory goes back after a call' \
	"$(session "SELECT nkeys FROM bench_load_random_int(3000000)" "$resident")" '3000000 t'
is 'and after an error' \
	"$(session "SET bench_radix_tree.memory_limit = '100MB'" "SELECT FROM bench_load_random_int(5000000)" "$resident")" 'ERROR t'

if [[ $(sql "SELECT available FROM bench_stores() WHERE store = 'roaring'") == t ]]; then
	prefix=$(PKG_CONFIG_PATH=${PKG_CONFIG_PATH:-}:$(pg_config --libdir)/pkgconfig pkg-config --variable=prefix roaring)
	build_module neighbour PG_CPPFLAGS="-isystem $prefix/include" \
		SHLIB_LINK="-L$prefix/lib -Wl,-rpath,$prefix/lib -lroaring"
	setup "CREATE FUNCTION set_hooks() RETURNS void LANGUAGE C AS '$work/neighbour', 'neighbour_set_hooks'" \
		"CREATE FUNCTION add() RETURNS int LANGUAGE C AS '$work/neighbour', 'neighbour_add'" \
		"CREATE FUNCTION allocations() RETURNS int LANGUAGE C AS '$work/neighbour', 'neighbour_allocations'"

	large="FROM bench_vacuum_pattern(300000000, 2, 50, 1, 150, stores => '{roaring}')"
	declare -A endings=(
		[20000]="SELECT dead_tids FROM bench_vacuum_pattern(10000, 2, 50, 1, 1, stores => '{roaring}')"
		[ERROR]="SET LOCAL bench_radix_tree.memory_limit = '80MB'; SELECT $large"
	)
	for outcome in "${!endings[@]}"; do
		is "a neighbour's bitmap works on after $outcome" \
			"$(session 'SELECT add()' "${endings[$outcome]}" 'SELECT add()')" "1000 $outcome 2000"
		is "its hooks see nothing of $outcome, and stay" \
			"$(session 'SELECT set_hooks()' "${endings[$outcome]}" 'SELECT allocations()' 'SELECT add()' \
				'SELECT allocations() >= 1000')" "$outcome 0 1000 t"
	done
	is 'after a cancel' "$(session "SET LOCAL bench_radix_tree.repeats = 100; SET LOCAL statement_timeout = 500; SELECT $large" \
		'SELECT add()' "$resident")" 'ERROR 1000 t'
	is "roaring's memory goes back" "$(session "SELECT dead_tids $large" "$resident")" '4000000 t'
else
	skip "a neighbour's bitmap" 'the build has no CRoaring'
fi

done_testing
