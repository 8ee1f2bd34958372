#!/usr/bin/env bash
# The script that judges the results of the server's own tests lets only plans differ.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

mkdir "$work"/{expected,results}
cat >"$work/expected/a.out" <<'OUTPUT'
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE a = 1;
           QUERY PLAN
--------------------------------
 Bitmap Heap Scan on t
   ->  Bitmap Index Scan on t_a
(2 rows)

SELECT note FROM t WHERE a = 1;
       note
------------------
 Bitmap Heap Scan
 second
(2 rows)

EXPLAIN (COSTS OFF) SELECT * FROM u;
  QUERY PLAN
---------------
 Seq Scan on u
(1 row)

OUTPUT

check() { python3 test/scan/lib/only_plans_differ.py "$work/expected" "$work/results"; }

# check_with SED_SCRIPT: the result has our scan in its first plan, and that change too.
check_with() {
	sed -e 's/Bitmap Heap Scan on t/Custom Scan (RadixBitmapScan) on t/' -e "$1" \
		"$work/expected/a.out" >"$work/results/a.out"
	check
}

fails 'no results' 1 '0 tests' check
is 'our scan in place of theirs' "$(check_with '')" '1 tests, 1 plans differ, 0 tests differ otherwise'
ok 'a plan of another length' check_with '5s/$/\n   Filter: true/; 6s/2/3/'

refused() { fails "$1" 1 '1 tests differ otherwise' check_with "$2"; }
refused 'a changed row' 's/second/third/'
refused 'a lost row' '/second/d'
refused 'rows that only look like plans' '11s/Bitmap Heap Scan/RadixBitmapScan/'
refused 'a warning before a plan' '1s/$/\nWARNING:  leak/'
refused 'a warning after a plan' '6s/$/\nWARNING:  leak/'
refused 'an error in place of a plan' '2,6cERROR:  RadixBitmapScan'
refused 'a plan that lacks its last line, and so would hide the next result' '6d'
refused 'another plan, without our scan' 's/Custom Scan (RadixBitmapScan)/Seq Scan/'
refused 'our scan in place of a sequential one' 's/Seq Scan/Custom Scan (RadixBitmapScan)/'
refused 'output that ends early' '7,20d'

sed 's/second/third/' "$work/expected/a.out" >"$work/expected/a_1.out"
ok 'a second expected file' check_with 's/second/third/'

done_testing
