#!/usr/bin/env bash
# Rescans do not add up in memory, and a scan at the end of the stack does not crash.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

# The server allows a max_stack_depth of 512 kB less than this, and no more.
ulimit -s 2048
create_scan_cluster 'max_stack_depth = 1536kB' 'dynamic_shared_memory_type = mmap' 'enable_material = off' 'enable_memoize = off'
create_rows t 40000
setup 'CREATE INDEX ON t USING gin ((ARRAY[id]))' 'CREATE INDEX ON t USING hash (v)' \
	"CREATE FUNCTION memory() RETURNS numeric PARALLEL RESTRICTED LANGUAGE plpgsql AS \$\$ BEGIN RETURN
		(SELECT sum(used_bytes) FROM pg_backend_memory_contexts) +
		(SELECT sum((pg_stat_file('pg_dynshmem/' || f)).size) FROM pg_ls_dir('pg_dynshmem') f); END \$\$"

# growth LOOPS SUBQUERY [STATEMENT]...: in bytes, from a fifth of the loops to the last, within one query.
growth() {
	sql "${@:3}" 'SELECT FROM memory()' "SELECT max(bytes) - min(bytes) FROM (
		SELECT CASE WHEN x IN ($1 / 5, $1) THEN memory() END bytes, s.*
		FROM generate_series(1, $1) x LEFT JOIN LATERAL ($2) s ON true OFFSET 0) m WHERE n >= 0" | xargs
}

at_most() {
	echo "$1 is over $2"
	test "$1" -le "$2"
}

# no_growth NAME ARGUMENT...: but for what the server's own nodes lose, as Gather does in some versions.
no_growth() {
	local before
	before=$(scans_by radix_scan)

	ok "$1: memory does not grow" at_most "$(in_mode always growth "${@:2}")" $(($(in_mode off growth "${@:2}") + 4096))
	ok "$1: it is our scan" test "$(scans_by radix_scan)" -gt "$before"
}

count='SELECT count(v) n FROM t WHERE'
no_growth 'small bitmaps' 500 "$count a = x % 100"
no_growth 'arrays, AND and OR' 500 "$count v = ANY (ARRAY[x, x + 1]) OR a = x % 100 AND b = x % 50" 'SET cpu_tuple_cost = 1'
no_growth "the server's bitmaps" 500 "$count ARRAY[id] @> ARRAY[x % 100] OR a = x % 100"
no_growth 'large bitmaps, left unfinished' 20 'SELECT v n FROM t WHERE a < 400 + x % 2 LIMIT 1'
no_growth 'a shared bitmap' 100 "$count a < 400" "$PARALLEL" 'SET max_parallel_workers = 0'

# Recurses until the stack is full.  On the way back, it scans at each level until that has worked thrice.
setup "CREATE FUNCTION dive(query text, OUT refused int, OUT worked int) LANGUAGE plpgsql AS \$\$
	DECLARE n int;
	BEGIN
		BEGIN
			SELECT * INTO refused, worked FROM dive(query);
		EXCEPTION WHEN statement_too_complex THEN
			refused = 0; worked = 0;
		END;
		IF worked < 3 THEN
			BEGIN
				EXECUTE query INTO n;
				ASSERT n = 20000;
				worked = worked + 1;
			EXCEPTION WHEN statement_too_complex THEN
				refused = refused + 1;
			END;
		END IF;
	END \$\$"
before=$(scans_by radix_scan)
for condition in 'a < 500' 'a < 300 OR a >= 800' 'a < 500 AND b < 100 OR ARRAY[id] @> ARRAY[0]'; do
	like "the end of the stack, for $condition" "$(sql "SELECT * FROM dive('$count $condition')")" '^[0-9]+ 3$'
done
ok 'those scans were ours' test "$(scans_by radix_scan)" -ge $((before + 9))
fails 'recursion through scans is an error' 1 'stack depth limit exceeded' sql "CREATE FUNCTION again() RETURNS int
	LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT again() FROM t WHERE a < 30 LIMIT 1); END'" 'SELECT again()'

condition='a = 0'
for i in {1..500}; do condition+=" OR a = $i AND b >= 0"; done
agrees 'an OR of 500 scans, at 64kB' '^20040$' sql "SET work_mem = 64" "$count $condition"

done_testing
