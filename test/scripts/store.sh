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
like "and are gone from the next run" "$(scripts/bench --psql 2>&1 <<<"SELECT max(store) || '.' FROM bench_stores()
	WHERE store IN ('none', 'numbers', 'second')")" ' none\.'

# The store has no fault until a connection chooses one.  Each is to get this message.
declare -A messages=(
	[low_byte]='TID \([0-9]+,(25[6-9]|2[6-9][0-9]|[0-9]{3,4})\)'
	[one_live]='TID \(777,7\) was found'
	[one_dead]='TID \(0,1\) was not found'
	[high_block_bit]='TID \(2147483648,'
	[last_block]='4294967294'
	[full_page]='TID \([0-9]+,2048\) was not found'
	[odd_batch]='TID .* was not found'
	[singly]='TID .* was not found'
	[second_pass]='iteration ended'
	[attached]='"faulty_shared" gave a wrong answer'
)
{
	for fault in "${!messages[@]}"; do
		echo "\\! PGOPTIONS='-c test.fault=$fault' psql -X -v ON_ERROR_STOP=1 -v stores=faulty \
			-f scripts/sql/check_store.sql 2>&1 | sed -n 's/.*ERROR:/$fault:/p'"
	done
	echo "SET test.fault = one_far; SET bench_radix_tree.max_lookups = 1;
		SELECT bench_vacuum('oltp_tenth', '{faulty}', blocks => 60000);"
	printf '\\c\n%s\n' "SET test.fault = error; SELECT bench_vacuum('uuid', '{faulty}', blocks => 100);"
	echo "SELECT note FROM bench_vacuum_parallel('uuid', 2, '{faulty_shared}', 100);"
	printf '\\c\n%s\n' "SET test.fault = crash_in_worker; SELECT bench_vacuum_parallel(workers => 1, blocks => 100);"
} >"$WORK/prompt"
output=$(TMPDIR=$WORK scripts/bench --store test/scripts/faulty_store.c --psql <"$WORK/prompt" 2>&1) || true
for fault in "${!messages[@]}"; do
	like "the check finds $fault" "$(grep "^$fault:" <<<"$output")" "${messages[$fault]}"
done
like "a workload finds a TID that its sample misses" "$output" '"faulty" gave a wrong answer: TID \(50001,7\)'
like "an error names its turn" "$output" 'my own.DETAIL: .* contender "faulty", phase "lookup"'
like "two workers give no store blocks out of order" "$output" 'takes blocks only in ascending order'
like "a crash in a worker" "$output" 'crashed in contender "faulty_shared", phase "load".*signal 6'
ok "and its log" grep 'terminated by signal 6' "$WORK"/bench_radix_tree.*.log

# with_edit SED_SCRIPT [CALL]: one small call of the example, so changed.
with_edit() {
	sed "$1" $example >"$WORK/store.c"
	TMPDIR=$WORK scripts/bench --store "$WORK/store.c" --psql \
		<<<$'\\set ON_ERROR_STOP on\n'"SELECT ${2:-bench_vacuum('uuid', blocks => 100)}"
}

# Any 16,000 probes in a row, of these 74,000, are more than a round has.
output=$(with_edit 's/^\treturn \*base == wanted/if (bench_progress) elog(INFO, "probe %u", ItemPointerGetBlockNumber(tid));\n&/
	s/^typedef/extern bool bench_progress;\n&/' "set_config('bench_radix_tree.progress', 'on', false),
	bench_vacuum('uuid', '{numbers}', blocks => 400, index_order => 'heap')" 2>&1)
is "in heap order, each round has probes from all over the table" "$(awk '
	$2 == "probe" { quarters[int(n / 16000), int($3 / 100)]++; n++ }
	END { for (i = 0; i < 4; i++) for (j = 0; j < 4; j++) seen += (i, j) in quarters; print seen }' <<<"$output")" 16

fails "one that does not compile" 1 'store.c:[0-9]+:.*store.c" does not compile' with_edit 's/uint64 count;//'
fails "a wrong one is refused before the prompt" 3 'your code.[^.]*wrong answer[^.]*..bench: "numbers" answers wrongly' \
	with_edit 's/base == wanted/base <= wanted/'
fails "a crash" 2 'crashed in contender "numbers", phase "lookup".*signal 11.*log is kept in' \
	with_edit 's/^\treturn \*base == wanted/raise(SIGSEGV);\n&/; s/^typedef/#include <signal.h>\n&/'
fails "an exit" 2 'crashed in contender "numbers", phase "lookup"' with_edit 's/^\treturn \*base == wanted/exit(1);\n&/'

# A job in the background inherits that it ignores SIGINT.
sed 's/^\treturn \*base == wanted/elog(LOG, "hanging"); for (volatile bool on = true; on;) {}\n&/' $example >"$WORK/hang.c"
env --default-signal=INT setsid scripts/bench --store "$WORK/hang.c" &>"$WORK/hang.out" &
until grep -qs hanging "$(sed -n 's/^The cluster is in \(.*\)[.]$/\1/p' "$WORK/hang.out")/log" || ! kill -0 $!; do sleep 0.1; done
kill -INT -- -$!
timeout 60 tail --pid=$! -f /dev/null || kill $!
like "Ctrl-C ends a hang" "$(<"$WORK/hang.out")" 'interrupted in contender "numbers", phase "lookup"'

fails "one that asks not to be checked" 1 'must not be unchecked' with_edit 's/^\t[.]iterate/.unchecked = true,\n&/'
fails "one that is not registered" 1 'has no REGISTER_STORE' with_edit 's/^static const Store/const Store/; /^REGISTER/d'
fails "a name that is taken" 1 'name "tidstore" is taken' with_edit 's/"numbers"/"tidstore"/'
fails "a name that SQL could not list" 1 'invalid name for a store: "a,b"' with_edit 's/"numbers"/"a,b"/'
fails "a missing callback" 1 'lacks a callback' with_edit 's/^static bool/bool numbers_contain(void *, ItemPointer);\nbool/; /[.]contains/d'
done_testing
