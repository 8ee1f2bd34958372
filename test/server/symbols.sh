#!/usr/bin/env bash
# Nothing in our library has the name of a function or variable of the server's.  The
# linker would say nothing, and send our calls of the server's to ours.

# shellcheck source=test/tap.sh
. test/tap.sh

# symbols NM_ARGUMENT...: those that start with an underscore are the linker's own.
symbols() {
	nm --defined-only "$@" | awk '$3 !~ /^_/ { print $3 }' | sort -u
}

ours=$(symbols "$(pg_config --pkglibdir)/bench_radix_tree.so")
theirs=$(symbols -D "$(pg_config --bindir)/postgres")

ok 'our hidden names are listed' grep -qx race_run <<<"$ours"
ok 'and the names of the server' grep -qx table_open <<<"$theirs"
silent 'no name is in both' comm -12 <(echo "$ours") <(echo "$theirs")

done_testing
