# shellcheck shell=bash
# For the tests that set bench_vacuum_plan against real VACUUM.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

# planned COLUMNS TABLE [MORE ARGUMENTS]: of its manual row, or of the run in RUN.
planned() {
	sql "SELECT $1 FROM bench_vacuum_plan('$2' ${3:+, $3})
		WHERE run = '${RUN:-manual}' AND relation = '$2'::regclass"
}

# items_and_passes TABLE KB: runs VACUUM.
items_and_passes() {
	vacuumed "$1" "$2" | cut -d' ' -f1,4
}

# within NAME PERCENT GOT TRUTH
# shellcheck disable=SC2016
within() {
	ok "$1: $3 is within $2% of $4" perl -e 'exit !($ARGV[2] > 0 && abs($ARGV[1] / $ARGV[2] - 1) <= $ARGV[0] / 100)' "${@:2}"
}

# Until the statistics have what earlier sessions did.  On 14 they come by a socket.
# wait_for_statistic TABLE CONDITION
wait_for_statistic() {
	wait_for "SELECT $2 FROM pg_stat_all_tables WHERE relid = '$1'::regclass"
}

# create_standby [OPTION]...: on port 5433.
create_standby() {
	pg_basebackup -D "$work/standby" -R -c fast --no-sync || exit
	start_server standby -p 5433 "$@"
}
