#!/usr/bin/env bash
# When the planner takes our scan, and what EXPLAIN says of it.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

build_module other_am
create_plain_cluster 'shared_preload_libraries = radix_scan' 'max_parallel_workers_per_gather = 0' 'jit = off'
# At 64kB the server's bitmap has room for about a third of these pages.  ANALYZE reads every row.
create_rows t 30000 'fillfactor = 10'
setup 'CREATE INDEX t_gin ON t USING gin ((ARRAY[b]))' 'CREATE INDEX t_id ON t USING brin (id) WITH (pages_per_range = 2)' 'ANALYZE t'
sum='SELECT sum(v) FROM t WHERE'
always='SET radix_scan.mode = always' off='SET radix_scan.mode = off'
bitmaps_only=$(printf 'SET %s;' "${BITMAPS_ONLY[@]}")

is 'auto takes a large scan' "$(scan_of "$bitmaps_only" "$sum a < 300")" RadixBitmapScan
is 'and a parallel one' "$(scan_of "$bitmaps_only" "$PARALLEL" "$sum a < 300")" 'Parallel RadixBitmapScan'
lossy=("SET work_mem = '64kB'" 'SET enable_indexscan = off' "$sum a < 200")
like 'the server goes lossy on another' "$(sql "$off" "$bitmaps_only" "${lossy[@]::2}" "EXPLAIN ANALYZE ${lossy[2]}")" 'lossy=[1-9]'
like 'which auto takes, and keeps exact' "$(sql "$bitmaps_only" "${lossy[@]::2}" "EXPLAIN ANALYZE ${lossy[2]}")" \
	'RadixBitmapScan.*Lossy Heap Blocks: 0'
cost() { sql "$@" | sed -n '1s/.*\.\.\([0-9]*\).*/\1/p'; }
ok 'at a lower cost' test "$(cost "$bitmaps_only" "${lossy[0]}" "EXPLAIN ${lossy[2]}")" -lt \
	"$(cost "$off" "$bitmaps_only" "${lossy[0]}" "EXPLAIN ${lossy[2]}")"
cheap_disk=("${lossy[0]}" 'SET random_page_cost = 1.2; SET cpu_tuple_cost = 0.1')
like 'for that cost, the server gives up its bitmap scan' "$(sql "$off" "${cheap_disk[@]}" "EXPLAIN ${lossy[2]}")" '>  Index Scan'
is 'where auto has one' "$(scan_of "${cheap_disk[@]}" "${lossy[2]}")" RadixBitmapScan

