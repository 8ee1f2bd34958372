-- Every measurement as CSV, one figure a row.  This is format 2, which every
-- later release must read: see docs/reference.md before you change it.
--
-- A time is a figure that is named after its phase, with _ms or _ns.

COPY (
	SELECT 2 AS format, section, benchmark, size, contender, metric, trim_scale(round(value::numeric, 4)) AS value,
		round(figure(r, left(metric, -3) || '_spread'), 4) AS spread, baseline, round(ratio::numeric, 4) AS ratio,
		round(ratio_low::numeric, 4) AS ratio_low, round(ratio_high::numeric, 4) AS ratio_high
	FROM runs r, LATERAL (
		SELECT * FROM json_each_text(figures) WITH ORDINALITY
		WHERE key ~ '^(bytes|dead_tids|index_passes|input_tids|lossy_pages|work_mem_kb|.*_[mn]s)$'
		UNION ALL
		-- The maps' times are the medians of their rounds.
		SELECT phase || '_ns', ns_per_operation::text, 100 + x.id FROM ratios x
		WHERE (x.section, x.benchmark, x.contender) = (r.section, r.benchmark, r.contender) AND baseline = r.contender
			AND section IN ('hashes', 'concurrent', 'buffers')
	) AS m (metric, value, place) LEFT JOIN LATERAL (
		SELECT baseline, ratio, ratio_low, ratio_high FROM ratios x
		WHERE (x.section, x.benchmark, x.contender, x.phase) = (r.section, r.benchmark, r.contender, left(metric, -3))
			AND (is_default OR baseline = ANY (named_baselines()))
		ORDER BY array_position(named_baselines(), baseline) LIMIT 1
	) x ON true
	WHERE value IS NOT NULL ORDER BY r.id, place
) TO STDOUT (FORMAT csv, HEADER);
