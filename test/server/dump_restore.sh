#!/usr/bin/env bash
# The extension works in a schema of its own, and again after dump and restore.

set -euo pipefail
# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster

in_database() {
	must psql -X -qAt -v ON_ERROR_STOP=1 -v schema='Odd "schema"' -d "$@"
}

# One call of each family of functions, with the schema off the search_path.
check_database() {
	is "$1: the functions answer" "$(in_database "$1" <<'SQL' | paste -sd ' '
SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 1000;
CREATE TABLE scratch WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 1000) AS id;
CREATE INDEX scratch_id ON scratch (id);
DELETE FROM scratch WHERE id > 700;
SELECT nkeys FROM :"schema".bench_seq_search(0, 100);
SELECT dead_tids FROM :"schema".bench_vacuum_parallel('dense', 1, '{tidstore_shared}', 100);
SELECT dead_tids FROM :"schema".bench_vacuum_table('scratch', '{tidstore}');
SELECT dead_items FROM :"schema".bench_vacuum_advice('scratch') WHERE is_current;
SELECT speedup FROM :"schema".bench_btree_search('scratch_id', '{core}') WHERE operation = 'search';
DROP TABLE scratch;
SQL
	)" "100 11300 300 300 1"
	is "$1: a table of results keeps its rows" "$(in_database "$1" -c 'SELECT (run).dead_tids FROM saved')" 11300
	is "$1: a granted function can be called" \
		"$(in_database "$1" -c 'SET ROLE dump_user' -c 'SELECT dead_tids FROM dense_run')" 11300
	fails "$1: other functions stay closed" 1 'permission denied for function bench_seq_search' \
		in_database "$1" -c 'SET ROLE dump_user' -c 'SELECT "Odd ""schema""".bench_seq_search(0, 1)'
}

createdb dump_source
in_database dump_source <<'SQL'
CREATE SCHEMA :"schema";
CREATE EXTENSION bench_radix_tree SCHEMA :"schema";
CREATE VIEW dense_run AS SELECT * FROM :"schema".bench_vacuum('dense', '{tidstore}', blocks => 100);
CREATE TABLE saved AS SELECT run FROM :"schema".bench_vacuum('dense', '{tidstore}', blocks => 100) run;
CREATE ROLE dump_user;
GRANT USAGE ON SCHEMA :"schema" TO dump_user;
GRANT EXECUTE ON FUNCTION :"schema".bench_vacuum TO dump_user;
GRANT SELECT ON dense_run TO dump_user;
SQL
check_database dump_source

createdb dump_plain
pg_dump dump_source | in_database dump_plain >/dev/null
check_database dump_plain

createdb dump_custom
pg_dump -Fc dump_source | pg_restore --exit-on-error -d dump_custom
check_database dump_custom

ok "DROP EXTENSION empties the schema" in_database dump_custom \
	-c 'DROP EXTENSION bench_radix_tree CASCADE' -c 'DROP SCHEMA "Odd ""schema"""'

done_testing
