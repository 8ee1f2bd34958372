# shellcheck shell=bash
# scripts/bench --perf: samples the server, and keeps what fell in a timed stretch.

# The same clock as in the log's "timed:" lines.
PERF_RECORD=(perf record --quiet --no-buildid --no-buildid-cache --clockid CLOCK_MONOTONIC --freq 4000)

need_perf() {
	need_tools python3=python3
	(need_tools perf=linux-perf) || die "--perf needs perf, which Ubuntu has in linux-tools-generic"
	quietly "${PERF_RECORD[@]}" --output "$WORK/perf.data" true ||
		die "perf cannot record here.  Allow it with \"sudo sysctl kernel.perf_event_paranoid=1\"," \
			"and in a container with --cap-add PERFMON."
}

# profiled TITLE COMMAND...: runs it, and prints the profile of what it had timed.
profiled() {
	local log=$PGHOST/log logged postmaster

	logged=$(wc -c <"$log")
	postmaster=$(head -1 "$PGHOST/data/postmaster.pid")
	rm -f "$WORK/perf.data"
	PGOPTIONS="${PGOPTIONS:-} -c bench_radix_tree.log_timed=on" \
		"${PERF_RECORD[@]}" --output "$WORK/perf.data" --pid "$postmaster" -- "${@:2}" || return
	tail -c +$((logged + 1)) "$log" >"$WORK/timed.log"
	perf script --input "$WORK/perf.data" --ns --fields pid,time,ip,sym |
		python3 -B "$ROOT/scripts/lib/timed_profile.py" "$1" "$WORK/timed.log"
}
