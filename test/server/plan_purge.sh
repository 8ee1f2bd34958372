#!/usr/bin/env bash
# delete_where follows foreign keys, and works on a sample.  The real DELETE and VACUUM are
# the judges.
# shellcheck disable=SC2016

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster 'work_mem = 64kB'

# purge ROOT CONDITION COLUMNS [MORE ARGUMENTS]: of each heap that has dead items, or may have.
purge() {
	sql "SELECT $3 FROM bench_vacuum_plan('$1', delete_where => \$\$$2\$\$ ${4:+, $4})
		WHERE run = 'manual' AND dead_items IS DISTINCT FROM 0 ORDER BY relation"
}

# really ROOT CONDITION: does it, and prints the dead items of each heap in the schema public.
really() {
	setup "DELETE FROM $1 WHERE $2"
	sql 'VACUUM (VERBOSE, INDEX_CLEANUP on)' 2>&1 | perl -ne '
		if (my ($schema, $table) = /vacuuming "(?:postgres\.)?(\w+)\.(.*)"/) {
			$name = $schema eq "public" ? $table : $table =~ /^pg_toast_\d{5}$/ ? "$schema.$table" : "";
		}
		print "$name $1\n" if $name && /(?:had|removed) ([1-9]\d*) dead item/' | sort
}

# judge NAME ROOT CONDITION HEAPS [STATUS]
judge() {
	local plan
	plan=$(purge "$2" "$3" "replace(relation::text, '\"', ''), dead_items, status" | sort)
	is "$1: the heaps that it reaches" "$(grep -c " ${5:-exact}$" <<<"$plan")" "$4"
	is "$1: VACUUM agrees" "$(sed -E 's/ [a-z]+$//' <<<"$plan")" "$(really "$2" "$3")"
}

afresh() { setup 'DROP SCHEMA public CASCADE' 'CREATE SCHEMA public' 'GRANT USAGE ON SCHEMA public TO PUBLIC' "$@"; }
setup 'CREATE SCHEMA advice' 'DROP EXTENSION bench_radix_tree' 'CREATE EXTENSION bench_radix_tree SCHEMA advice' \
	'ALTER DATABASE postgres SET search_path = public, advice' 'CREATE ROLE reader LOGIN' \
	'GRANT USAGE ON SCHEMA advice TO reader' 'GRANT EXECUTE ON FUNCTION advice.bench_vacuum_plan TO reader'

afresh 'CREATE TABLE t AS SELECT generate_series(1, 1000) id' 'CREATE INDEX ON t (id)'
is 'with no old snapshot, nothing holds a purge' "$(purge t 'id < 100' "dead_items, concat(note) ~ 'hold'")" '99 f'
hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
like 'with one, it says so' "$(purge t 'id < 100' 'dead_items, note')" '^99 .*would hold the purged rows back'
release

# Three levels, two ways to the last, keys of other types and of two columns, and TOAST.
shop() {
	afresh 'CREATE TABLE orders (id int PRIMARY KEY)' \
		'CREATE TABLE "order lines" ("the order" int8 REFERENCES orders ON DELETE CASCADE, line varchar COLLATE "C",
			PRIMARY KEY ("the order", line))' \
		'CREATE TABLE notes (line text, body text, ord int, also int REFERENCES orders ON DELETE CASCADE,
			FOREIGN KEY (line, ord) REFERENCES "order lines" (line, "the order") ON DELETE CASCADE)' \
		'ALTER TABLE notes ALTER body SET STORAGE EXTERNAL' 'CREATE INDEX ON notes (ord)' 'CREATE INDEX ON notes (also)' \
		'CREATE TABLE heir (PRIMARY KEY (ord)) INHERITS (notes)' 'INSERT INTO heir (ord, also) VALUES (1, 1)' \
		'INSERT INTO orders SELECT generate_series(1, 5000)' \
		'INSERT INTO "order lines" SELECT id, n FROM orders, generate_series(1, 4) n' \
		"INSERT INTO notes SELECT nullif(id % 5, 0), repeat('x', 5000), id, 5001 - id FROM orders WHERE id % 7 = 0"
}

shop
is 'no row, no cascade' "$(sql "SELECT DISTINCT relation FROM bench_vacuum_plan('orders', delete_where => 'id < 0')")" orders
like 'with a sample, the purged rows are still counted' "$(purge orders 'id <= 3000' 'relation, status, dead_items' 'sample_pages => 10')" \
	$'^orders estimated 3000\n"order lines" estimated 12000\nnotes [a-z]+ 657\npg_toast[^ ]* estimated 1971$'
like 'with no page, the others are unknown' "$(purge orders 'id <= 3000' 'relation, status, note' 'sample_pages => 0')" \
	'"order lines" skipped .*with sample_pages 0'

