-- The project's targets, judged by the sections that have run.

CREATE TABLE targets (id serial, topic text, target text, needed text,
	measured text, cases int8, worst text, verdict text);

CREATE FUNCTION show_targets(of_topic text)
RETURNS TABLE (target text, needed text, measured text, cases int8, "worst case" text, verdict text)
BEGIN ATOMIC
	SELECT target, needed, measured, cases, worst, verdict FROM targets WHERE topic = of_topic ORDER BY id;
END;

-- "cases" is a query for a name and a ratio, exact or an estimate.  The rule is
-- "mean" for their geometric mean to reach the goal, "each" for every one to reach
-- it, or "cap" for none to exceed it.
CREATE PROCEDURE target(topic text, target text, rule text, goal numeric, cases text)
LANGUAGE plpgsql AS $$
DECLARE
	r record;
BEGIN
	EXECUTE format($query$
		SELECT count(*) AS cases, count(value) AS known,
			CASE $1 WHEN 'mean' THEN geometric_mean(ratio::estimate)
				WHEN 'each' THEN (min(value), min(low), min(high))::estimate
				WHEN 'cap' THEN (max(value), max(low), max(high))::estimate END AS measured,
			(array_agg(name ORDER BY CASE $1 WHEN 'cap' THEN -value ELSE value END)
				FILTER (WHERE value IS NOT NULL))[1] AS worst
		FROM (%s) AS c (name, ratio), LATERAL (SELECT (ratio::estimate).*) AS e$query$, cases) INTO r USING rule;

	INSERT INTO targets VALUES (DEFAULT, topic, target,
		format(CASE rule WHEN 'mean' THEN 'mean >= %s' WHEN 'each' THEN 'each >= %s' ELSE 'each <= %s' END,
			trim_scale(round(goal, 3))),
		times(r.measured, 3), r.known, r.worst,
		CASE WHEN r.known = 0 THEN 'not measured'
			WHEN CASE rule WHEN 'cap' THEN (r.measured).low > goal ELSE (r.measured).high < goal END THEN 'MISSED'
			WHEN CASE rule WHEN 'cap' THEN (r.measured).high > goal ELSE (r.measured).low < goal END THEN 'unclear'
			WHEN r.known < r.cases THEN 'incomplete'
			ELSE 'met' END);
END $$;

-- The whole time of a phase, at ten times the size and at the size itself.
CREATE FUNCTION growth_of(phase text, small vacuum_runs, large vacuum_runs) RETURNS estimate
	RETURN ratio(ratio(round_time('scaling', large.benchmark, phase, 'tidstore'),
		round_time('scaling', small.benchmark, phase, 'tidstore')), exact(ratio(small.dead_tids, large.dead_tids)));

CREATE VIEW growth AS
	SELECT b.benchmark, ratio(b.peak_bytes, a.peak_bytes) AS memory,
		growth_of('load', a, b) AS load, growth_of('iterate', a, b) AS iterate
	FROM vacuum_runs a JOIN vacuum_runs b USING (section, store)
	WHERE section = 'scaling' AND store = 'tidstore' AND b.benchmark = a.benchmark || '0';

CREATE VIEW ours AS
	SELECT * FROM vacuum_ratios WHERE store = 'tidstore' AND rival = 'core_tidstore';

\set topic 'Targets: TidStore against the server''s'
CALL target(:'topic', 'times smaller', 'each', 2,
	$$SELECT benchmark, smaller FROM ours WHERE section = 'vacuum'$$);
CALL target(:'topic', 'times smaller at a tenth, where core is over 1 MB', 'each', 1.5,
	$$SELECT benchmark, smaller FROM ours WHERE section = 'reduced' AND rival_bytes > 1024 ^ 2$$);
CALL target(:'topic', 'lookup, shuffled', 'mean', 4,
	$$SELECT benchmark, lookup FROM ours WHERE section = 'vacuum' AND index_order = 'shuffled'$$);
CALL target(:'topic', 'lookup, heap order', 'mean', 1.5,
	$$SELECT benchmark, lookup FROM ours WHERE section = 'vacuum' AND index_order = 'heap'$$);
