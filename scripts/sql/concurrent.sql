-- Readers that take no lock, against locked trees and dshash, on a million keys.

SELECT format('CALL run_maps(%L, %L, %L)', 'concurrent', format('%s: %s read, %s write', shape, readers, writers),
	format('(SELECT structure, 1000000 AS size, NULL::int8 AS bytes FROM bench_concurrent(%s, %s, 1000000, %L))',
		readers, writers, shape))
FROM unnest('{random,dense}'::text[]) shape, (VALUES (1, 1), (1, 0), (2, 0), (0, 1)) AS p (readers, writers)
ORDER BY shape DESC, readers * writers DESC, writers, readers \gexec

\C 'Shared maps, in ns for each operation of all processes (x: as a multiple of radix_tree_concurrent)'
SELECT benchmark, structure, map_ns(m, 'read') AS "read ns", map_ns(m, 'write') AS "write ns",
	map_times(m, 'read') AS "x read", map_times(m, 'write') AS "x write"
FROM map_runs m WHERE section = 'concurrent' ORDER BY id;
