#!/usr/bin/env bash
# With a fault planted in our store, "checked" names the TID and nothing is lost.

# shellcheck source=test/patched/lib/patched.sh
. test/patched/lib/patched.sh

faulty=$work/faulty
mkdir -p "$faulty/bin"
ln -s "$PATCHED_SERVER"/{lib,share} "$faulty"
cp "$PATCHED_SERVER/bin/pg_ctl" "$faulty/bin"
make -s -C "$PATCHED_SERVER/source/src/backend" -f Makefile -f "$PWD/test/patched/lib/faults.mk" faulty \
	FAULTS="$PWD/test/patched/lib/faults.c" FAULTY="$faulty/bin/postgres" >&2 || exit

create_cluster 'min_parallel_index_scan_size = 0'
setup 'CREATE DATABASE original'
PGDATABASE=original
add_index_readers
setup 'CREATE TABLE t AS SELECT generate_series(1, 2000) id' 'CREATE INDEX tree ON t (id)' \
	'CREATE INDEX hashed ON t USING hash (id)' 'DELETE FROM t WHERE (ctid::text::point)[1]::int % 6 = 0'

# The number of indexes that have the live row which the faults are about.
has_live_row="SELECT count(*) FROM unnest('{tree,hashed}'::regclass[]) i, index_tids(i) tid WHERE tid = '(3,5)'"
dead_on_page="SELECT count(*) FROM heap_page_items(get_raw_page('t', 3)) WHERE lp_flags = 3"

# plant FAULT TID DETAIL
plant() {
	local workers

	PLANTED_FAULT=$1 restart_with "$faulty"
	for workers in 0 1; do
		copy_database original
		fails "$1, $workers workers: the error" 1 "disagree on TID \($2\).*In a $3 has it" \
			sql 'SET dead_tid_store = checked' "VACUUM (PARALLEL $workers) t"
		is "$1, $workers workers: nothing was removed on it" "$(sql "$has_live_row" "$dead_on_page" | xargs)" '2 37'
		setup 'SET dead_tid_store = core' 'VACUUM t'
		is "$1, $workers workers: core finishes the job" "$(sql "$dead_on_page")$(amcheck t)" 0
	done
}

plant single_extra 3,5 'lookup, "art"'
plant batch_missing 3,6 'lookup, "core"'
plant block_missing 3,6 'read-back, "core"'
plant early_end 3,6 'read-back, "core"'
plant offset_wrong 3,5 'read-back, "art"'
plant batch_extra 3,5 'lookup, "art"'

copy_database original
setup 'SET dead_tid_store = art' 'VACUUM t'
like 'unchecked, that fault corrupts the index' "$(amcheck t)" 'heap tuple \(3,5\) .* lacks matching index tuple'

done_testing
