#!/usr/bin/env bash
# scripts/bench from end to end, and what it leaves behind however it ends.

set -euo pipefail
# shellcheck source=test/tap.sh
. test/tap.sh

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

# interrupt SIGNAL TARGET: stops a run that is under way.  TARGET is "-" for the
# whole process group, as with Ctrl-C, and empty for the script alone.
interrupt() {
	local script status=0 pid_file='' postmaster tries

	# Or we could read the last run's log, before the new one has emptied it.
	: >"$dir/log"

	# A shell cannot trap a signal that was ignored when it started, as under "&".
	# With so many repeats, the run is sure to outlast our wait.
	set -m
	# shellcheck disable=SC2016 # that is Perl
	perl -e '$SIG{INT} = $SIG{TERM} = "DEFAULT"; exec @ARGV' \
		scripts/bench --full --repeats 100 &>"$dir/log" </dev/null &
	script=$!
	set +m
	for ((tries = 0; tries < 3000; tries++)); do
		if grep -q measuring "$dir/log" || ! kill -0 $script; then break; else sleep 0.1; fi
	done
	pid_file=$(sed -n 's/^The cluster is in \(.*\)\.$/\1/p' "$dir/log")/data/postmaster.pid
	postmaster=$(head -1 "$pid_file")

	kill -"$1" -- "$2$script"
	wait $script 2>/dev/null || status=$?
	is "$1 ends the script" $status $((128 + $(kill -l "$1")))
	like "and the server" "$(grep -s ^State: "/proc/$postmaster/status")" '^$|zombie'
	ok "and removes its files" test ! -e "${pid_file%/cluster/*}"
}

interrupt INT -
interrupt TERM ''

is "--psql reaches its own cluster, whatever the environment names" \
	"$(PGHOST=$dir PGSERVICE=mine PGOPTIONS='-c nonsense' CDPATH=. DESTDIR=/nowhere PROFILE=dev \
		MAKEFLAGS=-n VPATH=/nowhere TAR_OPTIONS=-z scripts/bench --psql 2>/dev/null <<'SQL'
\pset tuples_only
\pset format unaligned
SELECT current_setting('listen_addresses') || store FROM bench_stores() WHERE store = 'tidstore';
SQL
	)" $'Tuples only is on.\nOutput format is unaligned.\ntidstore'

fails "an unknown store stops it" 3 'nonesuch' scripts/bench --only table --stores nonesuch

report="$dir/a report's folder"
like "a real table, with ratios" "$(scripts/bench --only table --stores tidstore,array --report "$report" 2>&1)" \
	'orders +\| tidstore +\| +1 \|[^A-Z]* 1\.00 \| +1\.00 .* array .*[0-9] \[[0-9.]+, [0-9.]+\]'
is "--report writes the format of the fixture" \
	"$(head -1 "$report/results.csv")" "$(head -1 test/scripts/format-2.csv)"
like "which --compare reads" "$(scripts/bench --compare "$report/results.csv" "$report/results.csv")" '^0 of 24 figures'
ok "and the server's facts" grep -q '^name,value' "$report/info.csv"
ok "and a page" grep -q '<td>orders in 1mb</td>' "$report/report.html"
done_testing
