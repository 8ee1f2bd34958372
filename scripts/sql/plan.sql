-- Sets bench_vacuum_plan's min_seconds against real VACUUMs, and times the plan of 2 TB.
-- Run it with \i at the prompt of scripts/bench --psql, on 17 or later.  It takes some minutes.

CREATE TEMP TABLE cases (name text, dead text, work_mem text, workers int);
INSERT INTO cases VALUES
	('the first 40%', 'id + 0 <= 800000', '64MB', 0),
	('1% at random', 'hashint4(id) % 100 = 0', '128kB', 0),
	('20% at random', 'hashint4(id) % 5 = 0', '64MB', 0),
	('20% at random', 'hashint4(id) % 5 = 0', '256kB', 0),
	('20% at random', 'hashint4(id) % 5 = 0', '64MB', 2);
CREATE TEMP TABLE results (LIKE cases, passes int8, min_seconds float8, start timestamptz, seconds float8);

-- The checkpoint leaves the pages clean, as most are when autovacuum comes.
SELECT 'RESET maintenance_work_mem', 'RESET vacuum_cost_delay', 'DROP TABLE IF EXISTS planned',
	$$CREATE TABLE planned WITH (autovacuum_enabled = off) AS
		SELECT id, md5(id::text)::uuid AS token, hashint4(id) % 1000 AS region, ''::char(60)
		FROM generate_series(1, 2000000) id$$,
	'CREATE INDEX ON planned (id)', 'CREATE INDEX ON planned (token)', 'CREATE INDEX ON planned (region)',
	'VACUUM planned', format('DELETE FROM planned WHERE %s', dead), 'CHECKPOINT',
	format('SET maintenance_work_mem = %L', work_mem), format('SET max_parallel_maintenance_workers = %s', workers),
	'SET vacuum_cost_delay = 2',
	format($$INSERT INTO results SELECT %L, %L, %L, %s, index_passes, min_seconds, clock_timestamp()
		FROM bench_vacuum_plan('planned') WHERE run = 'manual'$$, name, dead, work_mem, workers),
	'VACUUM planned',
	'UPDATE results SET seconds = extract(epoch FROM clock_timestamp() - start) WHERE seconds IS NULL'
FROM cases \gexec
RESET maintenance_work_mem;
RESET max_parallel_maintenance_workers;
RESET vacuum_cost_delay;

SELECT name AS deleted, work_mem, workers, passes, min_seconds, round(seconds::numeric, 1) AS seconds,
	round((min_seconds / seconds)::numeric, 2) AS ratio
FROM results ORDER BY start;

DELETE FROM planned WHERE hashint4(id) % 5 = 1;
\timing on
SELECT run, dead_items, index_passes, one_pass_kb
FROM bench_vacuum_plan('planned', scale => 2 ^ 41 / pg_relation_size('planned'), sample_pages => 6000);
SELECT run, dead_items, index_passes, one_pass_kb
FROM bench_vacuum_plan('planned', moment => 'threshold', scale => 2 ^ 41 / pg_relation_size('planned'), sample_pages => 6000);
\timing off

DROP TABLE planned, cases, results;
