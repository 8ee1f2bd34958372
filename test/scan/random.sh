#!/usr/bin/env bash
# Random queries give what a sequential scan does in the same snapshot.  soak.sh runs more.

# shellcheck source=test/scan/lib/random.sh
. test/scan/lib/random.sh

create_random_tables 300000 "'{btree,columns}'"
ok 'bitmaps that are too large' sql 'CALL compare_lossy()'
ok "seed $seed: random queries" sql "CALL compare_random($seed, 96, '{small,parted}')"
compare_beside_writers 24 '{small,parted}'
check_coverage 'lossy.*|AND|OR|rescan|workers|btree|gin'

done_testing
