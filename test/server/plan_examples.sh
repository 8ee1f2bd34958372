#!/usr/bin/env bash
# The examples of docs/checking-vacuum.md run, and print what the page shows.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh
# shellcheck source=test/examples.sh
. test/examples.sh

page=docs/checking-vacuum.md

# Autovacuum is on, and never comes.
create_cluster 'autovacuum = on' 'autovacuum_naptime = 1000000'
setup 'CREATE DATABASE shop'
export PGDATABASE=shop

mapfile -d '' queries < <(blocks sql $page)
mapfile -d '' results < <(blocks '' $page)

# The table is older than its VACUUM, so its statistics have come in by then.
ok 'the table is made' replay <<<"${queries[0]}"
wait_for_statistic orders 'n_tup_ins > 0'
ok 'its rows are deleted' replay <<<"${queries[1]}"
wait_for_statistic orders 'n_dead_tup > 0'

# One example writes a file.
output=$(cd "$work" && printf '%s\n' "${queries[@]:2}" | replay)
check_results $page "$output"
ok 'some results are exact' test ${#results[@]} -gt 0

# With assertions, the server's store has larger chunks.
for result in "${results[@]}"; do
	if ((version != 18)) || [[ $(sql 'SHOW debug_assertions') == on ]]; then
		skip "${result%%$'\n'*}" 'the figures are those of a plain 18'
	else
		ok "${result%%$'\n'*}" shows "$output" "$result"
	fi
done

done_testing
