#!/usr/bin/env bash
# With tid_bitmap the server's own bitmap scans give what a sequential scan does, behind every
# kind of index, and stay exact where core's do not.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh
# shellcheck source=test/scan/lib/random_tables.sh
. test/scan/lib/random_tables.sh

create_cluster "${RANDOM_SETTINGS[@]}"
setup 'CREATE ROLE plain LOGIN'
is 'the setting' "$(sql "SELECT setting, enumvals FROM pg_settings WHERE name = 'tid_bitmap'")" 'art {core,art,checked}'
is 'anyone may set it' "$(PGUSER=plain sql 'SET tid_bitmap = checked' 'SHOW tid_bitmap')" checked

# radix_scan is not loaded, so its setting in these comparisons does nothing.
fill_random_tables 300000 "'{btree,columns}'"
rounds=$(if is_long; then echo 600; else echo 48; fi)
for bitmap in art checked core; do
	ok "$bitmap, seed $seed: random queries" sql "SET tid_bitmap = $bitmap" "CALL compare_random($seed, $rounds, '{small,parted}')"
done
ok 'bitmaps that are too large' sql 'SET tid_bitmap = checked' 'CALL compare_lossy()'
is 'they have used every index, both set operations, workers and lossy pages' "$(sql "
	SELECT string_agg(DISTINCT amname, ',' ORDER BY amname)
	FROM plans, jsonb_path_query(plan, 'strict \$.**.\"Index Name\"', silent => true) name
		JOIN pg_class c ON relname = name ->> 0 JOIN pg_am m ON m.oid = relam" "
	SELECT bool_or(plan::text ~ 'BitmapAnd'), bool_or(plan::text ~ 'BitmapOr'), bool_or(plan::text ~ 'Lossy Heap Blocks\": [1-9]'),
		bool_or(plan @? 'strict \$.**?(@.\"Node Type\" == \"Bitmap Heap Scan\" && @.\"Parallel Aware\" == true)') FROM plans" | xargs)" \
	'bloom,brin,btree,gin,gist,hash,spgist t t t t'

# 4,000 pages, each with one row of every value.  Core's bitmap has room for 1,024 of them.
setup "CREATE UNLOGGED TABLE t WITH (fillfactor = 10) AS
	SELECT id, id % 10 AS a, ARRAY[id % 10] AS tags, to_tsvector('simple', 'w' || id % 10 || 'x' || id % 7) AS words
	FROM generate_series(1, 32000) id" 'CREATE INDEX ON t (a)' 'CREATE INDEX ON t (id)' 'CREATE INDEX ON t USING gin (tags)' \
	'CREATE INDEX ON t USING gin (words)' 'VACUUM ANALYZE t'
PGOPTIONS+=' -c enable_seqscan=off -c work_mem=64kB -c max_parallel_workers_per_gather=0'

# plan_of BITMAP CONDITION [SETTINGS]
plan_of() {
	sql "SET tid_bitmap = $1" "${3:-} EXPLAIN (ANALYZE, TIMING off) SELECT sum(id) FROM t WHERE $2"
}

# The last is a GIN partial match, which has a second bitmap inside the index scan.
for condition in 'a = 3' "tags @> '{3}'" "words @@ 'w3:*'"; do
	like "$condition: core is lossy" "$(plan_of core "$condition")" 'lossy=[1-9]'
	is "$condition: ours is not" "$(plan_of art "$condition" | grep -o 'Heap Blocks: .*')" 'Heap Blocks: exact=3200'
done
parallel=$(plan_of art "tags @> '{3}'" 'SET max_parallel_workers_per_gather = 2; SET cpu_tuple_cost = 1;')
like 'nor is it in a parallel scan' "$parallel $(grep -c lossy <<<"$parallel")" 'Parallel Bitmap Heap Scan.* 0$'

# cost_of BITMAP WORK_MEM
cost_of() { plan_of "$1" 'a = 3' "SET work_mem = '$2';" | grep -o 'Bitmap Heap Scan on t  (cost=[0-9.]*'; }
is 'the planner expects ours to be exact' "$(cost_of art 64kB)" "$(cost_of core 64MB)"
ok "and core's to be lossy" test "$(cost_of core 64kB)" != "$(cost_of core 64MB)"

# Each index scan evaluates its key, and so changes the setting, just before it creates its bitmap.
setup "CREATE FUNCTION using_bitmap(name text, key int) RETURNS int STABLE LANGUAGE plpgsql
	AS 'BEGIN PERFORM set_config(''tid_bitmap'', name, false); RETURN key; END'"
for pair in core/art art/core checked/art core/checked; do
	query="SELECT count(*) FROM t WHERE a = using_bitmap('${pair%/*}', 3) AND id < using_bitmap('${pair#*/}', 5000)"
	like "a setting that changes within a query, $pair" "$(sql 'SET cpu_tuple_cost = 10' "EXPLAIN $query" "$query")" 'BitmapAnd.*[^0-9]500$'
done

done_testing
