-- Bitmap scans: generated ones with ample memory, and one of a real table with little.

CREATE PROCEDURE run_bitmaps(section text, benchmark text, blocks int8, call text) LANGUAGE sql AS $$
	CALL measure(section, benchmark, format('SELECT store, %s, peak_bytes, *,
		build_ms + combine_ms + iterate_ms + coalesce(heap_ms, 0) AS total_ms FROM %s', blocks, call));
$$;

CREATE PROCEDURE run_bitmap(section text, benchmark text, blocks int8, rows_per_block int4,
	selectivity float8, operation text, index_order text) LANGUAGE sql AS $$
	CALL run_bitmaps(section, benchmark, blocks, format('bench_bitmap(%s, %s, %L, %L, %L, %L)',
		blocks, rows_per_block, ARRAY[selectivity, selectivity], operation, index_order, '2GB'));
$$;

-- A call has at least two builds for each repeat, and the server's take up to seconds each.
SET bench_radix_tree.repeats = 2;

-- The chart takes the name apart again: rows a block, operation, order, selectivity.
SELECT format('CALL run_bitmap(%L, %L, %s, %s, %s, %L, %L)', 'bitmap',
	format('%s rows %s %s %s', rows_per_block, operation, index_order, selectivity),
	blocks / CASE WHEN :'full' THEN 1 ELSE 10 END, rows_per_block, selectivity, operation, index_order)
FROM (VALUES (500000, 61, 'and'), (100000, 226, 'and'), (250000, 61, 'or')) AS t (blocks, rows_per_block, operation),
	unnest('{shuffled,heap,runs}'::text[]) WITH ORDINALITY AS o (index_order, n),
	unnest('{0.001,0.01,0.05,0.2}'::numeric[]) selectivity
ORDER BY operation, rows_per_block, n, selectivity \gexec

SELECT format('CALL run_bitmap(%L, %L, %s, 61, 0.02, %L, %L)', 'bitmap scaling', 'shuffled x' || scale,
	CASE WHEN :'full' THEN 200000 ELSE 20000 END * scale, 'and', 'shuffled')
FROM unnest('{1,10}'::int[]) scale \gexec

\C 'Two index scans, combined and read back, with ample memory'
SELECT benchmark, label(r) AS store, size AS blocks, figure(r, 'input_tids') AS input_tids, kb(r) AS "kB",
	round(figure(r, 'total_ms') * 1e6 / figure(r, 'input_tids'), 1) AS "ns a TID",
	x_memory(r) AS "x memory", x_time(r, 'total') AS "x time"
FROM runs r WHERE section IN ('bitmap', 'bitmap scaling') ORDER BY id;

-- Each value of a and b is in one row of a hundred.  At 4MB the server's bitmap has
-- room for 65,536 pages, so a smaller table gets less.
SELECT CASE WHEN :'full' THEN 15000000 ELSE 1000000 END AS rows,
	CASE WHEN :'full' THEN '4MB' ELSE '256kB' END AS work_mem \gset
\warn 'INFO:  creating a table of' :rows 'rows'
CREATE UNLOGGED TABLE events WITH (autovacuum_enabled = off) AS
	SELECT abs(hashint4(id) % 100) AS a, abs(hashint4(-id) % 100) AS b, repeat('x', 90) AS filler
	FROM generate_series(1, :rows) id;
SET maintenance_work_mem = '512MB';
CREATE INDEX ON events (a);
CREATE INDEX ON events (b);
VACUUM (ANALYZE) events;

SELECT format('CALL run_bitmaps(%L, %L, %s, %L)', 'bitmap scan', name, blocks_of('events'),
	format('bench_bitmap_scan(%L, %L, %L, %L)', 'events', conditions, operation, :'work_mem'))
FROM (VALUES ('2% and 2%', '{"a < 2", "b < 2"}', 'and'), ('2% alone', '{"a < 2"}', 'and'),
	('1% or 1%', '{"a = 0", "b = 0"}', 'or')) AS t (name, conditions, operation) \gexec
DROP TABLE events;

\C 'Whole scans of a real table, with little memory'
SELECT benchmark, label(r) AS store, pages, lossy_pages, kb(r) AS "kB", rows_visited, rows_returned,
	tenths(r, 'heap_ms') AS "heap ms", tenths(r, 'total_ms') AS "total ms", x_time(r, 'total') AS "x time"
FROM runs r, json_populate_record(NULL::bench_bitmap_result, figures) WHERE section = 'bitmap scan' ORDER BY id;
