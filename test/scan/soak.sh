#!/usr/bin/env bash
# More of random.sh, with a large table among the random ones.  The same queries then
# catch each fault that is planted in a copy of the library.

# shellcheck source=test/scan/lib/random.sh
. test/scan/lib/random.sh

rounds=${TEST_LONG:+5000}
rounds=${rounds:-300}

create_random_tables 300000 "'{btree,columns,partial,gist,gin,brin}'"
ok 'bitmaps that are too large' sql 'CALL compare_lossy()'
ok 'a whole scan in each worker' sql 'CALL compare_whole_in_worker()'
ok "seed $seed: $rounds random queries" sql "CALL compare_random($seed, $rounds, '{small,parted}')"
ok 'and some of the large table' sql "CALL compare_random($seed, $rounds / 10, '{large}')"

cp -R . "$work/source"
cp test/scan/modules/faults.c "$work/source/scan"
wrapped=$(sed -n 's/^WRAPPED(\(.*\));/-Wl,--wrap=\1/p' test/scan/modules/faults.c | xargs)
make -s -C "$work/source" scan/radix_scan.so COPT="${COPT:-} -Og $wrapped" ${CC:+"CC=$CC"} >&2 || exit

# with_fault FAULT STATEMENT
with_fault() {
	PGOPTIONS="$PGOPTIONS -c session_preload_libraries=$work/source/scan/radix_scan -c test.fault=$1" sql "$2"
}
ok 'the copy is right with no fault' with_fault none "CALL compare_random($seed, 24, '{small,parted}')"
for fault in page_dropped shared_page_dropped row_dropped {,lossy_}recheck_skipped and_forgets_recheck; do
	fails "$fault is caught" 1 'wrong answer' with_fault "$fault" "CALL compare_random($seed, $rounds, '{small,parted}')"
done
for fault in page_dropped shared_page_dropped lossy_recheck_skipped and_forgets_recheck; do
	fails "$fault is caught in a bitmap that is too large" 1 'wrong answer' with_fault "$fault" 'CALL compare_lossy()'
done

compare_beside_writers $((rounds / 3)) '{small,parted,small,parted,large}'
check_coverage '.*'

done_testing
