-- Where scripts/bench keeps its measurements, and what every section reads them with.
-- The intervals are those of bench_ratios: nothing here does statistics of its own.

-- One row for each contender of each call.  "figures" is its whole row.
CREATE TABLE runs (section text, benchmark text, contender text, size int8, bytes int8, figures json, id serial);

-- Each contender of each call against each other: above 1, "contender" is faster.
CREATE TABLE ratios AS
	SELECT ''::text AS section, ''::text AS benchmark, ''::text AS baseline, true AS is_default, *
	FROM bench_ratios() WITH NO DATA;
ALTER TABLE ratios ADD id serial;
CREATE INDEX ON ratios (section, benchmark, contender);

-- The query makes one benchmark call.  Its first columns are the contender, the size of
-- the input and the contender's bytes.  See export.sql for how to name the others.
CREATE PROCEDURE measure(section text, benchmark text, query text) LANGUAGE plpgsql AS $$
BEGIN
	RAISE INFO 'measuring %', benchmark;
	EXECUTE format('INSERT INTO runs SELECT $1, $2, contender, size::int8, bytes::int8, to_json(r)
		FROM (%s) AS r (contender, size, bytes)', query) USING section, benchmark;
	INSERT INTO ratios
	SELECT section, benchmark, b.contender, b.verdict = 'baseline', r.*
	FROM bench_ratios() b, bench_ratios(b.contender) r WHERE r.phase = b.phase;
END $$;

-- The store of --baseline, and its shared form for where only those run.
CREATE FUNCTION named_baselines() RETURNS text[]
	RETURN CASE WHEN :'baseline' <> '' THEN ARRAY[:'baseline', :'baseline' || '_shared'] END;

-- The run of the same call that the tables set this one against: the user's choice, or ours.
CREATE FUNCTION reference(r runs) RETURNS runs STABLE
	RETURN (SELECT runs FROM runs WHERE (section, benchmark) = (r.section, r.benchmark)
		ORDER BY array_position(named_baselines() || '{tidstore,tidstore_shared,radix_tree_concurrent,radix_tree,radix_scan}',
			contender), id LIMIT 1);

-- Above 1, the run took longer than its reference.
CREATE FUNCTION time_ratio(r runs, phase text) RETURNS ratios STABLE
	RETURN (SELECT x FROM ratios x, reference(r) reference
		WHERE (x.section, x.benchmark, x.contender, x.baseline, x.phase)
			= (r.section, r.benchmark, reference.contender, r.contender, time_ratio.phase));

CREATE FUNCTION memory_ratio(r runs) RETURNS numeric STABLE
	RETURN r.bytes::numeric / nullif((reference(r)).bytes, 0);

CREATE FUNCTION figure(r runs, name text) RETURNS numeric
	RETURN (r.figures->>name)::numeric;

-- A single round gives no interval.
CREATE FUNCTION with_interval(x ratios, decimals int = 2) RETURNS text
	RETURN round(x.ratio::numeric, decimals) || CASE WHEN x.verdict = 'baseline' THEN ''
		WHEN x.ratio_high IS NULL THEN ' [?]'
		ELSE format(' [%s, %s]', round(x.ratio_low::numeric, decimals), round(x.ratio_high::numeric, decimals)) END;

-- The cells of the printed tables.
CREATE FUNCTION label(r runs) RETURNS text STABLE
	RETURN r.contender || CASE WHEN r.contender = (reference(r)).contender THEN ' *' ELSE '' END;

CREATE FUNCTION kb(r runs) RETURNS int8
	RETURN ceil(r.bytes / 1024.0);

CREATE FUNCTION tenths(r runs, name text) RETURNS numeric
	RETURN round(figure(r, name), 1);

CREATE FUNCTION round_ns(r runs, phase text) RETURNS numeric STABLE
	RETURN (SELECT round(ns_per_operation::numeric, 1) FROM ratios x
		WHERE (x.section, x.benchmark, x.contender, x.phase) = (r.section, r.benchmark, r.contender, $2) LIMIT 1);

CREATE FUNCTION x_memory(r runs) RETURNS numeric STABLE
	RETURN round(memory_ratio(r), 2);

CREATE FUNCTION x_time(r runs, phase text) RETURNS text STABLE
	RETURN with_interval(time_ratio(r, phase));
