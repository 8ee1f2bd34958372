#!/usr/bin/env bash
# Every built-in type of index is left as a stock server leaves a copy of it.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

create_cluster 'min_parallel_index_scan_size = 0' 'shared_buffers = 256MB'
patched=$(dirname "$(pg_config --bindir)")

# create_original DATABASE ROWS: dead rows at random, in a stretch and thinly, some pruned
# already, and some left by updates.  One B-tree has long posting lists, and one short ones.
create_original() {
	PGDATABASE=postgres setup "CREATE DATABASE $1"
	PGDATABASE=$1
	add_index_readers
	setup "CREATE TABLE t AS SELECT id, hashint4(id) AS hashed, id % 50 AS few, id / 3 AS many
			FROM generate_series(1, $2) id" \
		'CREATE UNIQUE INDEX ON t (id)' 'CREATE INDEX ON t (hashed)' 'CREATE INDEX ON t (few)' \
		'CREATE INDEX ON t (many)' 'CREATE INDEX ON t USING hash (hashed)' \
		'CREATE INDEX ON t USING gist (point(id, hashed))' 'CREATE INDEX ON t USING spgist (point(id, hashed))' \
		'CREATE INDEX ON t USING gin ((ARRAY[few, many / 10]))' 'CREATE INDEX ON t USING brin (id)' \
		"DELETE FROM t WHERE CASE (id * 10::int8 / $2) WHEN 2 THEN true WHEN 5 THEN hashed % 100 = 0
			ELSE hashed % 3 = 0 END" \
		'SELECT count(hashed + few) FROM t' 'UPDATE t SET few = few + 1 WHERE hashed % 101 = 1' \
		'UPDATE t SET few = few WHERE hashed % 103 = 1' 'DELETE FROM t WHERE hashed % 11 = 1'
}

entries() {
	sql "SELECT indexrelid::regclass, count(*), sum(hashtidextended(tid, 0))
		FROM pg_index, index_tids(indexrelid) tid WHERE indrelid = 't'::regclass GROUP BY 1 ORDER BY 1"
}

vacuum='VACUUM (VERBOSE, INDEX_CLEANUP ON, PARALLEL'
create_original large "$(if is_long; then echo 1500000; else echo 600000; fi)"
create_original small 3000

declare -A stock_pages stock_entries
restart_with "$STOCK_SERVER"
fails 'the stock server is stock' 1 'unrecognized configuration parameter' sql 'SHOW dead_tid_store'
for original in large small; do
	copy_database $original
	before=$(entries)

	# Reading the entries is a bulk delete, which tidies up SP-GiST's pages.
	copy_database $original
	setup "$vacuum 0) t" 2>/dev/null
	stock_pages[$original]=$(sql 'TABLE digests')
	stock_entries[$original]=$(entries)
	is "$original: its VACUUM changes all eight indexes that hold TIDs" \
		"$(grep -cvxF "$before" <<<"${stock_entries[$original]}")" 8
done
restart_with "$patched"

# compare ORIGINAL STORE WORKERS MEMORY PASSES_REGEX
compare() {
	local name="$1 table, $2, $3 workers, $4" report

	copy_database "$1"
	report=$(sql "SET dead_tid_store = $2" "SET maintenance_work_mem = '$4'" "$vacuum $3) t" 2>&1)
	like "$name: passes" "$(passes_in "$report" || echo "$report")" "^($5)$"
	(($3 == 0)) || like "$name: workers ran" "$report" 'launched [12] parallel vacuum worker'

	# More passes leave the same entries, but at other places in their pages.
	[[ $5 != 1 ]] || is "$name: the same pages" "$(sql 'TABLE digests')" "${stock_pages[$1]}"
	is "$name: the same entries" "$(entries)" "${stock_entries[$1]}"
	silent "$name: amcheck" amcheck t
}

compare large core 0 64MB 1
for workers in 0 2; do
	compare large art $workers 64kB "$SEVERAL"
	compare large art $workers 64MB 1
	compare large checked $workers 64MB 1
done
compare large checked 0 64kB "$SEVERAL"

# Core's shared store is never under 256 kB, which makes a pass for every page.
compare small checked 2 64kB "$SEVERAL"
compare small core_unsorted 2 64MB 1
if is_long; then
	for memory in 128kB 256kB 512kB 1MB; do
		for workers in 0 2; do
			compare large art $workers $memory "1|$SEVERAL"
			[[ $workers/$memory =~ 2/(128|256) ]] || compare large checked $workers $memory "1|$SEVERAL"
		done
	done
fi

done_testing
