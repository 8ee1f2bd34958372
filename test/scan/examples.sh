#!/usr/bin/env bash
# The examples of docs/radix-scan.md run and show what the page says, and so do the README's.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh

create_plain_cluster 'bench_radix_tree.repeats = 1'

# examples FILE REGEX: its blocks of SQL that match.
examples() {
	WANTED=$2 perl -0777 -ne 'print grep { /$ENV{WANTED}/ } /^```sql\n(.*?)^```/msg' "$1"
}

output=$({ examples docs/radix-scan.md . && examples README.md 'radix_scan|bench_query'; } | must psql -X -v ON_ERROR_STOP=1)
like 'the server goes lossy' "$output" 'Bitmap Heap Scan on events.*lossy=[1-9]'
is 'both calls of bench_query see that ours does not' "$(grep -cE '^ radix_scan +\| +[0-9.]+ \| +0 \| +256$' <<<"$output")" 2
like 'and so does EXPLAIN' "$output" 'RadixBitmapScan\) on events.*Lossy Heap Blocks: 0'

done_testing
