-- How the sections run and show the stores and the trees.  setup.sql must have run.

-- The stores of --stores, or else the usual ones.  A tiny call refuses a wrong name at once.
SET bench_radix_tree.repeats = 1;
CREATE TABLE chosen_stores AS
	SELECT array_agg(store) AS stores FROM bench_vacuum('uuid', nullif(:'stores', '')::text[], blocks => 10);
RESET bench_radix_tree.repeats;

-- PostgreSQL's best store on this server.
CREATE FUNCTION server_store() RETURNS text
	RETURN CASE WHEN current_setting('server_version_num')::int >= 170000
		THEN 'core_tidstore' ELSE 'array_minmax' END;

CREATE FUNCTION blocks_of(rel regclass) RETURNS int8
	RETURN pg_relation_size(rel) / current_setting('block_size')::int;

-- The stores of --store, which the listing has after our own, and of --baseline join every call.
-- NULL stands for the chosen stores.
CREATE FUNCTION with_user_stores(stores text[]) RETURNS text[]
	RETURN coalesce(stores, (TABLE chosen_stores)) || ARRAY(
		WITH listing AS (SELECT * FROM bench_stores() WITH ORDINALITY)
		SELECT store FROM listing
		WHERE store = :'baseline' OR ordinality > (SELECT ordinality FROM listing WHERE store = 'none'));

-- "call" is of a function of the simulated vacuum pass.  CALL cannot stand in BEGIN ATOMIC.
CREATE PROCEDURE run_stores(section text, benchmark text, blocks int8, call text) LANGUAGE sql AS $$
	CALL measure(section, benchmark, format('SELECT store, %s, peak_bytes, dead_tids, index_passes,
		load_ms, lookup_ns, lookup_spread, iterate_ms FROM %s', blocks, call));
$$;

CREATE PROCEDURE run_vacuum(section text, benchmark text, workload text, stores text[], blocks int8,
	work_mem text = NULL, rows_per_block int4 = NULL, dead_fraction float8 = NULL, index_order text = NULL)
LANGUAGE sql AS $$
	CALL run_stores(section, benchmark, blocks, format('bench_vacuum(%L, %L, %L, %L, %L, %L, %L)',
		workload, with_user_stores(stores), work_mem, blocks, rows_per_block, dead_fraction, index_order));
$$;

CREATE PROCEDURE run_shape(section text, benchmark text, shape text, blocks int8) LANGUAGE sql AS $$
	CALL run_stores(section, benchmark, blocks, format('bench_vacuum_shape(%L, %L, blocks => %s)',
		shape, with_user_stores(ARRAY[server_store(), 'tidstore']), blocks));
$$;

CREATE FUNCTION show_stores(VARIADIC sections text[])
RETURNS TABLE (benchmark text, store text, passes numeric, "kB" int8, "load ms" numeric, "lookup ns" numeric,
	"x memory" numeric, "x load" text, "x lookup" text, "x iterate" text)
BEGIN ATOMIC
	SELECT nullif(benchmark, lag(benchmark) OVER (ORDER BY id)), label(r), figure(r, 'index_passes'), kb(r),
		tenths(r, 'load_ms'), tenths(r, 'lookup_ns'), x_memory(r), x_time(r, 'load'), x_time(r, 'lookup'), x_time(r, 'iterate')
	FROM runs r WHERE section = ANY (sections) AND figures->'lookup_ns' IS NOT NULL ORDER BY id;
END;

-- A tree function returns all contenders in one row, some with no prefix for ours.  Churn counts as search.
CREATE PROCEDURE run_tree(section text, benchmark text, call text) LANGUAGE sql AS $$
	CALL measure(section, benchmark, format($query$
		SELECT contender, nkeys, j->>(prefix || 'mem_allocated'), j->(prefix || 'load_ms') AS load_ms,
			coalesce(j->(prefix || 'search_ms'), j->(prefix || 'churn_ms')) AS search_ms
		FROM %s r, to_json(r) j, unnest('{radix_tree,radix_tree,core_radix_tree,array,intset}'::text[],
			'{"",rt_,core_,array_,intset_}'::text[]) WITH ORDINALITY AS c (contender, prefix, n)
		WHERE j->>(prefix || 'mem_allocated') IS NOT NULL ORDER BY n$query$, call));
	UPDATE ratios SET phase = 'search' WHERE (section, benchmark) = ($1, $2) AND phase IN ('lookup', 'churn');
$$;

CREATE FUNCTION show_trees(of_section text)
RETURNS TABLE (benchmark text, structure text, keys int8, "kB" int8, "load ms" numeric, "search ms" numeric,
	"x memory" numeric, "x load" text, "x search" text, "x delete" text)
BEGIN ATOMIC
	SELECT nullif(benchmark, lag(benchmark) OVER (ORDER BY id)), label(r), size, kb(r), tenths(r, 'load_ms'),
		tenths(r, 'search_ms'), x_memory(r), x_time(r, 'load'), x_time(r, 'search'), x_time(r, 'delete')
	FROM runs r WHERE section = of_section AND figures->'search_ms' IS NOT NULL ORDER BY id;
END;
