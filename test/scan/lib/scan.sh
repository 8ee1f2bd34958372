# shellcheck shell=bash
# For the tests of radix_scan.  Most of them hold it to what the server's own scan does.
#
# Write one like a test of test/server/, but read this file and call create_scan_cluster.
# "agrees" then runs a command with each of the two scans, and compares the output.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/module.sh
. test/server/lib/module.sh

# Settings that leave the planner only bitmap scans, and that make those parallel.
# shellcheck disable=SC2034
BITMAPS_ONLY=('enable_seqscan = off' 'enable_indexscan = off' 'enable_indexonlyscan = off'
	'max_parallel_workers_per_gather = 0' 'jit = off')
# shellcheck disable=SC2034
PARALLEL='SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
	SET min_parallel_table_scan_size = 0; SET min_parallel_index_scan_size = 0; SET cpu_tuple_cost = 1'

# create_plain_cluster [SETTING]...: it has no extension, as radix_scan needs none.
create_plain_cluster() {
	"$cluster_ctl" create "$work/primary" "$@" || exit
	start_server primary
	version=$(($(sql 'SHOW server_version_num') / 10000))
}

# create_scan_cluster [SETTING]...: every scan that can be is ours, and is logged.
create_scan_cluster() {
	build_module watch
	create_plain_cluster "shared_preload_libraries = 'radix_scan, $work/watch'" 'radix_scan.mode = always' \
		"${BITMAPS_ONLY[@]}" "$@"
}

# create_rows TABLE ROWS [OPTIONS]: "a" and "b" are indexed, and scattered over 0 to 999 and 0 to 96.
create_rows() {
	setup "CREATE TABLE $1 (id int, a int, b int, v int) ${3:+WITH ($3)}" \
		"INSERT INTO $1 SELECT id, id * 7919::bigint % 1000, id % 97, id FROM generate_series(1, $2) id" \
		"CREATE INDEX $1_a ON $1 (a)" "CREATE INDEX $1_b ON $1 (b)" "VACUUM ANALYZE $1"
}

# session STATEMENT...: like "sql", but it prints errors too, and goes on after them.
session() {
	local statement options=()
	for statement; do options+=(-c "$statement"); done
	psql -X -q -At -F ' ' -v VERBOSITY=terse "${options[@]}" 2>&1
}

# scans_by radix_scan|core: how many the servers have logged.
scans_by() {
	cat "$work"/*.log | grep -c "bitmap scan by $1"
}

# in_mode MODE COMMAND...: prints its output in one line.
in_mode() {
	PGOPTIONS="$PGOPTIONS -c radix_scan.mode=$1" "${@:2}" | paste -sd ' '
}

# agrees NAME REGEX COMMAND...: with our scan it prints what it does with the server's.
# That must match the regex, and we must have run each scan that the server did.
agrees() {
	local theirs ours core radix
	core=$(scans_by core) radix=$(scans_by radix_scan)

	theirs=$(in_mode off "${@:3}")
	ours=$(in_mode always "${@:3}")
	core=$(($(scans_by core) - core)) radix=$(($(scans_by radix_scan) - radix))

	if [[ ! $theirs =~ $2 ]]; then
		like "$1, with the server's scan" "$theirs" "$2"
	elif ((core == 0)); then
		ok "$1 has a bitmap scan" false
	else
		is "$1" "$radix scans: $ours" "$core scans: $theirs"
	fi
}

# scan_of STATEMENT...: the bitmap and sequential scans in the last one's plan.
scan_of() {
	sql "${@:1:$#-1}" "EXPLAIN (COSTS OFF) ${*: -1}" |
		grep -oE '(Parallel )?(Custom Scan \(RadixBitmapScan|Bitmap Heap|Seq)' |
		sed 's/Custom Scan (//' | sort -u | paste -sd,
}
