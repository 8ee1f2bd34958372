-- What scripts/vacuum needs in each database, beside its tables and digest.sql.  It comes after
-- the user's own SQL, and has a schema to itself.

CREATE SCHEMA bench_race;
SELECT set_config('search_path', 'bench_race, ' || string_agg(oid::regnamespace::text, ', '), false)
FROM pg_namespace WHERE nspname <> 'bench_race';

CREATE EXTENSION IF NOT EXISTS pg_prewarm;

-- 16384 is the first OID that initdb leaves free.
CREATE VIEW relations AS
SELECT oid::regclass AS relation, relkind IN ('r', 'm') AS is_table, relpages, reltuples::int8, relallvisible
FROM pg_class
WHERE oid >= 16384 AND relkind IN ('r', 'm', 'i', 't') AND relpersistence <> 't';

CREATE VIEW stored AS
SELECT relation, fork, pg_relation_size(relation, fork) AS bytes
FROM relations, unnest('{main,fsm,vm}'::text[]) fork
WHERE pg_relation_size(relation, fork) > 0;

CREATE VIEW prewarmed AS
SELECT sum(pg_prewarm(relation, 'buffer', fork)) FROM stored;

-- Samples a VACUUM's progress, for as long as its session holds advisory lock 1.  Each
-- sample stands for the time since the one before.  Before 17 a dead TID takes six bytes.
CREATE FUNCTION watch(vacuum_pid int, OUT phase text, OUT ms float8, OUT bytes int8)
RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
	previous timestamptz := clock_timestamp();
BEGIN
	WHILE NOT pg_try_advisory_lock(1) LOOP
		PERFORM pg_sleep(0.005), pg_stat_clear_snapshot();
		SELECT p.phase, coalesce((j->>'dead_tuple_bytes')::int8, (j->>'num_dead_tuples')::int8 * 6) INTO phase, bytes
		FROM pg_stat_progress_vacuum p, to_jsonb(p) j WHERE pid = vacuum_pid;
		ms := extract(epoch FROM clock_timestamp() - previous) * 1000;
		previous := clock_timestamp();
		IF phase IS NOT NULL THEN
			RETURN NEXT;
		END IF;
	END LOOP;
END $$;
