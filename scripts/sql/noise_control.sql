-- For scripts/noise: the same calls again and again, at the default settings.

\set ON_ERROR_STOP on
\set QUIET on
\pset footer off
SET bench_radix_tree.control = on;

CREATE TABLE calls (subject text, call text, id serial);
INSERT INTO calls VALUES
	('small store', $$bench_vacuum('oltp_2', '{tidstore, core_tidstore}', blocks => 20000)$$),
	('large store', $$bench_vacuum('uuid', '{tidstore, core_tidstore}')$$),
	('small tree', 'bench_load_random_int(10000)'),
	('large tree', $$bench_search_keys('file_blocks')$$);

CREATE TABLE ratios AS SELECT 0 AS id, 0 AS number, * FROM bench_ratios() WITH NO DATA;

SELECT format('DO $do$ BEGIN PERFORM FROM %s; INSERT INTO ratios SELECT %s, %s, * FROM bench_ratios(); END $do$',
	call, id, number)
FROM generate_series(1, 20) number, calls ORDER BY number, id \gexec

\C 'Of 20 calls, those with the control within 3% of 1; and how ours against core varied in the first ten'
SELECT subject, phase,
	count(*) FILTER (WHERE contender = 'control' AND abs(ratio - 1) <= 0.03) AS "within 3%",
	round(100 * max(abs(ratio - 1)) FILTER (WHERE contender = 'control')::numeric, 1) AS "worst %",
	round(avg(ratio) FILTER (WHERE ours)::numeric, 2) AS "mean ratio",
	round((100 * stddev(ratio) FILTER (WHERE ours) / avg(ratio) FILTER (WHERE ours))::numeric, 1) AS "deviation %"
FROM calls JOIN ratios USING (id),
	LATERAL (SELECT contender IN ('tidstore', 'radix_tree') AND number <= 10) AS o (ours)
GROUP BY id, subject, phase ORDER BY id, phase;
