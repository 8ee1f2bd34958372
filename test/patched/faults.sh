#!/usr/bin/env bash
# With a fault planted in our store or bitmap, "checked" names the TID and nothing is lost.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

build_faulty_server
create_cluster 'min_parallel_index_scan_size = 0'
restart_with "$faulty"
setup 'CREATE DATABASE original'
PGDATABASE=original
add_index_readers
setup 'CREATE TABLE t AS SELECT generate_series(1, 2000) id' 'CREATE INDEX tree ON t (id)' \
	'CREATE INDEX hashed ON t USING hash (id)' 'DELETE FROM t WHERE (ctid::text::point)[1]::int % 6 = 0'

# The number of indexes that have the live row which the faults are about.
has_live_row="SELECT count(*) FROM unnest('{tree,hashed}'::regclass[]) i, index_tids(i) tid WHERE tid = '(3,5)'"
dead_on_page="SELECT count(*) FROM heap_page_items(get_raw_page('t', 3)) WHERE lp_flags = 3"

# No workers, those for the indexes, or those for the heap too.
declare -A ways=([serial]='max_parallel_maintenance_workers = 0' [index]='parallel_heap_vacuum = off'
	[heap]='min_parallel_table_scan_size = 0')

# plant FAULT TID DETAIL [WAYS]
plant() {
	local way

	for way in ${4:-${!ways[*]}}; do
		copy_database original
		fails "$1, $way: the error" 1 "disagree on TID \($2\).*In a $3 has it" \
			sql "SET test.fault = $1" 'SET dead_tid_store = checked' "SET ${ways[$way]}" 'VACUUM t'
		is "$1, $way: nothing was removed on it" "$(sql "$has_live_row" "$dead_on_page" | xargs)" '2 37'
		setup 'SET dead_tid_store = core' 'VACUUM t'
		is "$1, $way: core finishes the job" "$(sql "$dead_on_page")$(amcheck t)" 0
	done
}

plant single_extra 3,5 'lookup, "art"'
plant batch_missing 3,6 'lookup, "core"'
plant block_missing 3,6 'read-back, "core"'
plant early_end 3,6 'read-back, "core"'
plant offset_wrong 3,5 'read-back, "art"'
plant batch_extra 3,5 'lookup, "art"'
plant writer_missing 3,6 'lookup, "core"' heap
plant writer_extra 3,5 'lookup, "art"' heap

copy_database original
setup 'SET test.fault = batch_extra' 'VACUUM t'
like 'unchecked, such a fault corrupts the index' "$(amcheck t)" 'heap tuple \(3,5\) .* lacks matching index tuple'

# Row 683 is at (3,5).
copy_database original
setup 'CREATE INDEX ON t ((-id))' 'CREATE INDEX ON t USING gin ((ARRAY[id]))' 'ANALYZE t'
PGOPTIONS+=' -c enable_seqscan=off -c enable_indexscan=off -c cpu_tuple_cost=10 -c max_parallel_workers_per_gather=0'

# plant_in_bitmap FAULT CONDITION TID WHO_HAS_IT [SETTINGS]
plant_in_bitmap() {
	local query="${5:-} SELECT count(*) FROM t WHERE $2" right
	right=$(sql 'SET tid_bitmap = checked' "$query")

	fails "$1: the error" 1 "bitmaps disagree on TID \($3\).*\"$4\" has it without a recheck" \
		sql "SET test.fault = $1" 'SET tid_bitmap = checked' "$query"
	is "$1: core is not affected" "$(sql "SET test.fault = $1" 'SET tid_bitmap = core' "$query")" "$right"
	ok "$1: unchecked, the answer is wrong" test "$(sql "SET test.fault = $1" "$query")" != "$right"
}

plant_in_bitmap add_missing 'id BETWEEN 600 AND 700' 3,5 core
plant_in_bitmap add_missing "ARRAY[id] @> '{683}'" 3,5 core
plant_in_bitmap page_short 'id BETWEEN 600 AND 683' 3,5 core
plant_in_bitmap intersect_skipped 'id <= 683 AND -id <= -683' '[0-3],[0-9]+' art
plant_in_bitmap union_skipped 'id = 1 OR id <= 683 AND -id <= -683' 3,5 core
plant_in_bitmap shared_page_short 'id <= 683' 3,5 core 'SET max_parallel_workers_per_gather = 1;
	SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0; SET min_parallel_index_scan_size = 0;'

done_testing
