-- Every measurement as CSV, one figure a row.  This is format 2, which every
-- later release must read: see docs/benchmarking.md before you change it.

COPY (
	WITH figures AS (
		SELECT section, benchmark, size, store AS contender, m.*
		FROM vacuum_runs, LATERAL (VALUES
			('dead_tids', dead_tids::float8, NULL::float8, NULL), ('index_passes', index_passes, NULL, NULL),
			('bytes', peak_bytes, NULL, NULL), ('load_ms', load_ms, NULL, 'load'),
			('lookup_ns', lookup_ns, lookup_spread, 'lookup'), ('iterate_ms', iterate_ms, NULL, 'iterate')
		) AS m (metric, value, spread, phase)
		UNION ALL
		SELECT section, benchmark, size, contender, metric, value, NULL, phase
		FROM tree_runs, LATERAL (VALUES
			('radix_tree', 'bytes', bytes::float8, NULL), ('core_radix_tree', 'bytes', core_bytes, NULL),
			('radix_tree', 'load_ms', load_ms, 'load'), ('core_radix_tree', 'load_ms', core_load_ms, 'load'),
			('radix_tree', 'search_ms', search_ms, search_phase),
			('core_radix_tree', 'search_ms', core_search_ms, search_phase)
		) AS m (contender, metric, value, phase)
		UNION ALL
		SELECT 'parallel', with_workers(benchmark, workers), size, store, m.*
		FROM parallel_runs, LATERAL (VALUES
			('bytes', peak_bytes::float8, NULL::float8, NULL), ('load_ms', load_ms, NULL, 'load'),
			('lookup_ms', lookup_ms, lookup_spread, 'lookup')
		) AS m
		UNION ALL
		SELECT section, benchmark, size, store, metric, value, NULL, phase
		FROM bitmap_runs, LATERAL (VALUES
			('input_tids', input_tids::float8, NULL), ('lossy_pages', lossy_pages, NULL), ('bytes', peak_bytes, NULL),
			('build_ms', build_ms, 'build'), ('combine_ms', combine_ms, 'combine'), ('iterate_ms', iterate_ms, 'iterate'),
			('heap_ms', heap_ms, 'heap'), ('total_ms', total_ms, 'total')
		) AS m (metric, value, phase)
		UNION ALL
		SELECT section, benchmark, size, structure, metric, value, NULL, phase
		FROM map_runs r, LATERAL (
			VALUES ('bytes', bytes::float8, NULL)
			UNION ALL
			SELECT phase || '_ns', (ns).value, phase FROM round_times
			WHERE (section, benchmark, contender) = (r.section, r.benchmark, r.structure)
		) AS m (metric, value, phase)
	)
	-- A spreadsheet has no infinity, so the ratio of a single round gets no bounds.
	SELECT 2 AS format, section, benchmark, size, contender, metric,
		trim_scale(digits(value, 4)) AS value, digits(spread, 4) AS spread,
		baseline, digits((ratio).value, 4) AS ratio,
		CASE WHEN (ratio).high < 'Infinity' THEN digits((ratio).low, 4) END AS ratio_low,
		CASE WHEN (ratio).high < 'Infinity' THEN digits((ratio).high, 4) END AS ratio_high
	FROM (SELECT *, row_number() OVER () AS place FROM figures) f
		LEFT JOIN (SELECT * FROM ratios WHERE is_default) r USING (section, benchmark, phase, contender)
	WHERE value IS NOT NULL ORDER BY place
) TO STDOUT (FORMAT csv, HEADER);
