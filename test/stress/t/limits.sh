#!/usr/bin/env bash
# The tree and the TidStore at the server's real limits on shared memory.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

# These need 700 MB, which a container's /dev/shm may not have.
create_cluster 'dynamic_shared_memory_type = sysv' 'bench_radix_tree.repeats = 1' 'bench_radix_tree.max_lookups = 1000'
setup 'CREATE EXTENSION art_stress'

ok 'three dozen stores of 18 MB fit' test "$(sql 'SELECT segments_of_stores(36, 18, 64 * 1024 * 1024)')" -le 16
ok 'a store outgrows its hint in few segments' test "$(sql 'SELECT segments_of_stores(1, 300, 64 * 1024)')" -le 26
is 'also when its tree takes all the memory' \
	"$(sql "SELECT dead_tids FROM bench_vacuum_pattern(460000000, 3, 70, 1, 67, stores => '{tidstore_shared}')")" 20597016
ok 'a tree fills a limited area, and empties with no slot left' test "$(sql 'SELECT empty_a_starved_tree()')" -gt 1500000

done_testing