setup 'GRANT SELECT ON orders, notes TO reader'
as_reader() { PGUSER=reader purge orders 'id <= 100' 'relation, status, dead_items, note'; }
rows=$(as_reader)
like 'a table that the user may not read has no figure' "$rows" '"order lines" skipped  .*permission denied'
like 'the others say what they may lack' "$rows" 'notes estimated 14 .*not followed: a foreign key of "order lines" \(permission denied'
setup 'GRANT pg_monitor TO reader'
is 'pg_monitor changes nothing' "$(as_reader)" "$rows"
setup 'GRANT SELECT ON "order lines" TO reader' 'ALTER TABLE "order lines" ENABLE ROW LEVEL SECURITY'
like 'nor has one with row security' "$(as_reader)" '"order lines" skipped  .*permission denied for the TIDs'
setup 'ALTER TABLE "order lines" DISABLE ROW LEVEL SECURITY'
like 'with the right it has' "$(as_reader)" '"order lines" exact 400 '
hold 'BEGIN; LOCK notes'
like 'a locked table spoils no other' "$(as_reader)" $'"order lines" estimated 400 .*\nnotes skipped  .*holds a lock'
release
is 'a replica session has no foreign keys' "$(PGOPTIONS='-c session_replication_role=replica' purge orders 'id <= 100' relation)" orders
judge 'three levels' orders 'id <= 3000' 4

setup 'CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RETURN OLD; END$$' \
	'CREATE TRIGGER "Audit" AFTER DELETE ON notes FOR EACH ROW EXECUTE FUNCTION nothing()' \
	'CREATE TRIGGER once BEFORE DELETE ON orders EXECUTE FUNCTION nothing()' \
	'CREATE TRIGGER other AFTER INSERT OR UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION nothing()' \
	'CREATE TRIGGER unused AFTER DELETE ON orders FOR EACH ROW EXECUTE FUNCTION nothing()' 'ALTER TABLE orders DISABLE TRIGGER unused' \
	'CREATE RULE tell AS ON DELETE TO "order lines" DO ALSO NOTIFY lines'
like 'triggers and rules are named' "$(planned 'status, note' orders "delete_where => 'true'")" \
	'^estimated not followed: trigger once on orders; not followed: a rule on "order lines"; not followed: trigger "Audit" on notes(;|$)'

# A key that the right on a parent does not cover.
afresh 'CREATE TABLE parent (id int)' 'CREATE TABLE child (secret int PRIMARY KEY) INHERITS (parent)' \
	'CREATE TABLE guess (n int PRIMARY KEY REFERENCES child ON DELETE CASCADE)' 'INSERT INTO child VALUES (1, 42)' \
	'INSERT INTO guess VALUES (42)' 'GRANT SELECT ON parent, guess TO reader'
like "a child's own column stays secret" "$(PGUSER=reader purge parent 'id = 1' 'relation, status, note')" \
	'guess skipped .*a column that you may not read'
judge 'but not from its owner' parent 'id = 1' 2

afresh 'CREATE TABLE a (id int PRIMARY KEY, b int)' 'CREATE TABLE b (id int PRIMARY KEY, a int REFERENCES a ON DELETE CASCADE)' \
	'INSERT INTO a SELECT id, id FROM generate_series(0, 999) id' \
	'INSERT INTO b SELECT id, (id + 2) % 1000 FROM a' 'ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b ON DELETE CASCADE'
judge 'a cycle of a thousand rows' a 'id = 0' 2

# Both sides have partitions, with their columns in other places, and one refers to itself.
afresh 'CREATE TABLE p (id int PRIMARY KEY, boss int) PARTITION BY LIST ((id))' 'CREATE TABLE p1 PARTITION OF p DEFAULT' \
	'CREATE TABLE p2 (boss int, id int NOT NULL)' 'ALTER TABLE p ATTACH PARTITION p2 FOR VALUES IN (2, 3, 4, 5, 50, 51)' \
	'CREATE TABLE c (n int, p int REFERENCES p ON DELETE CASCADE) PARTITION BY HASH (n)' 'CREATE INDEX ON c (p)' \
	'CREATE TABLE c0 PARTITION OF c FOR VALUES WITH (MODULUS 2, REMAINDER 0)' 'CREATE TABLE c1 (p int, n int)' \
	'ALTER TABLE c ATTACH PARTITION c1 FOR VALUES WITH (MODULUS 2, REMAINDER 1)' \
	'INSERT INTO p SELECT id, nullif(id / 2, 0) FROM generate_series(1, 1000) id' \
	'INSERT INTO c SELECT n, 1 + n % 1000 FROM generate_series(1, 5000) n' \
	'ALTER TABLE p ADD FOREIGN KEY (boss) REFERENCES p ON DELETE CASCADE' 'GRANT SELECT ON p, c TO reader'
is 'the right on their parents is enough' "$(PGUSER=reader purge p 'id = 2' 'relation, dead_items')" "$(purge p 'id = 2' 'relation, dead_items')"
judge 'from one partition' p2 'id = 2' 4
judge 'from all' p 'id IN (6, 7)' 4

