# shellcheck shell=bash
# For the tests of bench_vacuum_checkup and bench_vacuum_blockers.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

# found COLUMNS PROBLEM [SUBJECT PATTERN]: as the role in CHECKER, if that is set.
found() {
	PGUSER=${CHECKER:-postgres} sql "SELECT $1 FROM bench_vacuum_checkup()
		WHERE problem = '$2' AND subject LIKE \$\$${3:-%}\$\$"
}

# paste_into_psql TEXT: which runs its statements one at a time.
paste_into_psql() {
	must test -n "$1" && must psql -X -q -v ON_ERROR_STOP=1 <<<"$1"
}

# mends NAME PROBLEM SUBJECT SEVERITY [PORT OF THE REMEDY]: the checkup has that row,
# until its remedy is run.
mends() {
	local remedy
	is "$1: is found" "$(found severity "$2" "$3")" "$4"
	remedy=$(found remedy "$2" "$3")
	PGPORT=${5:-$PGPORT} ok "$1: the remedy runs" paste_into_psql "$remedy"
	wait_for "SELECT count(*) = 0 FROM bench_vacuum_checkup() WHERE problem = '$2' AND subject LIKE \$\$$3\$\$"
}

# kill_rows TABLE [ROWS]
kill_rows() {
	setup "INSERT INTO $1 SELECT generate_series(1, ${2:-100})" "DELETE FROM $1"
}

kept_by_vacuum() {
	vacuumed "$1" 1024 | cut -d' ' -f3
}

use_xids() {
	setup 'SET synchronous_commit = off' \
		"DO \$\$ BEGIN FOR i IN 1..$1 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END \$\$"
}

# enqueue NAME STATEMENT: a session of that name, which has to wait for a lock.
enqueue() {
	PGAPPNAME=$1 psql -X -q -c "$2" &>/dev/null &
	wait_for "SELECT count(*) = 1 FROM pg_stat_activity WHERE application_name = '$1' AND wait_event_type = 'Lock'"
}

# After a remedy has ended the session of "hold".
forget_held() {
	exec {held}>&-
	wait_for "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'held'"
}

# hold_on_standby VIEW COLUMN: until the primary knows.
hold_on_standby() {
	wait_for_replay
	PGPORT=5433 hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
	wait_for "SELECT $2::text = '$(PGPORT=5433 sql "SELECT backend_xmin FROM pg_stat_activity
		WHERE application_name = 'held'")' FROM $1"
}

wait_for_replay() {
	local lsn
	lsn=$(PGPORT=5432 sql 'SELECT pg_current_wal_flush_lsn()')
	PGPORT=5433 wait_for "SELECT pg_last_wal_replay_lsn() >= '$lsn'"
}

walsender() { sql 'SELECT pid FROM pg_stat_replication' | grep .; }

# create_slot_on_standby NAME: a logical one, which waits for word from the primary.
create_slot_on_standby() {
	PGPORT=5433 setup "SELECT pg_create_logical_replication_slot('$1', 'pgoutput')" &
	until PGPORT=5433 sql "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = '$1'" | grep -q .; do
		setup 'SELECT pg_log_standby_snapshot()' 'SELECT pg_sleep(0.1)'
	done
	wait $!
}

# create_synced_slot NAME: until the standby's copy is ready, and the primary has its feedback.
# A standby takes no copy that is older than what it knows, so the slot may have to move on.
create_synced_slot() {
	local deadline=$((SECONDS + 60))
	setup "SELECT pg_create_logical_replication_slot('$1', 'pgoutput', failover => true)"
	until [[ $(PGPORT=5433 sql "SELECT NOT temporary FROM pg_replication_slots WHERE slot_name = '$1'") == t ]]; do
		((SECONDS < deadline)) || { echo "Bail out! Never synced: $1" && exit 1; }
		setup 'SELECT pg_log_standby_snapshot()' 'SELECT pg_switch_wal()' \
			"SELECT pg_replication_slot_advance('$1', pg_current_wal_flush_lsn())"
		wait_for_replay
		PGPORT=5433 sql 'SET statement_timeout = 5000' 'SELECT pg_sync_replication_slots()' &>/dev/null
	done
	wait_for "SELECT catalog_xmin::text = '$(PGPORT=5433 sql "SELECT catalog_xmin FROM pg_replication_slots
		WHERE slot_name = '$1'")' FROM pg_replication_slots WHERE slot_type = 'physical'"
}
