#!/usr/bin/env bash
# docs/fixed_tree.c: a tree in shared memory of a fixed size, set up at the server's start.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/server/lib/module.sh
. test/server/lib/module.sh

build_source docs/fixed_tree.c PG_CPPFLAGS="-I$(pg_config --includedir-server)/extension/bench_radix_tree"
create_cluster "shared_preload_libraries = '$work/fixed_tree'"
setup "CREATE FUNCTION fixed_write(uuid, int8) RETURNS bool STRICT LANGUAGE C AS '$work/fixed_tree'" \
	"CREATE FUNCTION fixed_read(uuid) RETURNS int8 STRICT LANGUAGE C AS '$work/fixed_tree'" \
	"CREATE FUNCTION fixed_erase(uuid) RETURNS bool STRICT LANGUAGE C AS '$work/fixed_tree'" \
	"CREATE FUNCTION sparse(i int) RETURNS uuid RETURN md5(i::text)::uuid" \
	"CREATE FUNCTION dense(i int) RETURNS uuid RETURN lpad(to_hex(i), 32, '0')::uuid" \
	"CREATE FUNCTION fill(is_dense bool) RETURNS int LANGUAGE plpgsql AS \$\$ BEGIN
		FOR i IN 1..2000000 LOOP
			IF NOT fixed_write(CASE WHEN is_dense THEN dense(i) ELSE sparse(i) END, i) THEN RETURN i - 1; END IF;
		END LOOP;
	END \$\$"

# count CONDITION LAST: of the numbers i from 1 to LAST.
count() { sql "SELECT count(*) FROM generate_series(1, $2) i WHERE $1"; }

at_first=$(sql 'SELECT fill(true)')
ok 'a dense key takes under 10 bytes of the area' test "$at_first" -gt $((8 * 1024 * 1024 / 10))
is 'another session erases them all' "$(count 'fixed_erase(dense(i))' "$at_first")" "$at_first"

is 'the promised number of uuids can come and go' \
	"$(count 'NOT fixed_write(sparse(i), i) OR (i > 200000 AND NOT fixed_erase(sparse(i - 200000)))' 700000)" 0
is 'and are left at the end' "$(count 'fixed_erase(sparse(i + 500000))' 200000)" 200000

sparse=$(sql 'SELECT fill(false)')
ok 'a random uuid then takes under 32' test "$sparse" -gt $((8 * 1024 * 1024 / 32))
is 'the write that found no room has changed nothing' "$(count 'fixed_read(sparse(i)) = i' $((sparse + 1)))" "$sparse"
is 'a full tree takes new values for its keys' "$(count 'fixed_write(sparse(i), -i)' "$sparse")" "$sparse"
is 'and has them' "$(count 'fixed_read(sparse(i)) = -i' "$sparse")" "$sparse"
is 'they are erased' "$(count 'fixed_erase(sparse(i))' "$sparse")" "$sparse"
ok 'and their memory serves nearly as many dense keys as at first' \
	test "$(sql 'SELECT fill(true)')" -gt $((at_first * 95 / 100))

done_testing