CALL target(:'topic', 'lookup', 'each', 1.2,
	$$SELECT benchmark, lookup FROM ours WHERE section = 'vacuum'$$);
CALL target(:'topic', 'batch lookup, shuffled', 'mean', 6,
	$$SELECT benchmark, lookup FROM vacuum_ratios WHERE section = 'vacuum' AND index_order = 'shuffled'
		AND store = 'tidstore_batch' AND rival = 'core_tidstore'$$);
CALL target(:'topic', 'load', 'each', 1,
	$$SELECT benchmark, load FROM ours WHERE section = 'vacuum'$$);
CALL target(:'topic', 'iteration with decoding', 'each', 1,
	$$SELECT benchmark, iterate FROM ours WHERE section = 'vacuum'$$);
CALL target(:'topic', 'other shapes: times smaller', 'each', 2,
	$$SELECT benchmark, smaller FROM ours WHERE section = 'shapes'$$);
CALL target(:'topic', 'other shapes: lookup', 'mean', 3,
	$$SELECT benchmark, lookup FROM ours WHERE section = 'shapes'$$);
CALL target(:'topic', 'other shapes: lookup', 'each', 1.2,
	$$SELECT benchmark, lookup FROM ours WHERE section = 'shapes'$$);
CALL target(:'topic', 'load of blocks in random order, through a writer', 'each', 0.2,
	$$SELECT benchmark, load FROM ours WHERE section = 'shapes' AND benchmark = 'random_load'$$);
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: TidStore, where it takes 256 kB or more'
CALL target(:'topic', 'bytes a TID', 'cap', 6,
	$$SELECT benchmark, ratio(peak_bytes, dead_tids) FROM vacuum_runs
	WHERE section = 'vacuum' AND store = 'tidstore' AND peak_bytes >= 256 * 1024$$);
CALL target(:'topic', 'times smaller than roaring', 'each', 1,
	$$SELECT benchmark, smaller FROM vacuum_ratios
	WHERE section = 'vacuum' AND store = 'tidstore' AND rival = 'roaring' AND peak_bytes >= 256 * 1024$$);
CALL target(:'topic', 'times smaller than intset', 'each', 1,
	$$SELECT benchmark, smaller FROM vacuum_ratios
	WHERE section = 'vacuum' AND store = 'tidstore' AND rival = 'intset' AND peak_bytes >= 256 * 1024$$);
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: Tree against the server''s'
\set random_keys 'FROM tree_ratios WHERE section = ''tree'' AND benchmark = ''load_random_int'''
\set dense_keys 'FROM tree_ratios WHERE section = ''tree'' AND benchmark <> ''load_random_int'''
\set other_keys 'FROM tree_ratios WHERE section = ''keys'''
CALL target(:'topic', 'random keys: times smaller', 'each', 6, 'SELECT benchmark, smaller ' || :'random_keys');
CALL target(:'topic', 'random keys: load', 'each', 3, 'SELECT benchmark, load ' || :'random_keys');
CALL target(:'topic', 'random keys: search', 'each', 2.5, 'SELECT benchmark, search ' || :'random_keys');
CALL target(:'topic', 'the rest: search', 'mean', 1.2, 'SELECT benchmark, search ' || :'dense_keys');
CALL target(:'topic', 'the rest: search', 'each', 1 / 1.05, 'SELECT benchmark, search ' || :'dense_keys');
CALL target(:'topic', 'the rest: load', 'each', 1 / 1.05,
	'SELECT benchmark, load ' || :'dense_keys' || ' AND load_ms IS NOT NULL');
CALL target(:'topic', 'the rest: times smaller', 'each', 1 / 1.05, 'SELECT benchmark, smaller ' || :'dense_keys');
CALL target(:'topic', 'other keys: search', 'each', 1 / 1.05, 'SELECT benchmark, search ' || :'other_keys');
CALL target(:'topic', 'other keys: load', 'each', 1 / 1.05, 'SELECT benchmark, load ' || :'other_keys');
CALL target(:'topic', 'other keys: times smaller', 'each', 1 / 1.05, 'SELECT benchmark, smaller ' || :'other_keys');
CALL target(:'topic', 'sparse timestamps: times smaller', 'each', 1.5,
	'SELECT benchmark, smaller ' || :'other_keys' || $$ AND benchmark LIKE '%sparse%'$$);
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: Shared TidStore'
\set shared 'FROM vacuum_ratios WHERE section = ''vacuum'' AND store = ''tidstore_shared'''
CALL target(:'topic', 'times smaller than the server''s, where that is over 4 MB', 'each', 2,
	'SELECT benchmark, smaller ' || :'shared' || $$ AND rival = 'core_tidstore_shared' AND rival_bytes > 4 * 1024 ^ 2$$);
