-- The simulated vacuum pass on the named workloads, at their full size.

SELECT format('CALL run_vacuum(%L, %2$L, %2$L, %L)', 'vacuum', workload,
	coalesce(nullif(:'stores', ''), CASE WHEN :'full' THEN '{all}' END))
FROM bench_workloads()
WHERE :'full' OR workload IN ('dense', 'sparse', 'uuid', 'oltp_2', 'clustered') \gexec

\C 'Dead-TID stores on generated tables (x: as a multiple of tidstore, which is ours)'
SELECT * FROM show_vacuum('vacuum');

\C 'How many times smaller and faster tidstore is, on the geometric mean of those'
SELECT rival AS than, times(geometric_mean(exact(smaller))) AS memory,
	times(geometric_mean(lookup) FILTER (WHERE index_order = 'shuffled')) AS "shuffled lookup",
	times(geometric_mean(lookup) FILTER (WHERE index_order = 'heap')) AS "heap-order lookup",
	times(geometric_mean(load)) AS load, times(geometric_mean(iterate)) AS iteration
FROM vacuum_ratios
WHERE section = 'vacuum' AND store = 'tidstore' AND rival NOT IN ('tidstore', 'none')
GROUP BY rival ORDER BY geometric_mean(exact(smaller)) DESC;

\if :full
-- No store can take less than the entropy of rows that die at random.
\C 'How far tidstore is from the limits (x: as a multiple of the limit)'
SELECT benchmark, times(inverse(r.lookup)) AS "x flat_bitmap lookup",
	round(entropy_bytes / 1024) AS "entropy kB", times(v.peak_bytes / entropy_bytes) AS "x entropy"
FROM vacuum_runs v
	JOIN bench_workloads() w ON w.workload = v.benchmark
	LEFT JOIN (SELECT id, lookup FROM vacuum_ratios WHERE rival = 'flat_bitmap') r USING (id),
	ratio(dead_tids, blocks * rows_per_block) AS p,
	LATERAL (SELECT CASE WHEN workload ~ '^(uuid|oltp_.*|narrow_5|wide)$'
		THEN -blocks * rows_per_block * (p * ln(p) + (1 - p) * ln(1 - p)) / ln(2) / 8 END) AS e (entropy_bytes)
WHERE section = 'vacuum' AND store = 'tidstore' ORDER BY id;
\endif
