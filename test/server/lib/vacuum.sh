# shellcheck shell=bash
# For the tests that need a server: clusters of their own, sessions that stay open,
# and a reader of VACUUM's report.
#
# A test in test/server/ is a bash script that reads this file, calls create_cluster, and ends
# with done_testing.  It runs as an ordinary user, at the top of a copy of the checkout that it
# must not write to, with the server's programs on PATH.  Its own files go in $work.
#
# C for a test goes in modules/, and lib/module.sh builds it.  modules/pause.c holds a process
# in a phase that is too short to poll for.

# shellcheck source=test/tap.sh
. test/tap.sh

work=$(mktemp -d)
cluster_ctl=$PWD/scripts/lib/cluster_ctl
export PGHOST=$work PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
export PGOPTIONS='-c client_min_messages=warning'

stop_clusters() {
	local pidfile
	for pidfile in "$work"/*/postmaster.pid; do
		[[ ! -e $pidfile ]] || "$cluster_ctl" stop "${pidfile%/*}" immediate
	done
	# scripts/test shows this if the test has failed.
	grep -sh -B20 -A2 -m1 'terminated by signal' "$work"/*.log >&2 || true
	rm -rf "$work"
}
trap stop_clusters EXIT

# sql STATEMENT...: runs them in one session, each as a transaction.
sql() {
	local statement options=()
	for statement; do
		must test -n "$statement" || return
		options+=(-c "$statement")
	done
	must psql -X -q -At -F ' ' -v ON_ERROR_STOP=1 "${options[@]}"
}

# setup STATEMENT...: the same, for statements that the test depends on.
setup() {
	sql "$@" >/dev/null || exit
}

# start_server NAME [OPTION]...
start_server() {
	"$cluster_ctl" start "$work/$1" "$work/$1.log" "${@:2}" || exit
}

# create_cluster [SETTING]...
# shellcheck disable=SC2120
create_cluster() {
	"$cluster_ctl" create "$work/primary" "$@" || exit
	start_server primary
	setup 'CREATE EXTENSION bench_radix_tree'
	version=$(($(sql 'SHOW server_version_num') / 10000))
}

# wait_for QUERY: until it returns true.
wait_for() {
	local deadline=$((SECONDS + 60))
	until [[ $(sql "$1") == t ]]; do
		((SECONDS < deadline)) || { echo "Bail out! Never true: $1" && exit 1; }
		sleep 0.02
	done
}

# Until a process waits for another's pin.  19 renamed the event.
wait_for_pin() {
	wait_for "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event IN ('BufferPin', 'BufferCleanup')"
}

# hold STATEMENTS: runs them in a session that stays open until "release".
hold() {
	exec {held}> >(psql -X -q -v ON_ERROR_STOP=1 >/dev/null)
	echo "$1; SET application_name = held;" >&"$held"
	wait_for "SELECT true FROM pg_stat_activity WHERE application_name = 'held' AND state LIKE 'idle%'"
}

release() {
	echo '\q' >&"$held"
	exec {held}>&-
	wait_for "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'held'"
}

# Both of the following print: items, pages, not yet removable, passes, bypassed.

# advised TABLE KB [MORE ARGUMENTS]
advised() {
	sql "SELECT dead_items, dead_pages, not_yet_removable, index_passes, bypassed
		FROM bench_vacuum_advice('$1', '$2' ${3:+, $3})
		WHERE is_current AND relation = '$1'::regclass"
}

# vacuumed TABLE KB: runs VACUUM, and leaves its report in $work/report.
vacuumed() {
	sql "SET maintenance_work_mem = $2" "VACUUM (VERBOSE, PROCESS_TOAST false) $1" 2>"$work/report"
	read_report
}

# 14 reports pass by pass, and later versions sum up.
read_report() {
	perl -0777 -ne '
		my ($items, $pages, %scans) = (0, 0);
		$items += $1, $pages += $2 while /removed (\d+) dead item identifiers in (\d+) pages/g;
		($pages, $items) = ($1, $2) if /(\d+) pages from table .* ha(?:d|ve) (\d+) dead item/;
		$scans{$1}++ while /scanned index "(.*)" to remove/g;
		my $passes = /index scans: (\d+)/ ? $1 : (values %scans)[0] // 0;
		my ($kept) = /(\d+) (?:are dead but not yet removable|dead row versions cannot be removed)/;
		print defined $kept ? "$items $pages $kept $passes " . (/index scan bypassed/ ? "t" : "f") : $_;
	' "$work/report"
}

# judge NAME TABLE EXPECTED_REGEX [KB]: the advice is as expected, and VACUUM agrees.
judge() {
	local advice
	advice=$(advised "$2" "${4:-1024}")
	like "$1: the advice" "$advice" "^$3"
	is "$1: VACUUM agrees" "$(vacuumed "$2" "${4:-1024}")" "$advice"
}

# create_table NAME ROWS [KIND]: narrow rows, 226 to a page, and one index.
create_table() {
	setup "CREATE ${3:-} TABLE $1 AS SELECT id FROM generate_series(1, $2) id" \
		"CREATE INDEX ON $1 (id)" "VACUUM $1"
}

# The smallest maintenance_work_mem of this server, in kB.
smallest_setting() {
	if ((version >= 17)); then echo 64; else echo 1024; fi
}
