#!/usr/bin/env bash
# What the benchmarks on shared memory take of a server: its tranches, and its cores.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/module.sh
. test/server/lib/module.sh

build_module tranche
create_cluster 'bench_radix_tree.repeats = 1' 'bench_radix_tree.max_lookups = 1000' 'bench_radix_tree.control = off'
setup "CREATE FUNCTION new_tranche() RETURNS int LANGUAGE c AS '$work/tranche'"

# notes WORKERS: the different notes of each function, one a line.
notes() {
	sql "SELECT DISTINCT coalesce(note, 'none') FROM bench_concurrent($1, 0, 1)" \
		"SELECT DISTINCT regexp_replace(note, '.* buffers; ', '') FROM bench_buffer_map(10, 1, $1)" \
		"SELECT DISTINCT coalesce(note, 'none') FROM bench_vacuum_parallel('dense', $1, NULL, 2)"
}

# From 19 on, a server has only 256 tranches in its life.
first=$(sql 'SELECT new_tranche()')
for _ in {1..260}; do
	printf '%s\n' "SELECT dead_tids FROM bench_vacuum('dense', '{tidstore_shared}', blocks => 2);" '\connect'
done >"$work/connections.sql"
is 'each of 260 connections gets a shared store' "$(psql -X -q -At -f "$work/connections.sql" | grep -cx 226)" 260
setup 'SELECT bench_seq_search(0, 10, shared => true)'
is 'one worker needs no note on the cores' "$(notes 1)" $'none\nworkers launched: 1\nnone'
is 'all of that took one tranche' "$(sql "SELECT new_tranche() - $first - 1")" 1

if ! command -v taskset >/dev/null; then
	skip 'notes on the cores' 'needs taskset'
	done_testing
	exit
fi

# Hold the server to the first of the CPUs that we have, however many the machine has.
cpus=$(taskset -cp $$)
cpus=${cpus##* }
taskset -cp "${cpus%%[,-]*}" "$(head -n 1 "$work/primary/postmaster.pid")" >/dev/null || exit
crowded='more workers than cores (2 on 1), so the times include waiting for one'
is 'one worker on one core needs none either' "$(notes 1)" $'none\nworkers launched: 1\nnone'
is 'two workers on one core get a note' "$(notes 2)" "$crowded"$'\n'"workers launched: 2; $crowded"$'\n'"$crowded"
is 'it counts those that started, and follows the other note' \
	"$(sql 'SET max_parallel_workers = 2' 'SELECT DISTINCT note FROM bench_concurrent(6, 1, 1)')" \
	"too few workers: 1 read and 1 wrote; $crowded"

done_testing