afresh 'CREATE TABLE users (id int PRIMARY KEY)' 'INSERT INTO users SELECT generate_series(0, 99)' \
	'CREATE TABLE twice (made int REFERENCES users ON DELETE SET NULL, changed int DEFAULT 0 REFERENCES users ON DELETE SET DEFAULT)' \
	'CREATE INDEX ON twice (made)' 'CREATE INDEX ON twice (changed)' \
	'INSERT INTO twice SELECT n % 100, n / 100 FROM generate_series(0, 9999) n' \
	'CREATE TABLE roomy (id int PRIMARY KEY, u int REFERENCES users ON DELETE SET NULL) WITH (fillfactor = 40)' \
	'CREATE TABLE packed (id int PRIMARY KEY, u int REFERENCES users ON DELETE SET NULL)' \
	'INSERT INTO roomy SELECT n, n % 100 FROM generate_series(1, 2260) n' 'INSERT INTO packed TABLE roomy'
judge 'SET NULL and SET DEFAULT, but no HOT update' users 'id BETWEEN 1 AND 20' 2 estimated
setup 'CREATE TABLE profile (u int UNIQUE REFERENCES users ON DELETE SET NULL)' 'INSERT INTO profile VALUES (50)' \
	'CREATE TABLE photo (u int REFERENCES profile (u) ON UPDATE CASCADE)'
like 'an update that cascades is named' "$(planned note users "delete_where => 'id = 50'")" '^not followed: the ON UPDATE action .* of photo(;|$)'

# Keys that are no plain numbers, and more of them than work_mem holds.
afresh 'CREATE DOMAIN code AS text' 'CREATE TABLE k (tags int[], name code, PRIMARY KEY (tags, name))' \
	'CREATE TABLE r (tags int[], name varchar COLLATE "POSIX", FOREIGN KEY (tags, name) REFERENCES k ON DELETE CASCADE)' \
	'INSERT INTO k SELECT ARRAY[n, 1], md5(n::text) FROM generate_series(1, 6000) n' 'INSERT INTO r TABLE k' 'CREATE INDEX ON r (tags)'
is 'the costs have the same tables' \
	"$(sql "SELECT DISTINCT relation FROM bench_vacuum_costs('k', delete_where => 'true') WHERE relation::text NOT LIKE 'pg_toast%' ORDER BY 1" | xargs)" 'k r'
is 'every moment, scale and sample goes with a purge' "$(sql "SELECT count(*), count(*) FILTER (WHERE dead_items > 0)
	FROM unnest('{now,threshold}'::text[]) moment, unnest('{0.5,1,1000}'::float8[]) scale, unnest('{1,3,NULL}'::int8[]) pages,
		bench_vacuum_plan('k', NULL, moment, 'tags[1] > 99', NULL, scale, pages) WHERE relation = 'r'::regclass AND run = 'manual'")" '18 18'
judge 'arrays, domains and collations' k 'tags[1] > 99' 2

# A sample, where no foreign key cascades.
afresh 'CREATE TABLE big (id int, body text) PARTITION BY RANGE (id)' 'ALTER TABLE big ALTER body SET STORAGE EXTERNAL' \
	'CREATE UNLOGGED TABLE large PARTITION OF big DEFAULT' 'CREATE TABLE small PARTITION OF big FOR VALUES FROM (1) TO (1000)' \
	"INSERT INTO big SELECT id, CASE WHEN id % 100 = 0 THEN repeat('x', 3000) END FROM generate_series(1, 200000) id" \
	'CREATE INDEX ON big (id)'
wait_for_statistic large 'n_tup_ins > 0'
setup 'VACUUM ANALYZE'
condition='id BETWEEN 500 AND 60000 OR hashint4(id) % 10 = 0'
fetched=$(sql BEGIN "SELECT FROM bench_vacuum_plan('large', delete_where => 'hashint4(id) = 0', sample_pages => 40)" \
	"SELECT pg_stat_get_xact_blocks_fetched('large'::regclass)" | xargs)
ok "the condition and the scan read 40 of 890 pages each, beside the map: $fetched" test "$fetched" -ge 80 -a "$fetched" -lt 120
like "a subquery's own sample is left alone" "$(purge big 'id <= 10 AND (SELECT count(*) FROM large TABLESAMPLE system (100)) = 199001' \
	'relation, dead_items' 'sample_pages => 10')" 'small 10$'
like 'a scan that is run again and again' "$(PGOPTIONS='-c enable_hashjoin=off -c enable_mergejoin=off -c enable_material=off' \
	purge small 'id IN (SELECT * FROM generate_series(1, 999))' 'status, dead_items' 'sample_pages => 4' | head -1)" '^estimated [1-9][0-9]{2,3}$'
mapfile -t sampled < <(purge big "$condition" 'status, dead_items' 'sample_pages => 200')
guessed=$(purge large 'id <= 60000' dead_items 'sample_pages => 0' | head -1)
within "with no page, the planner's estimate" 10 "$guessed" 59001
mapfile -t truth < <(really big "$condition" | cut -d' ' -f2)
within 'a sample of a large partition' 10 "${sampled[0]#estimated }" "${truth[0]}"
within 'of its TOAST relation' 20 "${sampled[1]#estimated }" "${truth[1]}"
is 'a small one is read whole' "${sampled[2]} ${sampled[3]}" "exact ${truth[3]} exact ${truth[2]}"

done_testing
