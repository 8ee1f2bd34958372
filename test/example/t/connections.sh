#!/usr/bin/env bash
# All connections share one tranche id.  From 19 on, a server has only 256.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster
setup 'CREATE EXTENSION art_example'

statements=()
for _ in {1..300}; do statements+=('\connect' 'SELECT example_shared(10, 0)'); done
is '300 connections in turn share a store and a tree' "$(sql "${statements[@]}" | grep -c '^30 TIDs')" 300
is 'the id is kept in shared memory' "$(sql "SELECT size FROM pg_shmem_allocations WHERE name = 'art_example'")" 4

done_testing
