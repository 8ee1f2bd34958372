-- What the advice leaves out, it says.  What row security hides, it refuses.

-- A pass reads nothing of a BRIN index.
CREATE TEMP TABLE summarized AS SELECT generate_series(1, 400000) AS id;
CREATE INDEX ON summarized USING brin (id) WITH (pages_per_range = 1);
DELETE FROM summarized;
SELECT index_passes, index_bytes FROM bench_vacuum_advice('summarized', '1MB') WHERE store = 'array_minmax';
CREATE INDEX summarized_id ON summarized (id);
SELECT index_bytes = pg_relation_size('summarized_id') AS only_the_btree FROM bench_vacuum_ranking('summarized');

-- Inheritance.
CREATE TEMP TABLE readings (at int);
CREATE TEMP TABLE readings_old () INHERITS (readings);
INSERT INTO readings_old VALUES (1);
SELECT relation, note FROM bench_vacuum_ranking('readings');
SELECT note FROM bench_vacuum_advice('readings', extra_dead => array(SELECT ctid FROM readings)) WHERE is_current;
SELECT relation, note FROM bench_vacuum_ranking() WHERE relation::text LIKE 'readings%' ORDER BY 1;
DROP TABLE readings_old;
SELECT relation, note FROM bench_vacuum_ranking('readings');
DROP TABLE summarized, readings;

BEGIN;
CREATE ROLE regress_reader;
GRANT EXECUTE ON FUNCTION bench_vacuum_advice, bench_vacuum_ranking, bench_vacuum_table,
	bench_btree_search, bench_btree_layout TO regress_reader;

-- Another access method.  A TOAST relation counts with its table.
CREATE ACCESS METHOD regress_other TYPE TABLE HANDLER heap_tableam_handler;
CREATE TABLE mixed (id int, body text) PARTITION BY LIST (id);
CREATE TABLE mixed_1 PARTITION OF mixed FOR VALUES IN (1) USING regress_other;
CREATE TABLE mixed_2 PARTITION OF mixed FOR VALUES IN (2);
SELECT count(*) FROM bench_vacuum_ranking('mixed');
CREATE TABLE "Alien" (id int) USING regress_other;
SELECT count(*) > 0 AS any FROM bench_vacuum_advice();
DROP TABLE mixed, "Alien";

-- Rights.
GRANT SELECT ON ALL TABLES IN SCHEMA pg_catalog, information_schema, public TO regress_reader;
CREATE TABLE closed_1 (body text);
CREATE MATERIALIZED VIEW closed_2 AS SELECT;
SET ROLE regress_reader;
SELECT count(*) > 0 AS any FROM bench_vacuum_ranking();
RESET ROLE;

-- Row security.
CREATE TABLE hidden AS SELECT generate_series(1, 137) AS id, '' AS body;
CREATE INDEX ON hidden (id);
ALTER TABLE hidden ENABLE ROW LEVEL SECURITY;
GRANT SELECT ON hidden TO regress_reader;
SELECT reltoastrelid AS toast, indexrelid AS toast_index
FROM pg_class JOIN pg_index ON indrelid = reltoastrelid WHERE oid = 'hidden'::regclass \gset
SELECT dead_items FROM bench_vacuum_ranking('hidden', '{"(0,1)"}') WHERE relation = 'hidden'::regclass;

\set ON_ERROR_ROLLBACK on
SET ROLE regress_reader;
SELECT FROM bench_vacuum_advice('hidden', extra_dead => '{"(0,1)"}');
\set VERBOSITY sqlstate
SELECT FROM bench_vacuum_ranking('hidden', array(SELECT ctid FROM hidden));
SELECT FROM bench_vacuum_ranking(:toast, '{"(0,1)"}');
SELECT FROM bench_btree_search(:toast_index);
SELECT FROM bench_btree_layout(:toast_index);
SET row_security = off;
SELECT FROM bench_vacuum_ranking('hidden', '{"(0,1)"}');

-- Counts for the whole table are no secret.
SELECT sum(dead_items) FROM bench_vacuum_ranking('hidden');
SELECT dead_tids FROM bench_vacuum_table('hidden', '{tidstore}');

-- Nor does it apply to the owner, unless it is forced.
RESET ROLE;
ALTER TABLE hidden OWNER TO regress_reader;
SET ROLE regress_reader;
SELECT sum(dead_items) FROM bench_vacuum_ranking('hidden', '{"(0,1)"}');
ALTER TABLE hidden FORCE ROW LEVEL SECURITY;
SELECT FROM bench_vacuum_ranking('hidden', '{"(0,1)"}');
ROLLBACK;