# keeps_plan NAME STATEMENT...: auto changes nothing in the last one's plan, not even a cost.
keeps_plan() {
	is "auto leaves $1 to the server" "$(sql "${@:2:$#-2}" "EXPLAIN ${*: -1}")" "$(sql "$off" "${@:2:$#-2}" "EXPLAIN ${*: -1}")"
}
keeps_plan 'a lookup of one row' "$bitmaps_only" "$sum a = 1 AND b = 1"
keeps_plan 'a few rows' "$sum a = 1"
keeps_plan 'GIN alone' "$bitmaps_only" "$sum ARRAY[b] && '{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20}'"
keeps_plan 'GIN alone, even where it goes lossy,' "$bitmaps_only" "${lossy[0]}" "$sum ARRAY[b] && '{1,2,3,4,5,6,7,8,9,10,11,12}'"
keeps_plan 'BRIN alone' "$bitmaps_only" "$sum id < 10000"
keeps_plan 'the first rows' 'SELECT * FROM t WHERE a < 300 LIMIT 1'
keeps_plan 'a nested loop of small scans' "$bitmaps_only" 'SELECT sum(v) FROM generate_series(1, 3) x JOIN t ON a = x'
keeps_plan 'nearly all of a table' "$sum a < 990"
create_rows large 600000
keeps_plan 'a scan that would be as lossy with ours' "$bitmaps_only" "${lossy[0]}" 'SELECT sum(v) FROM large WHERE a < 600'
scarce="SET work_mem = '160kB'; SET enable_indexscan = off"
keeps_plan 'a LIMIT with a filter that it underrates' "$scarce" 'SELECT v FROM large WHERE a < 150 AND v + 0 = id LIMIT 60'
keeps_plan 'a bound that it does not know' "$scarce" 'SELECT sum(v) FROM large WHERE a < (SELECT 1000)'
is 'a LIMIT after a sort is no such case' "$(scan_of "$scarce" \
	'SELECT v FROM large WHERE a < 100 ORDER BY v LIMIT 1')" RadixBitmapScan
is 'nor is a lossy scan with more memory' "$(scan_of "$bitmaps_only" "SET work_mem = '1MB'" 'SELECT sum(v) FROM large WHERE a < 600')" RadixBitmapScan

# One child has no index for the join, so its scan takes the join's condition as a filter.
setup 'CREATE TABLE family (LIKE t)' 'CREATE TABLE indexed () INHERITS (family)' 'CREATE TABLE bare () INHERITS (family)' \
	'INSERT INTO indexed SELECT id, 1, 1, id FROM generate_series(1, 100000) id' 'CREATE INDEX ON indexed (id)' \
	'INSERT INTO bare TABLE t' 'CREATE INDEX ON bare (a)' 'ANALYZE family, indexed, bare'
for mode in off auto always; do
	like "$mode: a nested loop over children with different indexes" "$(sql "SET radix_scan.mode = $mode" \
		'EXPLAIN SELECT sum(v) FROM generate_series(1, 2) x JOIN family ON id = x WHERE a < 60')" 'Index Cond: \(id = x'
done

is 'always takes a small scan' "$(scan_of "$always" "$bitmaps_only" "$sum a = 1 AND b = 1")" RadixBitmapScan
is 'and GIN alone' "$(scan_of "$always" "$sum ARRAY[b] @> '{1}'")" RadixBitmapScan
is 'off takes none' "$(scan_of "$off" "$bitmaps_only" "$sum a < 300")" 'Bitmap Heap'
for mode in auto always; do
	for parallel in '' "$PARALLEL"; do
		like "$mode: enable_bitmapscan = off holds${parallel:+ in parallel}" "$(scan_of "SET radix_scan.mode = $mode; $parallel" \
			'SET enable_bitmapscan = off' "${lossy[@]}")" '^(Parallel )?Seq$'
	done
done

setup "CREATE FUNCTION other_am_handler(internal) RETURNS table_am_handler LANGUAGE c AS '$work/other_am'" \
	'CREATE ACCESS METHOD other TYPE TABLE HANDLER other_am_handler' 'CREATE TABLE parted (a int) PARTITION BY RANGE (a)' \
	'CREATE TABLE other PARTITION OF parted FOR VALUES FROM (1) TO (50) USING other' \
	'CREATE TABLE heap PARTITION OF parted DEFAULT' 'CREATE INDEX ON parted (a)' 'INSERT INTO parted SELECT generate_series(1, 100)'
is "another access method is left to the server" "$(scan_of "$always" "$bitmaps_only" 'SELECT * FROM other WHERE a > 0')" 'Bitmap Heap'
is 'also beside a heap' "$(scan_of "$always" "$bitmaps_only" 'SELECT * FROM parted WHERE a > 0')" 'Bitmap Heap,RadixBitmapScan'
is 'and both are read' "$(sql "$always" "$bitmaps_only" 'SELECT sum(a) FROM parted WHERE a > 0')" 5050
like 'a sample is left to it too' "$(sql "$always" 'EXPLAIN SELECT * FROM t TABLESAMPLE system (10) WHERE a = 1')" '^Sample Scan'

# explain OPTIONS CONDITION [STATEMENT]...
explain() { sql "$always" "$bitmaps_only" "${@:3}" "EXPLAIN ($1) $sum $2"; }

tree=$(explain 'COSTS OFF' '(a < 20 AND b < 3 OR a = 900) AND v > 5' 'SET cpu_tuple_cost = 1')
like 'EXPLAIN has the table, the indexes, and how they combine' "$tree" \
	'Custom Scan \(RadixBitmapScan\) on t.*BitmapOr.*BitmapAnd.*on t_a.*Index Cond: \(a < 20\).*on t_b.*\(b < 3\).*\(a = 900\)'
like 'and the filter' "$tree" 'Filter: \(v > 5\)'
is 'but no counts without ANALYZE' "$(grep -cE 'Heap Blocks|Bitmap Memory|Rows Removed' <<<"$tree")" 0
like 'VERBOSE names the columns of a join' "$(sql "$always" "$bitmaps_only" 'EXPLAIN VERBOSE SELECT y.v FROM t x JOIN t y
	ON y.a = x.v WHERE x.a = 1 AND x.b = 1')" 'RadixBitmapScan\) on public.t y.*Index Cond: \(y.a = x.v\)'
