-- The ratios of the section that has just run, for scripts/lib/means.py.

COPY (
	SELECT label(r), m.measure, m.ratio, m.low, m.high
	FROM runs r LEFT JOIN bench_workloads() w ON (section, benchmark) = ('vacuum', w.workload), LATERAL (
		SELECT 'memory', ratio, ratio, ratio, 0 FROM memory_ratio(r) ratio
		UNION ALL
		SELECT concat_ws(', ', p.name, CASE p.name WHEN 'lookup' THEN w.index_order END), ratio, ratio_low, ratio_high, n
		FROM unnest('{load,lookup,iterate,total}'::text[]) WITH ORDINALITY AS p (name, n), time_ratio(r, p.name)
		UNION ALL
		-- The queries for 2% to 10% of the rows.
		SELECT split_part(r.benchmark, ' ', 1) || ', ' || g.name, ratio, ratio_low, ratio_high, 0
		FROM (VALUES ('2% to 10% scattered', '{scattered}'::text[]), ('with heap order', '{scattered,in order}')) AS g (name, kinds),
			time_ratio(r, 'query')
		WHERE figures->>'kind' = ANY (kinds) AND EXISTS (SELECT FROM runs WHERE figures->>'kind' = kinds[cardinality(kinds)])
	) AS m (measure, ratio, low, high, place)
	WHERE section = :'section' AND contender NOT IN ('none', (reference(r)).contender) AND m.ratio > 0
	ORDER BY place, r.id
) TO STDOUT (FORMAT csv);
