-- Bitmap scans: generated ones with ample memory, and one of a real table with little.

CREATE PROCEDURE run_bitmap(section text, benchmark text, blocks int8, rows_per_block int4,
	selectivity float8, operation text, index_order text, work_mem text = '2GB')
BEGIN ATOMIC
	SELECT progress(benchmark);
	INSERT INTO bitmap_runs
	SELECT section, benchmark, blocks, b.*
	FROM bench_bitmap(blocks, rows_per_block, ARRAY[selectivity, selectivity], operation, index_order, work_mem) b;
	SELECT keep_rounds(section, benchmark);
END;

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

\C 'Two index scans, combined and read back, with ample memory (x: as a multiple of tidstore)'
SELECT benchmark, size AS blocks, input_tids, kb(peak_bytes) AS "kB", tenths(total_ms * 1e6 / input_tids) AS "ns a TID",
	times(smaller) AS "x memory", times(faster) AS "x time"
FROM bitmap_ratios ORDER BY id;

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

CREATE PROCEDURE run_scan(benchmark text, conditions text[], operation text, work_mem text)
BEGIN ATOMIC
	SELECT progress(benchmark);
	INSERT INTO bitmap_runs
	SELECT 'bitmap scan', benchmark, pg_relation_size('events') / current_setting('block_size')::int, s.*
	FROM bench_bitmap_scan('events', conditions, operation, work_mem) s;
	SELECT keep_rounds('bitmap scan', benchmark);
END;

CALL run_scan('2% and 2%', '{"a < 2", "b < 2"}', 'and', :'work_mem');
CALL run_scan('2% alone', '{"a < 2"}', 'and', :'work_mem');
CALL run_scan('1% or 1%', '{"a = 0", "b = 0"}', 'or', :'work_mem');
DROP PROCEDURE run_scan;
DROP TABLE events;

\C 'Whole scans of a real table, with little memory (x: as a multiple of tidstore)'
SELECT benchmark, store, pages, lossy_pages, kb(peak_bytes) AS "kB", rows_visited, rows_returned,
	tenths(heap_ms) AS "heap ms", tenths(total_ms) AS "total ms",
	times(speedup(section, benchmark, 'total', 'tidstore', store)) AS "x time"
FROM bitmap_runs WHERE section = 'bitmap scan' ORDER BY id;
