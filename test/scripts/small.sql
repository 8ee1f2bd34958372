-- Hides the benchmark functions and generate_series behind ones that shrink their input,
-- so that every section of scripts/bench runs in a moment.

CREATE SCHEMA small;

SELECT format($$CREATE FUNCTION small.%I(%s) RETURNS %s SET bench_radix_tree.repeats = 1
		SET bench_radix_tree.max_lookups = 500 LANGUAGE sql AS 'SELECT * FROM public.%1$I(%4$s) WHERE %5$s'$$,
	proname, pg_get_function_arguments(oid), pg_get_function_result(oid),
	(SELECT string_agg(CASE WHEN name = 'fanout' THEN '2'
		WHEN name IN ('blocks', 'buffers', 'cnt', 'maxblk', 'nkeys') THEN format('least($%s, 200)', n)
		ELSE '$' || n END, ', ' ORDER BY n) FROM unnest(proargnames) WITH ORDINALITY AS a (name, n)),
	-- Its rounds take a fixed time, so only one call is made.
	CASE proname WHEN 'bench_concurrent' THEN $$(readers, writers, key_shape) = (1, 1, ''dense'')$$ ELSE 'true' END)
FROM pg_proc WHERE proname ~ '^bench_' AND proname <> 'bench_ratios' AND pronargs > 0 \gexec

SELECT format($$CREATE FUNCTION small.generate_series(int, %s) RETURNS SETOF %1$s
	RETURN pg_catalog.generate_series($1, least($2, 400))$$, type)
FROM unnest('{int4,int8}'::text[]) type \gexec

ALTER DATABASE postgres SET search_path = small, public, pg_catalog;
ALTER DATABASE postgres SET bench_radix_tree.control = on;
\connect