CALL target(:'topic', 'lookup against the server''s, shuffled', 'mean', 3,
	'SELECT benchmark, lookup ' || :'shared' || $$ AND rival = 'core_tidstore_shared' AND index_order = 'shuffled'$$);
CALL target(:'topic', 'lookup time, as a multiple of local', 'cap', 1.3,
	'SELECT benchmark, inverse(lookup) ' || :'shared' || $$ AND rival = 'tidstore'$$);
CALL target(:'topic', 'lookup with two workers, against one', 'each', 1.6,
	$$SELECT benchmark, ratio(round_time('parallel', with_workers(benchmark, one.workers), 'lookup', store),
		round_time('parallel', with_workers(benchmark, two.workers), 'lookup', store))
	FROM parallel_runs one JOIN parallel_runs two USING (benchmark, store)
	WHERE store = 'tidstore_shared' AND one.workers_launched = 1 AND two.workers_launched = 2$$);
CALL target(:'topic', 'load with two workers, against one', 'each', 1.5,
	$$SELECT benchmark, ratio(round_time('parallel', with_workers(benchmark, one.workers), 'load', store),
		round_time('parallel', with_workers(benchmark, two.workers), 'load', store))
	FROM parallel_runs one JOIN parallel_runs two USING (benchmark, store)
	WHERE store = 'tidstore_shared' AND one.workers_launched = 1 AND two.workers_launched = 2$$);
CALL target(:'topic', 'passes in little memory, as a multiple of local', 'cap', 2,
	$$SELECT benchmark, passes FROM vacuum_ratios
	WHERE section = 'passes' AND store = 'tidstore' AND rival = 'tidstore_shared'$$);
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: TidStore at ten times the size (quadratic would be 100)'
CALL target(:'topic', 'memory', 'cap', 11, 'SELECT benchmark, memory FROM growth');
CALL target(:'topic', 'load, blocks in order', 'cap', 15,
	$$SELECT benchmark, load FROM growth WHERE benchmark NOT LIKE 'random_load%'$$);
CALL target(:'topic', 'load, blocks in random order', 'cap', 20,
	$$SELECT benchmark, load FROM growth WHERE benchmark LIKE 'random_load%'$$);
CALL target(:'topic', 'iteration', 'cap', 15, 'SELECT benchmark, iterate FROM growth');
CALL target(:'topic', 'GB in one store, with right answers', 'each', 1,
	$$SELECT benchmark, peak_bytes / 1024 ^ 3 FROM vacuum_runs WHERE benchmark = 'over 1 gb'$$);
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: Lookups where the server''s store is at its best'
SELECT format('CALL target(%L, %L, %L, %s, %L)', :'topic', format('%s tables, %s', section, index_order), 'each', goal,
	format('SELECT benchmark, lookup FROM ours WHERE section = %L AND index_order = %L', section, index_order))
FROM (VALUES ('small', 'shuffled', 1.5), ('small', 'heap', 1.3), ('middling', 'shuffled', 2), ('middling', 'heap', 1.3),
	('3 tb', 'shuffled', 2), ('24 tb', 'shuffled', 1)) AS t (section, index_order, goal) \gexec
\set batch 'SELECT benchmark, lookup FROM vacuum_ratios WHERE store = ''tidstore_batch'' AND rival = ''tidstore'''
CALL target(:'topic', 'batch against single calls, small and middling, heap', 'each', 1.5,
	:'batch' || $$ AND section IN ('small', 'middling') AND index_order = 'heap'$$);
CALL target(:'topic', 'batch against single calls, small and middling, shuffled', 'each', 1.2,
	:'batch' || $$ AND section IN ('small', 'middling') AND index_order = 'shuffled'$$);
