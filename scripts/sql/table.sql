-- A real table with two B-tree indexes, from which one row in ten is deleted.

SELECT CASE WHEN :'full' THEN 10000000 ELSE 2000000 END AS rows \gset
\warn 'INFO:  creating a table of' :rows 'rows'
CREATE UNLOGGED TABLE orders WITH (autovacuum_enabled = off) AS
	SELECT id, md5(id::text)::uuid AS reference FROM generate_series(1, :rows) id;
SET maintenance_work_mem = '512MB';
CREATE INDEX ON orders (id);
CREATE INDEX ON orders (reference);
DELETE FROM orders WHERE hashint4(id) % 10 = 0;

CREATE PROCEDURE run_table(benchmark text, stores text[], work_mem text)
BEGIN ATOMIC
	SELECT progress(benchmark);
	INSERT INTO vacuum_runs
	SELECT 'table', benchmark, pg_relation_size('orders') / current_setting('block_size')::int, NULL, v.*
	FROM bench_vacuum_table('orders', with_user_stores(stores), work_mem) v;
	SELECT keep_rounds('table', benchmark);
END;

CALL run_table('orders', nullif(:'stores', '')::text[], NULL);
CALL run_table('orders in 1MB', nullif(:'stores', '')::text[], '1MB');

\C 'A real table, with no limit on memory and with one (x: as a multiple of tidstore)'
SELECT * FROM show_vacuum('table');
