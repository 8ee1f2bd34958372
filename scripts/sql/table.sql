-- A real table with two B-tree indexes, from which one row in ten is deleted.

SELECT CASE WHEN :'full' THEN 10000000 ELSE 2000000 END AS rows \gset
\warn 'INFO:  creating a table of' :rows 'rows'
CREATE UNLOGGED TABLE orders WITH (autovacuum_enabled = off) AS
	SELECT id, md5(id::text)::uuid AS reference FROM generate_series(1, :rows) id;
SET maintenance_work_mem = '512MB';
CREATE INDEX ON orders (id);
CREATE INDEX ON orders (reference);
DELETE FROM orders WHERE hashint4(id) % 10 = 0;

CALL run_stores('table', 'orders', blocks_of('orders'), $$bench_vacuum_table('orders', with_user_stores(NULL))$$);
CALL run_stores('table', 'orders in 1MB', blocks_of('orders'), $$bench_vacuum_table('orders', with_user_stores(NULL), '1MB')$$);

\C 'A real table, with unlimited memory and with 1MB'
SELECT * FROM show_stores('table');
