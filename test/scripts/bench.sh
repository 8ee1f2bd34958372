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
		scripts/bench --only keys --repeats 100 &>"$dir/log" </dev/null &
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
	like "and the server" "$(grep -s ^State: "/proc/$postmaster/status" || echo gone)" 'gone|zombie'
	ok "and removes its files" test ! -e "${pid_file%/cluster/*}"
}

interrupt INT -
interrupt TERM ''

fails "an unknown store stops it" 3 'unknown store "nonesuch"' scripts/bench --only table --stores nonesuch
fails "and so does an unknown baseline" 1 'no store is named "nonesuch": choose from .*tidstore' scripts/bench --baseline nonesuch
if [[ ! -e $("$PG_CONFIG" --includedir-server)/lib/radixtree.h ]]; then
	fails "or one that this server lacks" 1 'needs a later PostgreSQL' scripts/bench --baseline core_tidstore
fi

report="$dir/a report's folder"
output=$(PGHOST=$dir PGSERVICE=mine PGOPTIONS='-c nonsense' CDPATH=. DESTDIR=/nowhere PROFILE=dev \
	MAKEFLAGS=-n VPATH=/nowhere TAR_OPTIONS=-z \
	scripts/bench --only vacuum --stores tidstore --baseline Tidstore_Batch --repeats 1 --report "$report" --psql 2>&1 \
	<<<"SELECT 'listens on <' || current_setting('listen_addresses') || '>', 'mode is ' || current_setting('radix_scan.mode')")
like "--psql reaches its own cluster, whatever the environment names" "$output" 'listens on <>'
like "and loads radix_scan" "$output" 'mode is auto'
like "the baseline joins the stores, which are set against it" "$output" \
	'uuid +\| tidstore +\| +1 \|[^A-Z*]*[0-9] \[[0-9.]+, [0-9.]+\][^A-Z*]* tidstore_batch \* [^A-Z*]* 1\.00 +\| 1\.00 '
like "on the geometric mean too" "$output" 'geometric mean +x memory +x load[^*]*tidstore +1\.00 +[0-9.]+ \[\?\]'
is "--report writes the format of the fixture" \
	"$(head -1 "$report/results.csv")" "$(head -1 test/scripts/format-2.csv)"
is "with that baseline for each time" "$(grep -c '_[mn]s,.*,tidstore_batch,' "$report/results.csv")" 30
like "and the fixture's names and sizes" "$(scripts/bench --compare test/scripts/format-2.csv "$report/results.csv")" ' of 30 figures'
ok "and the server's facts" grep -q '^name,value' "$report/info.csv"
ok "and a page" grep -qE '<td>uuid</td><td>tidstore</td>.* \[\?\]</td>' "$report/report.html"
done_testing
