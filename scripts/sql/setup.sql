-- Where scripts/bench keeps its measurements, and the views that every section
-- and the targets read.  estimates.sql must have run.

CREATE FUNCTION progress(what text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	RAISE INFO 'measuring %', what;
END $$;

CREATE FUNCTION kb(bytes int8) RETURNS int8
	RETURN ceil(bytes / 1024.0);

-- PostgreSQL's best store on this server.
CREATE FUNCTION server_store() RETURNS text
	RETURN CASE WHEN current_setting('server_version_num')::int >= 170000
		THEN 'core_tidstore' ELSE 'array_minmax' END;

-- Those of the stores that this build has, in the order given.
CREATE FUNCTION available(VARIADIC stores text[]) RETURNS text[]
	RETURN ARRAY(SELECT store FROM unnest(stores) WITH ORDINALITY AS s (store, n)
		JOIN bench_stores() b USING (store) WHERE b.available ORDER BY n);

-- Those of --store, which the listing has after our own.
CREATE VIEW user_stores AS
	WITH listing AS (SELECT * FROM bench_stores() WITH ORDINALITY)
	SELECT store FROM listing WHERE ordinality > (SELECT ordinality FROM listing WHERE store = 'none');

-- The default stores, for which NULL stands, include them already.
CREATE FUNCTION with_user_stores(stores text[]) RETURNS text[] STRICT
	RETURN stores || ARRAY(TABLE user_stores);

-- Each contender of each call against each other: above 1, "contender" is faster.
CREATE TABLE ratios (section text, benchmark text, phase text, contender text, baseline text,
	ratio estimate, is_default bool, rounds int, verdict text, id serial);

-- The time of one operation, with the quartiles of the rounds as its bounds.
CREATE TABLE round_times (section text, benchmark text, phase text, contender text, ns estimate);

-- Call this after each benchmark call.
CREATE FUNCTION keep_rounds(section text, benchmark text) RETURNS void
BEGIN ATOMIC
	INSERT INTO ratios
	SELECT section, benchmark, r.phase, r.contender, b.contender,
		(r.ratio, r.ratio_low, r.ratio_high)::estimate, b.verdict = 'baseline', r.rounds, r.verdict
	FROM bench_ratios() WITH ORDINALITY b, bench_ratios(b.contender) WITH ORDINALITY r
	WHERE r.phase = b.phase ORDER BY b.ordinality, r.ordinality;

	INSERT INTO round_times
	SELECT section, benchmark, phase, contender,
		(percentile_cont(0.5) WITHIN GROUP (ORDER BY op_ns), percentile_disc(0.25) WITHIN GROUP (ORDER BY op_ns),
			percentile_disc(0.75) WITHIN GROUP (ORDER BY op_ns))::estimate
	FROM bench_samples(), ratio(ns, operations) AS op_ns GROUP BY phase, contender;
END;

-- How many times faster than the rival the contender was.
CREATE FUNCTION speedup(section text, benchmark text, phase text, contender text, rival text) RETURNS estimate STABLE
	RETURN (SELECT ratio FROM ratios r
		WHERE (r.section, r.benchmark, r.phase, r.contender, r.baseline) = ($1, $2, $3, $4, $5));

CREATE FUNCTION round_time(section text, benchmark text, phase text, contender text) RETURNS estimate STABLE
	RETURN (SELECT ns FROM round_times t WHERE (t.section, t.benchmark, t.phase, t.contender) = ($1, $2, $3, $4));

-- The simulated vacuum pass: one row for each store of each call.
CREATE TABLE vacuum_runs AS
	SELECT ''::text AS section, ''::text AS benchmark, 0::int8 AS size, ''::text AS index_order, *
	FROM bench_vacuum() WITH NO DATA;
ALTER TABLE vacuum_runs ADD id serial;

CREATE PROCEDURE run_vacuum(section text, benchmark text, workload text, stores text[],
	work_mem text = NULL, blocks int8 = NULL, rows_per_block int4 = NULL,
	dead_fraction float8 = NULL, index_order text = NULL)
BEGIN ATOMIC
	SELECT progress(benchmark);
	INSERT INTO vacuum_runs
	SELECT section, benchmark, coalesce(run_vacuum.blocks, w.blocks),
		coalesce(run_vacuum.index_order, w.index_order), v.*
	FROM bench_workloads() w,
		bench_vacuum(w.workload, with_user_stores(stores), work_mem, run_vacuum.blocks,
			run_vacuum.rows_per_block, dead_fraction, run_vacuum.index_order) v
	WHERE w.workload = run_vacuum.workload;
	SELECT keep_rounds(section, benchmark);
END;

CREATE PROCEDURE run_shape(section text, benchmark text, shape text, blocks int8 = NULL)
BEGIN ATOMIC
	SELECT progress(benchmark);
	INSERT INTO vacuum_runs
	SELECT section, benchmark, coalesce(run_shape.blocks, s.blocks), s.index_order, v.*
	FROM bench_vacuum_shapes() s,
		bench_vacuum_shape(s.workload, with_user_stores(available(server_store(), 'tidstore')),
			blocks => run_shape.blocks) v
	WHERE s.workload = run_shape.shape;
	SELECT keep_rounds(section, benchmark);
END;

-- Every store against every other of the same call: above 1, "store" wins.
CREATE VIEW vacuum_ratios AS
	SELECT a.id, section, benchmark, a.index_order, a.store, b.store AS rival,
		a.peak_bytes, b.peak_bytes AS rival_bytes,
		ratio(b.peak_bytes, a.peak_bytes) AS smaller,
		speedup(section, benchmark, 'lookup', a.store, b.store) AS lookup,
		speedup(section, benchmark, 'load', a.store, b.store) AS load,
		speedup(section, benchmark, 'iterate', a.store, b.store) AS iterate,
		ratio(b.index_passes, a.index_passes) AS passes
	FROM vacuum_runs a JOIN vacuum_runs b USING (section, benchmark);

CREATE FUNCTION show_vacuum(of_section text)
RETURNS TABLE (benchmark text, store text, passes int8, "kB" int8, "load ms" numeric,
	"lookup ns" numeric, "x memory" numeric, "x load" text, "x lookup" text)
BEGIN ATOMIC
	SELECT CASE WHEN v.id = min(v.id) OVER (PARTITION BY v.benchmark) THEN v.benchmark END,
		v.store, v.index_passes, kb(v.peak_bytes), tenths(v.load_ms), tenths(v.lookup_ns),
		times(1 / nullif(r.smaller, 0)), times(inverse(r.load)), times(inverse(r.lookup))
	FROM vacuum_runs v LEFT JOIN vacuum_ratios r ON r.id = v.id AND r.rival = 'tidstore'
	WHERE v.section = of_section
	ORDER BY v.id;
END;

-- The tree benchmarks: ours and the server's, side by side.
CREATE TABLE tree_runs (
	section text, benchmark text, size int8,
	bytes int8, load_ms float8, search_ms float8,
	core_bytes int8, core_load_ms float8, core_search_ms float8,
	whole_row jsonb, id serial,
	search_phase text GENERATED ALWAYS AS (CASE WHEN whole_row ? 'rt_churn_ms' THEN 'churn' ELSE 'lookup' END) STORED
);

-- The tree functions name the same figures differently.  Churn counts as search.
CREATE PROCEDURE run_tree(section text, benchmark text, call text) LANGUAGE plpgsql AS $$
DECLARE
	r jsonb;
BEGIN
	PERFORM progress(benchmark);
	EXECUTE format('SELECT to_jsonb(r) FROM %s r', call) INTO STRICT r;
	INSERT INTO tree_runs VALUES (section, benchmark, (r->>'nkeys')::int8,
		coalesce(r->>'rt_mem_allocated', r->>'mem_allocated')::int8,
		coalesce(r->>'rt_load_ms', r->>'load_ms')::float8,
		coalesce(r->>'rt_search_ms', r->>'search_ms', r->>'rt_churn_ms')::float8,
		(r->>'core_mem_allocated')::int8, (r->>'core_load_ms')::float8,
		coalesce(r->>'core_search_ms', r->>'core_churn_ms')::float8, r);
	PERFORM keep_rounds(section, benchmark);
END $$;

CREATE VIEW tree_ratios AS
	SELECT *, ratio(core_bytes, bytes) AS smaller,
		speedup(section, benchmark, 'load', 'radix_tree', 'core_radix_tree') AS load,
		speedup(section, benchmark, search_phase, 'radix_tree', 'core_radix_tree') AS search
	FROM tree_runs;

CREATE FUNCTION show_tree(of_section text)
RETURNS TABLE (benchmark text, keys int8, "kB" int8, "load ms" numeric, "search ms" numeric,
	"x memory" numeric, "x load" text, "x search" text)
BEGIN ATOMIC
	SELECT benchmark, size, kb(bytes), tenths(load_ms), tenths(search_ms),
		times(smaller), times(load), times(search)
	FROM tree_ratios WHERE section = of_section ORDER BY id;
END;

CREATE TABLE parallel_runs AS
	SELECT ''::text AS benchmark, 0::int8 AS size, 0 AS workers, *
	FROM bench_vacuum_parallel() WITH NO DATA;

-- The name under which a parallel call's rounds are kept, and its figures exported.
CREATE FUNCTION with_workers(benchmark text, workers int) RETURNS text
	RETURN benchmark || ' workers ' || workers;

-- Bitmap scans: one row for each bitmap of each call.  The size is the table's, in blocks.
CREATE TABLE bitmap_runs AS
	SELECT ''::text AS section, ''::text AS benchmark, 0::int8 AS size, *
	FROM bench_bitmap(1, 1, '{0}') WITH NO DATA;
ALTER TABLE bitmap_runs ADD id serial, ADD total_ms float8
	GENERATED ALWAYS AS (build_ms + combine_ms + iterate_ms + coalesce(heap_ms, 0)) STORED;

CREATE VIEW bitmap_ratios AS
	SELECT ours.*, theirs.peak_bytes AS their_bytes, theirs.total_ms AS their_ms,
		theirs.lossy_pages AS their_lossy_pages, theirs.pages AS their_pages,
		ratio(theirs.peak_bytes, ours.peak_bytes) AS smaller,
		speedup(section, benchmark, 'total', 'tidstore', 'tidbitmap') AS faster
	FROM bitmap_runs ours JOIN bitmap_runs theirs USING (section, benchmark)
	WHERE ours.store = 'tidstore' AND theirs.store = 'tidbitmap';

-- Maps of keys or of buffer tags: one row for each structure of each call.  Ours is the first.
CREATE TABLE map_runs (section text, benchmark text, structure text, size int8, bytes int8, id serial);

-- "call" is a subquery for the structure, the size and the bytes.
CREATE PROCEDURE run_maps(section text, benchmark text, call text) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM progress(benchmark);
	EXECUTE format('INSERT INTO map_runs SELECT $1, $2, * FROM %s r', call) USING section, benchmark;
	PERFORM keep_rounds(section, benchmark);
END $$;

CREATE FUNCTION map_ns(m map_runs, phase text) RETURNS numeric STABLE
	RETURN tenths((round_time(m.section, m.benchmark, phase, m.structure)).value);

-- The structure's time, as a multiple of ours.
CREATE FUNCTION map_times(m map_runs, phase text) RETURNS text STABLE
	RETURN (SELECT times(speedup(section, benchmark, phase, structure, m.structure)) FROM map_runs
		WHERE (section, benchmark) = (m.section, m.benchmark) ORDER BY id LIMIT 1);
