-- For scripts/noise, after a run of --patch: its two lookups nearest to 8% slower,
-- ten more times.  The median of those tells how much slower each really is.

\set ON_ERROR_STOP on
\set QUIET on
\pset footer off
SET bench_radix_tree.control = on;

CREATE VIEW lookups AS
	SELECT *, 100 * (1 / ratio - 1) AS percent_slower
	FROM ratios WHERE contender = 'patched' AND phase = 'lookup' AND is_default;
CREATE TABLE chosen AS SELECT benchmark FROM lookups ORDER BY abs(percent_slower - 8) LIMIT 2;
TRUNCATE ratios;

SELECT format('CALL run_patch(%L, %L)', benchmark, call)
FROM generate_series(1, 10) number, patch_benchmarks JOIN chosen USING (benchmark) ORDER BY number \gexec

\C 'A slowed lookup, in ten calls'
SELECT benchmark, round(percentile_cont(0.5) WITHIN GROUP (ORDER BY percent_slower)::numeric, 1) AS "% slower",
	count(*) FILTER (WHERE verdict = 'slower') AS "said slower"
FROM lookups GROUP BY benchmark;
