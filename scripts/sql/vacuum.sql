-- The simulated vacuum pass on the named workloads, at their full size.

SELECT format('CALL run_vacuum(%L, %2$L, %2$L, %L, %s)', 'vacuum', workload,
	CASE WHEN :'full' AND :'stores' = '' THEN '{all}' END, blocks)
FROM bench_workloads()
WHERE :'full' OR workload IN ('dense', 'sparse', 'uuid', 'oltp_2', 'clustered') \gexec

\C 'Dead-TID stores on generated tables (tidstore is ours)'
SELECT * FROM show_stores('vacuum');

\if :full
-- No store can take less than the entropy of rows that die at random.
\C 'How far tidstore is from the least possible size'
SELECT benchmark, round(entropy_bytes / 1024) AS "entropy kB", round(bytes / entropy_bytes, 2) AS "times that"
FROM runs r JOIN bench_workloads() w ON w.workload = r.benchmark,
	CAST(figure(r, 'dead_tids') / (blocks * rows_per_block) AS float8) p,
	CAST(-blocks * rows_per_block * (p * ln(p) + (1 - p) * ln(1 - p)) / ln(2) / 8 AS numeric) entropy_bytes
WHERE section = 'vacuum' AND contender = 'tidstore' AND workload ~ '^(uuid|oltp_.*|narrow_5|wide)$' ORDER BY id;
\endif
