# shellcheck shell=bash
# A database made with $RELEASE works with this library: as it is, after ALTER
# EXTENSION UPDATE, and restored from that release's dump.

# shellcheck disable=SC2034 # for start_cluster
SERVER_SETTINGS=('bench_radix_tree.repeats = 1' 'bench_radix_tree.max_lookups = 1000'
	'bench_radix_tree.seed = 5' "bench_radix_tree.memory_limit = '16MB'" 'bench_radix_tree.progress = off')
start_cluster

# sql DATABASE OPTION...
sql() { run_psql -At -d "$@"; }
catalog() { sql "$1" -f test/upgrade/lib/catalog.sql; }
version() { sql "$1" -c "SELECT extversion FROM pg_extension WHERE extname = 'bench_radix_tree'"; }
library() { sql "$1" -c "SELECT value FROM bench_info() WHERE name = 'extension_version'"; }

# for_each DATABASE QUERY: runs it for each function, whose name is %1$s.
for_each() {
	sql "$1" -v query="$2" <<<"SELECT format(:'query', function) FROM calls ORDER BY function \\gexec"
}

# shellcheck disable=SC2016 # the dollars are format()'s
stored_rows() { for_each "$1" 'SELECT r::text FROM rows_%1$s r UNION ALL SELECT whole::text FROM typed_%1$s'; }

# shellcheck disable=SC2016
check_database() {
	is "$2: the stored rows are whole" "$(stored_rows "$1")" "$stored"
	silent "$2: every view gives the old answers" \
		for_each "$1" 'SELECT answers(r) FROM rows_%1$s r EXCEPT SELECT answers(v) FROM view_%1$s v'
	ok "$2: and its rows fit the old tables" \
		for_each "$1" 'BEGIN; INSERT INTO rows_%1$s SELECT * FROM view_%1$s; ROLLBACK'
	is "$2: a grant holds" "$(sql "$1" -c 'SET ROLE analyst' -c 'SELECT max(matches) FROM view_bench_vacuum_tids')" 1
	fails "$2: and so does a revoke" 1 'permission denied for function bench_info' \
		sql "$1" -c 'SET ROLE analyst' -c 'SELECT bench_info()'
}

sql postgres -c 'CREATE ROLE analyst' -c 'CREATE DATABASE old' -c 'CREATE DATABASE plain' \
	-c 'CREATE DATABASE custom' -c 'CREATE DATABASE untouched' -c 'CREATE DATABASE new'
sql old -v release="$RELEASE" -f test/upgrade/lib/objects.sql
sql untouched -c 'CREATE EXTENSION bench_radix_tree'
is "the library is $RELEASE's" "$(library old)" "$RELEASE"
is 'there is a view on every function' \
	"$(sql old -c "SELECT proname FROM pg_proc WHERE probin LIKE '%bench_radix_tree' ORDER BY 1")" \
	"$(sql old -c 'SELECT function FROM calls ORDER BY 1')"
stored=$(stored_rows old)
pg_dump old >"$WORK/plain.dump"
pg_dump -Fc old >"$WORK/custom.dump"

install_source "$ROOT" "$ROOT"
current=$(sed -n "s/^default_version = '\(.*\)'/\1/p" bench_radix_tree.control)
for script in "$OLD"/bench_radix_tree--*.sql; do
	ok "${script##*/} is as it was" cmp "$script" "${script##*/}"
done
is 'the library is new, and the catalog is not' "$(library old) $(version old)" "$current $RELEASE"
check_database old 'before the update'

sql old -c 'ALTER EXTENSION bench_radix_tree UPDATE'
is 'the update reaches the current version' "$(version old)" "$current"
check_database old 'after the update'

sql plain -f "$WORK/plain.dump" >/dev/null
check_database plain 'from a plain dump'
pg_restore --exit-on-error -d custom "$WORK/custom.dump"
check_database custom 'from a custom dump'

sql untouched -c 'ALTER EXTENSION bench_radix_tree UPDATE'
sql new -c 'CREATE EXTENSION bench_radix_tree'
like 'the listing of the catalog has the rights' "$(catalog new)" 'bench_vacuum_advice.*\{postgres=X/postgres\}'
ok 'an updated catalog equals a new one' diff <(catalog untouched) <(catalog new)
