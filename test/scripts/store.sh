#!/usr/bin/env bash
# scripts/bench --store, with the example of the docs.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=test/tap.sh
. test/tap.sh

example=docs/example_store.c
make_work_dir
ok "the example is under 80 lines" test "$(wc -l <$example)" -lt 80

# A second store, with a header of its own, as Windows saves them.
mkdir "$WORK/my store's"
second="$WORK/my store's/array.c"
printf '#define NAME "second"\r\n' >"${second%c}h"
perl -pe 'print "\xef\xbb\xbf#include \"array.h\"\n" if $. == 1; s/"numbers"/NAME/; s/\n/\r\n/' $example >"$second"

output=$(
	scripts/bench --store $example --store "$second" --only table --stores tidstore --repeats 1 --psql 2>&1 <<'SQL'
\set ON_ERROR_STOP on
\pset format unaligned
CALL run_vacuum('more', 'named', 'uuid', '{intset}', blocks => 100);
CALL run_vacuum('more', 'default', 'uuid', NULL, blocks => 100);
CALL run_shape('more', 'shape', 'skewed', 1000);
SELECT benchmark, string_agg(contender, ' ' ORDER BY id) FROM runs WHERE bytes > 0 GROUP BY benchmark;
SQL
)
for benchmark in orders 'orders in 1MB' named default shape; do
	ok "both run in \"$benchmark\"" grep -E "^$benchmark\|.* numbers second$" <<<"$output"
done
is "and are gone from the next run" "$(scripts/bench --psql 2>&1 <<<'SELECT * FROM bench_stores()' | grep -c numbers)" 0

# with_edit SED_SCRIPT [CALL]: one small call of the example, so changed.
with_edit() {
	sed "$1" $example >"$WORK/store.c"
	scripts/bench --store "$WORK/store.c" --psql \
		<<<$'\\set ON_ERROR_STOP on\n'"SELECT ${2:-bench_vacuum('uuid', blocks => 100)}"
}

# Any 16,000 probes in a row, of these 74,000, are more than a round has.
output=$(with_edit 's/^\treturn \*base == wanted/elog(INFO, "probe %u", ItemPointerGetBlockNumber(tid));\n&/' \
	"bench_vacuum('uuid', '{numbers}', blocks => 400, index_order => 'heap')" 2>&1)
is "in heap order, each round has probes from all over the table" "$(awk '
	$2 == "probe" { quarters[int(n / 16000), int($3 / 100)]++; n++ }
	END { for (i = 0; i < 4; i++) for (j = 0; j < 4; j++) seen += (i, j) in quarters; print seen }' <<<"$output")" 16

fails "one that does not compile" 1 'store.c:[0-9]+:.*store.c" does not compile' with_edit 's/uint64 count;//'
fails "one that answers wrongly" 3 'store "numbers" gave a wrong answer' with_edit 's/base == wanted/base <= wanted/'
fails "one that is not registered" 1 'has no REGISTER_STORE' with_edit 's/^static const Store/const Store/; /^REGISTER/d'
fails "a name that is taken" 1 'name "tidstore" is taken' with_edit 's/"numbers"/"tidstore"/'
fails "a name that SQL could not list" 1 'invalid name for a store: "a,b"' with_edit 's/"numbers"/"a,b"/'
fails "a missing callback" 1 'lacks a callback' with_edit 's/^static bool/bool numbers_contain(void *, ItemPointer);\nbool/; /[.]contains/d'
done_testing
