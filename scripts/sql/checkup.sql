-- The CPU time of bench_vacuum_checkup on 10,000 partitions, each with an index, a TOAST
-- relation and dead rows.  Run it with \i at the prompt of scripts/bench --psql.

CREATE TABLE checked (id int, body text) PARTITION BY RANGE (id);
CREATE INDEX ON checked (id);
SET synchronous_commit = off;

-- Two levels, since adding a partition takes longer the more siblings it has.
SELECT format('CREATE TABLE hundred_%s PARTITION OF checked FOR VALUES FROM (%s) TO (%s) PARTITION BY RANGE (id)',
	i, i * 100, i * 100 + 100)
FROM generate_series(0, 99) i \gexec
SELECT format('CREATE TABLE checked_%s PARTITION OF hundred_%s FOR VALUES FROM (%1$s) TO (%3$s)', i, i / 100, i + 1),
	format('INSERT INTO checked_%s SELECT %1$s FROM generate_series(1, 10)', i), format('DELETE FROM checked_%s', i)
FROM generate_series(0, 9999) i \gexec

-- A new session has nothing in its caches.  The server logs the time of each statement.
\connect
SET client_min_messages = log;
SET log_statement_stats = on;
SELECT count(*) FROM bench_vacuum_checkup();
SELECT count(*) FROM bench_vacuum_checkup();
RESET ALL;

SELECT format('DROP TABLE hundred_%s', i) FROM generate_series(0, 99) i \gexec
DROP TABLE checked;
