#!/usr/bin/env bash
# The examples of docs/sizing-vacuum.md run, and so does the README's.  A result in a block
# of no language is just what 18 prints; one marked "text" depends on the moment.
# shellcheck disable=SC2016

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

# Autovacuum is on, and never comes.
create_cluster 'autovacuum = on' 'autovacuum_naptime = 1000000'
setup 'CREATE DATABASE shop'
export PGDATABASE=shop

# blocks LANGUAGE FILE: prints those blocks, each ended by a NUL.
blocks() {
	LANGUAGE=$1 perl -0777 -ne 'while (/^```(\w*)\n(.*?)^```/msg) { print "$2\0" if $1 eq $ENV{LANGUAGE} }' "$2"
}

mapfile -d '' queries < <(blocks sql docs/sizing-vacuum.md)
mapfile -d '' results < <(blocks '' docs/sizing-vacuum.md)
first=$(blocks sql README.md | grep -z bench_vacuum_plan | tr -d '\0')

# The table is older than its VACUUM, so its statistics have come in by then.
ok 'the table is made' psql -X -v ON_ERROR_STOP=1 -f - <<<"${queries[0]}"
wait_for_statistic orders 'n_tup_ins > 0'
ok 'its rows are deleted' psql -X -v ON_ERROR_STOP=1 -f - <<<"${queries[1]}"
wait_for_statistic orders 'n_dead_tup > 0'
output=$(printf '%s\n' "${queries[@]:2}" "$first" | env -C "$work" psql -X -v ON_ERROR_STOP=1 2>&1 | sed 's/ *$//')
like 'all of them run' "$output" 'relation.* orders .*rows?\)$'
silent 'with no error' sed -n /ERROR/p <<<"$output"
ok 'some have their results' test ${#results[@]} -gt 0

# With assertions, the server's store has larger chunks.
for result in "${results[@]}"; do
	if ((version != 18)) || [[ $(sql 'SHOW debug_assertions') == on ]]; then
		skip "${result%%$'\n'*}" 'the figures are those of a plain 18'
	else
		ok "${result%%$'\n'*}" perl -e 'print $ARGV[0]; exit(index($ARGV[0], $ARGV[1]) < 0)' "$output" "$result"
	fi
done

done_testing
