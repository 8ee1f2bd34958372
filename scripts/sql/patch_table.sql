-- The end of scripts/bench --patch, in plain text that can go into a mail.

\pset format unaligned
\pset tuples_only on

CREATE TEMP VIEW lines AS
	SELECT x.*, with_interval(x, 3) AS speedup, stock.ns_per_operation AS stock_ns
	FROM ratios x JOIN ratios stock USING (section, benchmark, phase, baseline)
	WHERE x.contender = 'patched' AND stock.contender = baseline AND x.is_default;

SELECT format('%s against the stock lib/radixtree.h', :'patch');
SELECT format(E'PostgreSQL %s, assertions %s, bench_radix_tree %s\n%s, %s cores\n%s\nRepeats: %s\n',
	facts->>'server_version', facts->>'assertions', facts->>'extension_version', facts->>'cpu', facts->>'cpu_count',
	rtrim(regexp_replace(format('%s with %s ', facts->>'compiler', :'flags'), '(.{1,72}) ', E'\\1\n', 'g'), E'\n'),
	facts->>'repeats')
FROM (SELECT jsonb_object_agg(name, value) FROM bench_info()) AS info (facts);

\set line '%-17s %-7s %8s %10s  %-20s  %s'
SELECT format(:'line', 'benchmark', 'phase', 'stock ns', 'patched ns', 'ratio [95% interval]', 'verdict');
SELECT format(:'line', benchmark, phase, round(stock_ns::numeric, 2), round(ns_per_operation::numeric, 2), speedup, verdict)
FROM lines ORDER BY id;

SELECT $$
Times are for one key or TID, and are the medians of the rounds.
The ratio is stock's time over patched's, so above 1 the patch is faster.
It is taken within each round, so it can differ from the two times' ratio.
  same            the whole interval is within 3% of 1
  faster, slower  the whole interval is on that side of 1
  unclear         neither: more repeats narrow the interval
  [?]             a single round, which gives no interval
$$;

SELECT coalesce('Memory, stock -> patched:' || string_agg(format(E'\n  %s: %s -> %s bytes',
	benchmark, stock.bytes, patched.bytes), '' ORDER BY stock.id), 'Memory is the same in every benchmark.')
FROM runs stock JOIN runs patched USING (section, benchmark)
WHERE (stock.contender, patched.contender) = ('stock', 'patched') AND stock.bytes <> patched.bytes;

SELECT format('Summary: %s faster, %s slower, %s same, %s unclear; ratios %s to %s.',
	count(*) FILTER (WHERE verdict = 'faster'), count(*) FILTER (WHERE verdict = 'slower'),
	count(*) FILTER (WHERE verdict = 'same'), count(*) FILTER (WHERE verdict = 'unclear'),
	round(min(ratio)::numeric, 3), round(max(ratio)::numeric, 3))
FROM lines;
