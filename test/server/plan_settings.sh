#!/usr/bin/env bash
# What bench_vacuum_settings recommends can be set, and gives real VACUUM one pass.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'maintenance_work_mem = 1MB' 'autovacuum_max_workers = 5'
setup 'CREATE UNLOGGED TABLE "The Big" AS SELECT id, 0 AS v, $$$$::char(180) FROM generate_series(1, 1500000) id' \
	'CREATE INDEX ON "The Big" (id)' 'CREATE INDEX ON "The Big" (v)'
wait_for_statistic '"The Big"' 'n_tup_ins > 0'
# Without some deletes it would be taken for a log.
setup 'DELETE FROM "The Big" WHERE id <= 20000'
wait_for_statistic '"The Big"' 'n_tup_del > 0'
setup 'VACUUM (ANALYZE, INDEX_CLEANUP on)'

# setting NAME COLUMNS [ARGUMENTS]
setting() {
	sql "SELECT $2 FROM bench_vacuum_settings(${3:-}) WHERE name = '$1'"
}

like 'nothing is dead now' "$(setting maintenance_work_mem 'recommended, relation' "'now'")" '^1MB '
like 'but at the threshold a table decides' "$(setting maintenance_work_mem 'recommended, relation, reason')" \
	'^[2-9]MB "The Big" "The Big" needs the most'
is 'the text is the bytes' "$(sql 'SELECT bool_and(pg_size_bytes(recommended) = recommended_bytes) FROM bench_vacuum_settings()')" t
read -r total reason < <(setting autovacuum_work_mem 'recommended_bytes * 5 / 1024 / 1024, reason')
like 'all workers are counted' "$reason" "5 autovacuum workers can take $total MB together; until this is set"
is 'a value that is enough stays' \
	"$(PGOPTIONS='-c maintenance_work_mem=3GB' setting maintenance_work_mem 'recommended_bytes = current_bytes, recommended')" 't 3072MB'
if ((version >= 17)); then
	like 'a huge table' "$(setting autovacuum_work_mem 'recommended_bytes > 2 ^ 30' 'scale => 4000, sample_pages => 1000')" t
else
	like 'the array stops at 1GB' "$(setting autovacuum_work_mem 'recommended, reason' 'scale => 4000')" '^1024MB .*more than the 1GB'
fi

read -r shared reason < <(setting shared_memory 'recommended_bytes, reason')
like 'the room for shared memory is told' "$reason" 'parallel VACUUM of "The Big".*/dev/shm has'
psql -X -q -v ON_ERROR_STOP=1 >/dev/null <<'SQL' || exit
SELECT format('ALTER SYSTEM SET %s = %L', name, recommended) FROM bench_vacuum_settings() WHERE name <> 'shared_memory' \gexec
SELECT pg_reload_conf();
SQL
wait_for "SELECT current_setting('autovacuum_work_mem') <> '-1'"
is 'once they are set, they stay' \
	"$(sql 'SELECT bool_and(current_bytes = recommended_bytes) FROM bench_vacuum_settings()')" t

setup 'DELETE FROM "The Big" WHERE hashint4(id) % 5 = 0'
within 'the shared memory' 20 "$shared" "$(planned shared_memory_bytes '"The Big"')"
like 'and VACUUM makes one pass' \
	"$(items_and_passes '"The Big"' "$(sql "SELECT setting FROM pg_settings WHERE name = 'maintenance_work_mem'")")" ' 1$'

done_testing
