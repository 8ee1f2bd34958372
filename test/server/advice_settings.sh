#!/usr/bin/env bash
# The ranking takes the settings that an autovacuum worker would get, whoever asks.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster "maintenance_work_mem = '11MB'" 'autovacuum_naptime = 1' 'log_autovacuum_min_duration = 0' \
	'autovacuum_vacuum_cost_delay = 0'
create_table t 100
setup 'CREATE ROLE dba LOGIN SUPERUSER' "ALTER ROLE dba SET maintenance_work_mem = '1GB'" \
	'CREATE ROLE plain LOGIN SUPERUSER' 'CREATE DATABASE other' \
	"ALTER DATABASE other SET maintenance_work_mem = '2GB'" "ALTER ROLE postgres IN DATABASE other SET maintenance_work_mem = '3GB'"

# A setting that is enough is recommended as it is.
ask="SELECT recommended_autovacuum_work_mem, note FROM bench_vacuum_ranking('t')"

# everyone_gets NAME SETTING
everyone_gets() {
	is "$1" "$(
		PGUSER=plain sql "$ask"
		PGUSER=plain sql "SET maintenance_work_mem = '4GB'" "$ask"
		PGUSER=plain PGOPTIONS='-c maintenance_work_mem=5GB' sql "$ask"
		PGUSER=dba sql "$ask"
		PGUSER=dba sql 'SET SESSION AUTHORIZATION postgres' "$ask"
	)" "$(printf '%s \n' "$2"{,,,,})"
}

restart() {
	pg_ctl stop -s -D "$work/primary"
	start_server primary "$@"
}

everyone_gets 'the configuration file' 11MB
setup "ALTER SYSTEM SET maintenance_work_mem = '12MB'"
everyone_gets 'not a change that was never loaded' 11MB
restart -c max_worker_processes=0
like 'with no background worker, the files and a note' "$(PGUSER=dba sql "$ask")" '^12MB no background worker'
restart -c maintenance_work_mem=13MB
everyone_gets 'the command line' 13MB

mb=14
for whom in 'ROLE ALL' 'DATABASE postgres' 'ROLE postgres' 'ROLE postgres IN DATABASE postgres'; do
	setup "ALTER $whom SET work_mem = '1MB'" "ALTER $whom SET maintenance_work_mem = '${mb}MB'"
	everyone_gets "ALTER $whom" $((mb++))MB
done
is 'a session that is older than a RESET' "$(sql BEGIN 'ALTER ROLE ALL RESET ALL' 'ALTER DATABASE postgres RESET ALL' \
	'ALTER ROLE postgres RESET ALL' 'ALTER ROLE postgres IN DATABASE postgres RESET ALL' COMMIT "$ask")" '13MB '
restart -c autovacuum_work_mem=20MB
everyone_gets 'autovacuum_work_mem comes first' 20MB

# Real autovacuum is the judge.
restart
setup "ALTER ROLE postgres SET maintenance_work_mem = '1MB'" "ALTER DATABASE postgres SET maintenance_work_mem = '1GB'" \
	'CREATE TABLE busy WITH (fillfactor = 10) AS SELECT generate_series(1, 1500000) AS id' \
	'CREATE INDEX ON busy (id)' 'DELETE FROM busy WHERE id % 2 = 0'
passes=$(PGUSER=dba sql "SELECT autovacuum_passes FROM bench_vacuum_ranking('busy')")
setup 'ALTER SYSTEM SET autovacuum = on' 'SELECT pg_reload_conf()'
report="substring(pg_read_file('$work/primary.log') FROM 'public.busy\": index scans: (\d+)')"
wait_for "SELECT $report IS NOT NULL"
is 'autovacuum makes the passes foretold' "$(sql "SELECT $report, $report::int > 1")" "$passes t"

done_testing
