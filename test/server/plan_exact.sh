#!/usr/bin/env bash
# Every exact row of bench_vacuum_plan has the dead items and the passes of real VACUUM.

# shellcheck source=test/server/lib/plan.sh
. test/server/lib/plan.sh

create_cluster
kb=$(if ((version >= 17)); then echo 192; else echo 1024; fi)
figures='status, dead_items, index_passes'

# judge_tree NAME ROOT CONDITION RELATIONS: plans the purge, does it, and vacuums each heap.
# Children come first, as from 18 on the VACUUM of a parent takes them too.
judge_tree() {
	local plan relation truth=
	plan=$(sql "SELECT relation, $figures FROM bench_vacuum_plan('$2', '$kb', delete_where => \$\$$3\$\$)
		WHERE run = 'manual' ORDER BY relation DESC")
	is "$1: each relation has a row" "$(grep -c ' exact [1-9]' <<<"$plan")" "$4"
	setup "DELETE FROM $2 WHERE $3"
	while read -r relation _; do
		truth+="$relation exact $(items_and_passes "$relation" "$kb")"$'\n'
	done <<<"$plan"
	is "$1: VACUUM agrees" "$plan"$'\n' "$truth"
}

create_table t 1000000
setup 'DELETE FROM t WHERE id % 2 = 0'
plan=$(planned "$figures" t "'$kb'")
like 'now' "$plan" '^exact 500000 ([2-9]|[1-9][0-9])$'
is 'a sample that covers the table is exact' "$(planned "$figures" t "'$kb', sample_pages => 5000")" "$plan"
is 'one_pass_kb is that of the advice' "$(planned one_pass_kb t)" \
	"$(sql "SELECT one_pass_kb FROM bench_vacuum_advice('t') WHERE is_current")"
is 'bench_vacuum_tids takes the dead TIDs' \
	"$(sql "SELECT dead_tids, matches FROM bench_vacuum_tids(ARRAY(SELECT bench_dead_tids('t')), stores => '{tidstore}')")" \
	'500000 500000'
is 'now: VACUUM agrees' "$plan" "exact $(items_and_passes t "$kb")"

# Held rows, of which those that HOT updates left will never be items.
hold 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
setup 'DELETE FROM t WHERE id % 4 = 1' 'UPDATE t SET id = id WHERE id % 400 = 3'
like 'held rows' "$(planned "$figures, held_items, note" t "'$kb'")" '^exact 0 0 250000 an old transaction'
is 'bench_dead_tids leaves them out' "$(sql "SELECT count(*) FROM bench_dead_tids('t')")" 0
is 'their table ranks first' "$(sql 'SELECT relation FROM bench_vacuum_plan() LIMIT 1')" t
plan=$(planned "$figures, held_items" t "'$kb', 'released'")
release
is 'released: VACUUM agrees' "$plan" "exact $(items_and_passes t "$kb") 0"

setup 'UPDATE t SET id = id WHERE id % 40 = 3' 'DELETE FROM t WHERE id % 100 = 7'
judge_tree 'a purge, beside dead rows and HOT chains' t 't.id > 200000' 1

# The partitions' columns are in different places, and each has values in TOAST.
value="(SELECT string_agg(md5((id + n)::text), '') FROM generate_series(1, 100 + id % 200) n)"
setup 'CREATE TABLE p (id int, gone int, a text, b text) PARTITION BY LIST ((id % 2))' 'ALTER TABLE p DROP gone' \
	'CREATE TABLE p0 PARTITION OF p FOR VALUES IN (0)' 'CREATE TABLE p1 (b text, a text, id int)' \
	'ALTER TABLE p ATTACH PARTITION p1 FOR VALUES IN (1)' 'CREATE INDEX ON p (id)' \
	"INSERT INTO p SELECT id, $value, CASE WHEN id % 5 = 0 THEN $value END FROM generate_series(1, 1000) id" \
	'UPDATE p SET id = id + 2000 WHERE id % 7 = 0' 'UPDATE p SET a = a || a WHERE id % 11 = 0'
judge_tree 'partitions and their TOAST' p 'p.id % 3 = 0 OR b IS NOT NULL' 4

setup 'CREATE TABLE parent (id int PRIMARY KEY)' 'CREATE TABLE child (extra text, PRIMARY KEY (id)) INHERITS (parent)' \
	'INSERT INTO parent SELECT generate_series(1, 5000)' "INSERT INTO child SELECT id, $value FROM generate_series(1, 500) id" \
	'VACUUM parent, child'
fails "a child's own column is not the parent's" 1 'column "extra" does not exist' \
	planned status parent "delete_where => 'extra IS NULL'"
judge_tree 'inheritance children' parent 'id IN (SELECT id FROM parent WHERE id % 4 = 0)' 3

# Below 256 kB, a parallel VACUUM makes a pass for every page.
kb=$((kb > 256 ? kb : 256))
setup 'DROP TABLE t'
create_table t 1000000
setup 'CREATE INDEX ON t (id)' 'DELETE FROM t WHERE id % 5 = 0'
is 'only a manual VACUUM is parallel' \
	"$(sql "SELECT run, shared_memory_bytes > 0 FROM bench_vacuum_plan('t')" | xargs)" 'autovacuum f manual t'
judge_tree 'in parallel' t 'id % 5 = 1' 1
judge_tree 'nothing more to delete' t 'false' 0

done_testing
