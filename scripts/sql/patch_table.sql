-- The end of scripts/bench --patch, in plain text that can go into a mail.

\pset format unaligned
\pset tuples_only on

SELECT format(E'PostgreSQL %s, %s, %s, assertions %s\n%s\n', facts->>'server_version', facts->>'cpu',
	facts->>'compiler', facts->>'assertions',
	coalesce(('Memory, stock -> patched: ' || (SELECT string_agg(format(E'\n  %s: %s -> %s bytes',
		benchmark, stock, patched), '' ORDER BY id) FROM patch_sizes WHERE stock <> patched)),
		'Memory is the same in every benchmark.'))
FROM (SELECT jsonb_object_agg(name, value) FROM bench_info()) AS info (facts);

\echo 'The ratio is the stock time over the new one, so above 1 is faster.'
\echo
\set line '%-18s %-8s %-10s %5s  %-16s %s'
SELECT format(:'line', 'benchmark', 'phase', 'contender', 'ratio', '95% interval', 'verdict');
SELECT format(:'line', benchmark, phase, contender, digits((ratio).value, 3),
	format('[%s, %s]', digits((ratio).low, 3), digits((ratio).high, 3)), verdict)
FROM ratios WHERE section = 'patch' AND contender = 'patched' AND is_default ORDER BY id;
