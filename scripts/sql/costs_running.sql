-- For scripts/costs: asks again and again how long autovacuum has left on each of :tables,
-- and sets the answers against the moment at which it was last seen at work.

CREATE TEMP TABLE watched AS SELECT unnest(string_to_array(:'tables', ' '))::regclass AS relid;
CREATE TEMP TABLE looks (relid oid, phase text, at timestamptz, min_seconds float8);

DO $$
DECLARE
	began bool := false;
	workers int;
BEGIN
	FOR round IN 1..3000 LOOP
		SELECT count(*) INTO workers FROM pg_stat_progress_vacuum JOIN watched USING (relid);
		EXIT WHEN began AND workers = 0;

		-- Nothing can foretell a worker that has not started.
		began := began OR workers = (SELECT count(*) FROM watched);
		INSERT INTO looks
		SELECT relid, phase, clock_timestamp(), CASE WHEN began AND round % 5 = 0 THEN
			(SELECT min_seconds FROM bench_vacuum_plan(relid) WHERE run = 'running' AND relation = relid) END
		FROM pg_stat_progress_vacuum JOIN watched USING (relid);
		COMMIT;
		PERFORM pg_sleep(0.1);
	END LOOP;
END $$;

-- In the last two seconds, the time between two looks would weigh too much.
SELECT format('%-24s %-18s %5s %6s %6s %6s', :'name', phase, count(*), min(ratio),
	percentile_disc(0.5) WITHIN GROUP (ORDER BY ratio), max(ratio))
FROM (SELECT *, extract(epoch FROM max(at) OVER (PARTITION BY relid) - at) AS seconds FROM looks) timed,
	round(min_seconds::numeric / nullif(seconds, 0), 2) ratio
WHERE seconds >= 2 AND min_seconds IS NOT NULL
GROUP BY phase ORDER BY min(at);
