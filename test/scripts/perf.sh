#!/usr/bin/env bash
# scripts/bench --perf.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/packages.sh
. scripts/lib/packages.sh
# shellcheck source=scripts/lib/perf.sh
. scripts/lib/perf.sh
# shellcheck source=test/tap.sh
. test/tap.sh

need_tools python3=python3
make_work_dir

printf '%s\n' 'LOG:  timed: 7 1000000000 2000000000 lookup hash' 'LOG:  checkpoint starting' \
	'LOG:  timed: 8 1000000000 9000000000 load hash' 'LOG:  timed: 7 3000000000 4000000000 lookup hash' >"$WORK/log"
is "only samples within a stretch of their own process count" \
	"$(printf '%6d %s:  ffff %s\n' 7 0.999999999 before 7 1.000000000 find 7 2.500000000 between 9 3.000000000 other \
		8 2.500000000 add 7 3.100000000 find 7 3.200000000 find 7 3.300000000 mix 7 4.000000001 after |
		python3 -B scripts/lib/timed_profile.py it "$WORK/log" | xargs)" \
	'Profile of the timed part of it load, hash: 1 samples 100.0% add lookup, hash: 4 samples 75.0% find 25.0% mix'

mkdir "$WORK/bin"
printf '%s\n' '#!/bin/sh' 'echo "Access to performance monitoring is limited." >&2' 'exit 255' >"$WORK/bin/perf"
chmod +x "$WORK/bin/perf"
fails "it says what to allow" 1 'is limited.*perf_event_paranoid' env PATH="$WORK/bin:$PATH" scripts/bench --perf

if (need_tools perf=linux-perf) && perf record --quiet --no-buildid-cache --output "$WORK/perf.data" true; then
	output=$(scripts/bench --perf --only reduced --baseline intset --repeats 1 2>&1)
	like "a real profile names the store's function" "$output" 'lookup, intset: [0-9]+ samples[^:]*% +intset_is_member'
	is "and not the making of the input" "$(grep -cE '% +(pass_input_|workload_|dead_at_|kill_)' <<<"$output")" 0

	# This shell stands in for the server.
	mkdir "$WORK/data"
	echo $$ >"$WORK/data/postmaster.pid"
	PGHOST=$WORK fails "an error in a section still stops it" 3 '' profiled it bash -c 'exit 3'
	rm "$WORK/data/postmaster.pid"
else
	skip "a real profile" "perf cannot record here"
fi
done_testing
