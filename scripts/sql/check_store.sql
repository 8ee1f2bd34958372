-- scripts/bench --store: small inputs for each of the user's stores, before anything is timed.
-- Such a store is asked for every TID of a table, and its first wrong answer is an error.

SET bench_radix_tree.repeats = 1;
SET bench_radix_tree.max_lookups = 10000;
SET bench_radix_tree.memory_limit = '256MB';

CREATE TEMP TABLE calls (call text);

-- Rows up to, at and beyond the end of a word, a byte and a page; from hardly any dead to all.
INSERT INTO calls
SELECT format($$bench_vacuum('uuid', $1, NULL, %s, %s, %s)$$, 30000 / rows, rows, fraction)
FROM unnest('{1, 2, 63, 64, 65, 255, 256, 257, 291, 511, 512, 513, 2047, 2048}'::int[]) rows,
	unnest('{0.002, 0.05, 0.5, 0.98, 1}'::float8[]) fraction;

-- Runs and gaps, the last blocks, blocks in random order, and several passes.
INSERT INTO calls
SELECT format('bench_vacuum(%L, $1, NULL, 1200)', workload) FROM bench_workloads() UNION ALL
SELECT format('bench_vacuum_shape(%L, $1, NULL, 300)', workload) FROM bench_vacuum_shapes() UNION ALL
VALUES ($$bench_vacuum('uuid', $1, '64kB', 6000)$$);

-- The TIDs around each power of two, which a store that drops a bit takes for one another.
CREATE TEMP TABLE edges AS
WITH numbers AS (SELECT DISTINCT (1::int8 << bits) + step AS n FROM generate_series(0, 32) bits, generate_series(-2, 1) step)
SELECT format('(%s,%s)', b.n, o.n)::tid AS tid, b.n AS block, o.n AS off
FROM numbers b, numbers o WHERE b.n BETWEEN 0 AND 4294967294 AND o.n BETWEEN 1 AND 2048;

-- Each is once dead and once live, and each corner is once the only TID.
INSERT INTO calls
SELECT format('bench_vacuum_tids(ARRAY(SELECT tid FROM edges WHERE %1$s AND (hashtid(tid) > 0) = %2$L),
	ARRAY(SELECT tid FROM edges WHERE %1$s), $1)', part, side)
FROM unnest('{block < 300, block < 20000000, true}'::text[]) part, unnest('{t, f}'::bool[]) side
UNION ALL
SELECT format('bench_vacuum_tids(%L, NULL, $1)', ARRAY[tid])
FROM edges WHERE block IN (0, 4294967294) AND off IN (1, 2048);

CREATE PROCEDURE pg_temp.check_store(store text) LANGUAGE plpgsql AS $$
DECLARE
	query text;
BEGIN
	FOR query IN SELECT 'SELECT FROM ' || call FROM calls LOOP
		BEGIN
			EXECUTE query USING ARRAY[store];
		EXCEPTION WHEN program_limit_exceeded THEN
			-- A store may say that an input is too large for it.
		END;
	END LOOP;
END $$;

SELECT format('CALL pg_temp.check_store(%L)', store) FROM unnest(string_to_array(:'stores', E'\n')) store \gexec

-- Workers attach to each shared store, load it, and look up every row.
SET bench_radix_tree.max_lookups = 0;
SELECT FROM generate_series(1, 2) workers, bench_vacuum_parallel('uuid', workers, NULL, 2500);
