-- Our concurrent tree against locked trees and dshash, on a million keys.

SELECT format('CALL measure(%L, %L, %L)', 'concurrent', format('%s: %s read, %s write', shape, readers, writers),
	format('SELECT structure, 1000000, NULL FROM bench_concurrent(%s, %s, 1000000, %L)',
		readers, writers, shape))
FROM unnest('{random,dense}'::text[]) shape, (VALUES (1, 1), (1, 0), (2, 0), (0, 1), (0, 2)) AS p (readers, writers)
ORDER BY shape DESC, readers * writers DESC, writers, readers \gexec

\C 'Shared maps, in ns for each operation of all processes'
SELECT benchmark, label(r) AS structure, round_ns(r, 'read') AS "read ns", round_ns(r, 'write') AS "write ns",
	x_time(r, 'read') AS "x read", x_time(r, 'write') AS "x write"
FROM runs r WHERE section = 'concurrent' ORDER BY id;
