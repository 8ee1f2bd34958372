#!/usr/bin/env bash
# scripts/vacuum, on very small tables.

# shellcheck source=test/tap.sh
. test/tap.sh

report=$(mktemp -d)
trap 'rm -r "$report"' EXIT

output=$(scripts/vacuum --cassert --source "$STOCK_SOURCE" --only small_integers,parallel --scale 0.002 --rounds 6 \
	--report "$report" 2>&1)
is 'it runs' "$?" 0
like 'with progress' "$output" 'parallel, round 6 of 6: '
for contender in art control core_unsorted unpatched; do
	like "$contender has a ratio" "$output" "  $contender +[0-9.]+ \[[0-9.]+, [0-9.]+\]"
done
like 'and says what was removed' "$output" 'All left the same entries: [0-9]+ rows and 5000 dead items removed'
is 'the CSV has every turn' "$(grep -c ',1,[0-9]*.$' "$report/vacuum.csv")" $(((5 + 3) * 6))
ok 'the chart has the cases' grep -q '>small_integers<' "$report/vacuum.svg"

python() {
	PYTHONPATH=scripts/race:scripts/lib python3 -B -c "import race, summary, turn; $1" 2>&1
}

# The sign test's tables give the 1st of 6, the 2nd of 9 and the 6th of 20.
is 'the intervals' "$(python 'print(*(summary.median_of(list(range(n, 0, -1))) for n in (6, 9, 20)))')" \
	'3.50 [1.00, 6.00] 5.00 [2.00, 8.00] 10.50 [6.00, 15.00]'
for field in counts digests; do
	like "a turn with other $field stops the race" "$(python "first = turn.Turn({}, 1, 0, ('1',), ('1',))
race.check_agreement(race.CASES[0], 'art', first._replace($field=('2',)), first)")" '"art" did not remove what'
done
refused=
for passes in 1 2; do
	for digest in 't|1|2' 't|2|1'; do
		verdict=$(python "first = turn.Turn({}, 1, 0, (), ('t|1|1',))
race.check_agreement(race.CASES[0], 'art', first._replace(passes=$passes, digests=('$digest',)), first)")
		refused+="$(grep -c '^cluster.RaceError' <<<"$verdict")"
	done
done
is 'only after more passes may the entries lie elsewhere in their pages' "$refused" 1101

done_testing
