-- What scripts/vacuum needs in each database, beside its tables and digest.sql.

CREATE EXTENSION pg_prewarm;

CREATE VIEW stored AS
SELECT oid::regclass AS relation, fork, pg_relation_size(oid, fork) AS bytes
FROM pg_class, unnest('{main,fsm,vm}'::text[]) fork
WHERE relnamespace = 'public'::regnamespace AND pg_relation_size(oid, fork) > 0;

-- Samples a VACUUM's progress, for as long as its session holds advisory lock 1.  Each
-- sample stands for the time since the one before.
CREATE FUNCTION watch(vacuum_pid int, OUT phase text, OUT ms float8, OUT bytes int8)
RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
	previous timestamptz := clock_timestamp();
BEGIN
	WHILE NOT pg_try_advisory_lock(1) LOOP
		PERFORM pg_sleep(0.002), pg_stat_clear_snapshot();
		SELECT p.phase, dead_tuple_bytes INTO phase, bytes FROM pg_stat_progress_vacuum p WHERE pid = vacuum_pid;
		ms := extract(epoch FROM clock_timestamp() - previous) * 1000;
		previous := clock_timestamp();
		IF phase IS NOT NULL THEN
			RETURN NEXT;
		END IF;
	END LOOP;
END $$;
