#!/usr/bin/env bash
# The examples of docs/radix-scan.md run, and show what the page says.

# shellcheck source=test/scan/lib/scan.sh
. test/scan/lib/scan.sh
# shellcheck source=test/examples.sh
. test/examples.sh

create_plain_cluster 'bench_radix_tree.repeats = 1'

output=$(code sql docs/radix-scan.md | replay)
check_results docs/radix-scan.md "$output"
like 'the server goes lossy' "$output" 'Bitmap Heap Scan on events.*lossy=[1-9]'
like 'bench_query sees that ours does not' "$output" ' radix_scan +\| +[0-9.]+ \| +0 \| +256'
like 'and so does EXPLAIN' "$output" 'RadixBitmapScan\) on events.*Lossy Heap Blocks: 0'

done_testing