like 'a scan that never ran' "$(explain ANALYZE "a = 1 AND now() < '2000-01-01'")" 'RadixBitmapScan[^>]*never executed'
((version < 16)) || like 'a generic plan' "$(explain GENERIC_PLAN "a = \$1")" 'RadixBitmapScan.*a = [$]1'

# figure NAME: its first value in the plan that is read, in any format.
figure() { grep -m1 -oE "${1// /[ -]}\"?[:>] ?[0-9]+" | grep -oE '[0-9]+$'; }
figures() { for name in 'Exact Heap Blocks' 'Lossy Heap Blocks' 'Rows Removed by Index Recheck'; do figure "$name" <<<"$1"; done | xargs; }

# BRIN gives whole pages, and the B-tree exact ones.
mixed='id < 1000 OR a = 7'
expected=$(figures "$(explain 'ANALYZE, FORMAT JSON' "$mixed" "$off")")
like "the server's counts" "$expected" '^[1-9][0-9]* [1-9][0-9]* [1-9][0-9]*$'
for format in TEXT JSON YAML XML; do
	plan=$(explain "ANALYZE, VERBOSE, BUFFERS, FORMAT $format" "$mixed")
	is "$format: ours are the same" "$(figures "$plan")" "$expected"
	like "$format: Bitmap Memory" "$(figure 'Bitmap Memory' <<<"$plan")" '^[1-9][0-9]*$'

	plan=$(explain "ANALYZE, VERBOSE, BUFFERS, FORMAT $format" "$mixed" "$PARALLEL" 'SET parallel_leader_participation = off')
	like "$format: the workers' pages are counted" "$(figure 'Workers Launched' <<<"$plan") $(figures "$plan")" \
		"^[12] ${expected% *} [1-9]"
	like "$format: and their memory" "$(figure 'Bitmap Memory' <<<"$plan")" '^[1-9][0-9]*$'
	case $format in
	JSON) ok 'JSON: it parses, and has no key twice' python3 -c 'import json, sys
json.loads(sys.argv[1], object_pairs_hook=lambda pairs: len(dict(pairs)) == len(pairs) or sys.exit(str(pairs)))' "$plan" ;;
	XML) ok 'XML: it parses' python3 -c 'import sys, xml.dom.minidom; xml.dom.minidom.parseString(sys.argv[1])' "$plan" ;;
	esac
done

pages=$(sql 'SELECT count(DISTINCT (ctid::text::point)[0]) FROM t WHERE a < 300')
for leader in on off; do
	plan=$(sql "$always" "$bitmaps_only" "$PARALLEL" "SET parallel_leader_participation = $leader; SET enable_material = off" \
		"EXPLAIN ANALYZE SELECT * FROM (VALUES (1), (2), (3)) v LEFT JOIN ($sum a < 300) s ON true")
	like "three runs of Gather, with the leader $leader" "$plan" "Gather[^>]*loops=3.*Exact Heap Blocks: $((3 * pages))[^0-9]"
done
for kb in 64 100; do
	ok "Bitmap Memory is within ${kb}kB" test "$(explain ANALYZE 'a < 900' "SET work_mem = $kb" | figure 'Bitmap Memory')" -le $kb
done

done_testing
