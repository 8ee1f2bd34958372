-- The closing lines of a run: what it found, in words.  Each gives the whole range of
-- its ratios, so that a loss shows as plainly as a gain.

CREATE FUNCTION pg_temp.span(low numeric, high numeric) RETURNS text
	RETURN round(low, 1) || coalesce(' to ' || nullif(round(high, 1), round(low, 1)), '');

-- In a sentence, the arguments are the speed, the rival's memory, and the rival's name.
WITH sentences (place, section, benchmarks, ours, phase, sentence) AS (VALUES
	(1, 'vacuum', '', 'tidstore', 'lookup',
		'Generated tables: our TidStore looked TIDs up %s times as fast as %3$s,' || E'\n  which took %2$s times as much memory.'),
	(2, 'table', '', 'tidstore', 'lookup',
		'A real table: our TidStore looked TIDs up %s times as fast as %3$s.' || E'\n  Lookups are only a part of VACUUM, so it would gain less.'),
	(3, 'tree', '^(?!node_churn)', 'radix_tree', 'search',
		'Our radix tree searched %s times as fast as PostgreSQL''s,' || E'\n  which took %2$s times as much memory.'),
	(4, 'queries', '^(serial|parallel) ', 'radix_scan', 'query',
		'Whole queries for a small part of a cached table ran %s times as fast with radix_scan.')
), findings AS (
	SELECT place, format(sentence, pg_temp.span(min(ratio)::numeric, max(ratio)::numeric),
		pg_temp.span(min(memory), max(memory)), min(baseline)) AS finding
	FROM sentences s
		JOIN ratios x ON (x.section, x.contender, x.phase) = (s.section, s.ours, s.phase) AND x.benchmark ~ s.benchmarks
		JOIN runs ours ON (ours.section, ours.benchmark, ours.contender) = (x.section, x.benchmark, x.contender)
		JOIN runs rival ON (rival.section, rival.benchmark, rival.contender) = (x.section, x.benchmark, x.baseline),
		CAST(rival.bytes::numeric / nullif(ours.bytes, 0) AS numeric) memory
	-- Where the server has no such structure, another contender is the baseline.
	WHERE is_default AND baseline ~ '^(core|array_minmax)'
	GROUP BY place, sentence
)
SELECT count(*) > 0 AS any_finding, string_agg('- ' || finding, E'\n' ORDER BY place) AS findings FROM findings \gset

\if :any_finding
	\echo 'What this run found:'
	\echo :findings
\endif
