-- Whole queries on a cached table, with the server's own settings and a free planner.

-- At 4MB the server's bitmap has room for 65,536 pages, so a smaller table gets less.
SELECT rows, 4096::int8 * rows / 15000000 || 'kB' AS work_mem
FROM CAST(CASE WHEN :'full' THEN 15000000 ELSE 1000000 END AS int) rows \gset
\warn 'INFO:  creating a table of' :rows 'rows'

-- A row has 120 bytes.  Each value of a and b is in one row of 1,000, of kind in one of 25,
-- and of customer in ten rows.
CREATE UNLOGGED TABLE sales AS
	SELECT id, abs(hashint4(id) % 1000) AS a, abs(hashint4(-id) % 1000) AS b, abs(hashint4(id + :rows) % 25) AS kind,
		abs(hashint4(-id - :rows) % (:rows / 10)) AS customer, id % 1000 AS v, repeat('x', 71) AS filler
	FROM generate_series(1, :rows) id;
SET maintenance_work_mem = '512MB';
SELECT format('CREATE INDEX ON sales (%I)', name)
FROM unnest(CASE WHEN :'full' THEN '{id,a,b,kind,customer}' ELSE '{id,a,b}' END::text[]) name \gexec
VACUUM (ANALYZE) sales;

\if :full
CREATE UNLOGGED TABLE documents AS
	SELECT id, ARRAY[hashint4(id) % 100, hashint4(-id) % 10000] AS words, repeat('x', 60) AS filler
	FROM generate_series(1, 500000) id;
CREATE INDEX ON documents USING gin (words);

CREATE TABLE parts (id int, a int) PARTITION BY RANGE (id);
SELECT format('CREATE UNLOGGED TABLE part_%s PARTITION OF parts FOR VALUES FROM (%s) TO (%s)', n, n * 500, (n + 1) * 500)
FROM generate_series(0, 999) n \gexec
INSERT INTO parts SELECT id, abs(hashint4(id) % 1000) FROM generate_series(0, 499999) id;
CREATE INDEX ON parts (a);
VACUUM (ANALYZE) documents, parts;
\endif

-- Of all scans, only a bitmap scan leaves a large table in shared_buffers.
BEGIN;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_indexscan = off;
SELECT sum(v) AS warm_up FROM sales WHERE a >= 0 \gset
COMMIT;

-- "kind" picks the queries for the geometric means, and a sample runs without --full.
CREATE TEMP TABLE queries (name text, kind text, in_sample bool, query text, id serial);
INSERT INTO queries
SELECT name, kind, in_sample, 'SELECT count(*), sum(v) FROM sales WHERE ' || condition
FROM (VALUES ('2%', 'scattered', true, 'a < 20'), ('5%', 'scattered', false, 'a < 50'), ('10%', 'scattered', false, 'a < 100'),
	('2% and 2%', 'scattered', true, 'a < 20 AND b < 20'), ('1% or 1%', 'scattered', true, 'a < 10 OR b < 10'),
	('4% of one key', 'scattered', false, 'kind = 7'), ('10% in heap order', 'in order', false, 'id <= ' || :rows / 10),
	('0.5%', 'exact', true, 'a < 5'), ('0.1%', 'exact', false, 'a < 1')) AS t (name, kind, in_sample, condition);
INSERT INTO queries VALUES
	('one row', 'other', true, 'SELECT * FROM sales WHERE id = 77'),
	('nested loop', 'other', false, 'SELECT sum(v) FROM generate_series(1, 500) n JOIN sales ON customer = n'),
	('limit', 'other', false, 'SELECT * FROM sales WHERE a < 20 ORDER BY id LIMIT 10'),
	('gin alone', 'other', false, $$SELECT sum(id) FROM documents WHERE words @> '{7}'$$),
	('1000 partitions', 'other', false, 'SELECT * FROM parts WHERE a < 5 LIMIT 1');

CREATE PROCEDURE run_query(benchmark text, kind text, query text, work_mem text) LANGUAGE sql AS $$
	CALL measure('queries', benchmark, format('SELECT contender, %s, NULL, ms AS query_ms, exact_pages, lossy_pages,
		work_mem_kb, plan, note, %L AS kind FROM bench_query(%L, %L)', blocks_of('sales'), kind, query, work_mem));
$$;

-- Our cluster has JIT off.  The control would repeat the slowest contender of the long queries.
SELECT format('SET jit = %s', boot_val) FROM pg_settings WHERE name = 'jit' \gexec
SET bench_radix_tree.control = off;

SET max_parallel_workers_per_gather = 0;
SELECT format('CALL run_query(%L, %L, %L, %L)', 'serial ' || name, kind, query, :'work_mem')
FROM queries WHERE kind <> 'other' AND (:'full' OR in_sample) ORDER BY id \gexec

RESET max_parallel_workers_per_gather;
SELECT format('CALL run_query(%L, %L, %L, %L)', 'parallel ' || name, kind, query, :'work_mem')
FROM queries WHERE kind <> 'other' AND :'full' ORDER BY id \gexec

RESET bench_radix_tree.control;
SELECT format('CALL run_query(%L, %L, %L, %L)', name, kind, query, :'work_mem')
FROM queries WHERE kind = 'other' AND (:'full' OR in_sample) ORDER BY id \gexec

DROP TABLE sales, queries;
\if :full
DROP TABLE documents, parts;
\endif

SELECT format('Whole queries on %s cached rows, at a work_mem of %s%s (radix_scan is ours)', :rows, :'work_mem',
	CASE WHEN NOT :'full' THEN ', in proportion to 4MB for 15 million' END) AS title \gset
\C :title
SELECT nullif(benchmark, lag(benchmark) OVER (ORDER BY id)) AS query, label(r) AS contender,
	figure(r, 'work_mem_kb') AS "work_mem kB", figure(r, 'exact_pages') AS "exact pages", figure(r, 'lossy_pages') AS "lossy pages",
	round(figure(r, 'query_ms'), 3) AS ms, x_time(r, 'query') AS "x time",
	concat_ws(', ', split_part(figures->>'plan', ' on ', 1), substring(figures->>'note' FROM 'only .*')) AS scan
FROM runs r WHERE section = 'queries' ORDER BY id;