CALL target(:'topic', 'batch against single calls, elsewhere', 'each', 1,
	:'batch' || $$ AND section NOT IN ('small', 'middling')$$);
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: Bitmap scans against the server''s TIDBitmap'
\set generated 'FROM bitmap_ratios WHERE section = ''bitmap'''
CALL target(:'topic', 'time with ample memory', 'mean', 5, 'SELECT benchmark, faster ' || :'generated');
CALL target(:'topic', 'time with ample memory', 'each', 1, 'SELECT benchmark, faster ' || :'generated');
CALL target(:'topic', 'peak memory', 'mean', 6, 'SELECT benchmark, smaller ' || :'generated');
CALL target(:'topic', 'peak memory, where theirs is over 256 kB', 'each', 1,
	'SELECT benchmark, smaller ' || :'generated' || ' AND their_bytes > 256 * 1024');
CALL target(:'topic', 'our time at ten times the TIDs, shuffled', 'cap', 15,
	$$SELECT b.benchmark, ratio(ratio(round_time(section, b.benchmark, 'total', store), round_time(section, a.benchmark, 'total', store)),
		exact(ratio(a.input_tids, b.input_tids)))
	FROM bitmap_ratios a JOIN bitmap_ratios b USING (section, store)
	WHERE section = 'bitmap scaling' AND b.benchmark = a.benchmark || '0'$$);
\set lossy 'FROM bitmap_ratios WHERE section = ''bitmap scan'' AND their_lossy_pages > their_pages / 2'
CALL target(:'topic', 'whole scan, where theirs is mostly lossy', 'each', 2, 'SELECT benchmark, faster ' || :'lossy');
CALL target(:'topic', 'our lossy pages there', 'cap', 0, 'SELECT benchmark, lossy_pages::float8 ' || :'lossy');
\C :topic
SELECT * FROM show_targets(:'topic');

\set topic 'Targets: The tree for shared use'
SELECT format('CALL target(%L, %L, %L, %s, %L)', :'topic', target, 'each', goal,
	format('SELECT benchmark, speedup(section, benchmark, %L, structure, %L) FROM map_runs
		WHERE section = %L AND structure = %L AND benchmark LIKE %L', phase, rival, section, ours, benchmarks))
FROM (VALUES
	('reads beside a writer, against the server''s tree', 5, 'concurrent', '%1 read, 1 write', 'read', 'radix_tree_concurrent', 'core_radix_tree'),
	('reads beside a writer, against dshash', 2, 'concurrent', '%1 read, 1 write', 'read', 'radix_tree_concurrent', 'dshash'),
	('reads alone, against our locked tree', 1, 'concurrent', '%0 write', 'read', 'radix_tree_concurrent', 'radix_tree'),
	('writes alone, against our locked tree', 1 / 1.3, 'concurrent', '%0 read%', 'write', 'radix_tree_concurrent', 'radix_tree'),
	('buffer lookups, real tags', 2, 'buffers', 'real%', 'lookup', 'radix_tree', 'dynahash'),
	('buffer lookups, a million tags', 2, 'buffers', 'generated%', 'lookup', 'radix_tree', 'dynahash'),
	('dropping a small relation, a million tags', 100, 'buffers', 'generated%', 'drop', 'radix_tree', 'dynahash')
) AS t (target, goal, section, benchmarks, phase, ours, rival) \gexec
CALL target(:'topic', 'buffer map: times smaller', 'each', 1,
	$$SELECT benchmark, ratio(b.bytes, a.bytes) FROM map_runs a JOIN map_runs b USING (section, benchmark)
	WHERE section = 'buffers' AND a.structure = 'radix_tree' AND b.structure = 'dynahash'$$);
CALL target(:'topic', 'deleting random keys, against the server''s tree', 'each', 1.5,
	$$SELECT benchmark, speedup(section, benchmark, 'delete', 'radix_tree', 'core_radix_tree') $$ || :'random_keys');
\C :topic
SELECT * FROM show_targets(:'topic');

\C 'All targets'
SELECT verdict, count(*) FROM targets GROUP BY verdict ORDER BY count DESC;
