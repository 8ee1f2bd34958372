#!/usr/bin/env bash
# scripts/vacuum, on very small tables; and what needs the checkout's history.

# shellcheck source=test/tap.sh
. test/tap.sh

report=$(mktemp -d)
trap 'rm -r "$report"' EXIT

output=$(scripts/vacuum --cassert --source "$STOCK_SOURCE" --only small_integers,parallel,scan_gin_2 --scale 0.002 --rounds 6 \
	--report "$report" 2>&1)
is 'it runs' "$?" 0
like 'with progress' "$output" 'parallel, round 6 of 6: '
like 'it warns that a change in the source is on both sides' "$output" 'is on both sides.*--baseline and --candidate'
for contender in art control serial_heap core core_unsorted; do
	like "$contender has a ratio" "$output" "  $contender +[0-9.]+ \[[0-9.]+, [0-9.]+\]"
done
like 'and says what was removed' "$output" 'All agree: [0-9]+ rows and 5000 dead items removed'
is 'the CSV has every turn' "$(grep -cE ',[01],[0-9]+,[0-9]+.$' "$report/vacuum.csv")" $(((6 + 3 + 3) * 6))
ok 'the chart has the cases' grep -q '>small_integers<' "$report/vacuum.svg"

# As saved on Windows, with names that need quotes and that the race has too.
printf '\xef\xbb\xbf' >"$report/my tables.sql"
sed 's/$/\r/' >>"$report/my tables.sql" <<'SQL'
CREATE SCHEMA "a, b";
CREATE TABLE "a, b"."it's; é" AS SELECT id, random() AS r FROM generate_series(1, 1000) id;
CREATE INDEX ON "a, b"."it's; é" (r);
CREATE TABLE stored (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE digests PARTITION OF stored DEFAULT;
INSERT INTO stored SELECT generate_series(1, 100);
DELETE FROM "a, b"."it's; é" WHERE id IN (SELECT id FROM "a, b"."it's; é" ORDER BY r LIMIT 300);
DELETE FROM stored WHERE id <= 21
SQL
two_servers=(scripts/vacuum --baseline "$STOCK_SERVER" --candidate "$PATCHED_SERVER/bin" --rounds 6)
output=$("${two_servers[@]}" --setup "$report/my tables.sql" --work-mem 1MB --workers 2 2>&1)
is "two servers, and the user's tables" "$?" 0
like 'all of them are vacuumed' "$output" 'All agree: 321 rows and 321 dead items removed'
like 'it ends with a table for a mail' "$output" "Baseline: $("$STOCK_SERVER/bin/pg_config" --version), assertions on.*Candidate: .*my tables.sql.*1MB, up to 2 workers.*
setup +[0-9.]+ +[0-9.]+  [0-9.]+ \[[0-9.]+, [0-9.]+\] +(faster|slower|same|unclear).*Summary: [^:]*$"

echo 'CREATE TABLE t AS SELECT 1 AS id; BEGIN; DELETE FROM t;' >"$report/open.sql"
like 'a setup that leaves nothing to remove' "$("${two_servers[@]}" --setup "$report/open.sql" 2>&1)" 'leaves no dead rows.*Summary'

# bad_setup NAME REGEX SQL
bad_setup() {
	echo "$3" >"$report/bad.sql"
	fails "$1" 1 "$2" "${two_servers[@]}" --setup "$report/bad.sql"
}
bad_setup 'an error in the setup' 'bad.sql:1: ERROR:  division by zero.*failed on the baseline server' 'SELECT 1 / 0'
bad_setup 'a setup with no table' 'creates no table' 'CREATE VIEW v AS SELECT 1'
bad_setup 'tables that differ' 'does not agree.*must give the same rows' \
	"CREATE TABLE t AS SELECT name FROM pg_settings"

# 1.1's patch is in the git history.  Its message must be enough to get from there to here.
if git show 348ae8f:server/postgres.patch >"$report/old.patch" 2>/dev/null; then
	mkdir "$report/tree"
	mapfile -t changed < <(sed -n 's|^+++ b/||p' server/patches/*.patch "$report/old.patch" | sort -u)
	(cd "$STOCK_SERVER/source" && cp --parents configure src/include/postgres.h "${changed[@]}" "$report/tree")
	patch -s -p1 -d "$report/tree" <"$report/old.patch"
	fails 'a tree that 1.1 has patched' 1 'patch -R -p1 .*git show 348ae8f:server/postgres.patch' scripts/patch-postgres "$report/tree"
	patch -s -R -p1 -d "$report/tree" <"$report/old.patch"
	ok 'can be brought up to date as it says' scripts/patch-postgres "$report/tree"
	is 'and is then like any other' "$(cd "$report/tree" && cksum "${changed[@]}")" "$(cd "$PATCHED_SERVER/source" && cksum "${changed[@]}")"
else
	skip 'a tree that 1.1 has patched' 'the git history is not here'
fi

python() {
	PYTHONPATH=scripts/race:scripts/lib python3 -B -c "import cases, mail, race, summary, turn; $1" 2>&1
}

# The sign test's tables give the 1st of 6, the 2nd of 9 and the 6th of 20.
is 'the intervals' "$(python 'print(*(summary.median_of(list(range(n, 0, -1))) for n in (6, 9, 20)))')" \
	'3.50 [1.00, 6.00] 5.00 [2.00, 8.00] 10.50 [6.00, 15.00]'
is 'the verdicts' "$(python 'print(*(mail.verdict(summary.Estimate(1, *bounds))
	for bounds in ((0.97, 1.03), (1.01, 1.02), (1.01, 1.04), (0.9, 0.99), (0.96, 1.01))))')" 'same same faster slower unclear'
for change in "outcome='2'" "statistics=('2',)" "contents=('2',)"; do
	like "a turn with $change stops the race" "$(python "first = turn.Turn({}, 0, '1', 1, 0, ('1',), ('1',))
race.check_agreement(cases.CASES[0], 'art', first._replace($change), first, race.SAME_PAGES)")" '"art" does not agree'
done
refused=
for passes in 1 2; do
	for digest in 't|1|2' 't|2|1'; do
		verdict=$(python "first = turn.Turn({}, 0, '', 1, 0, (), ('t|1|1',))
race.check_agreement(cases.CASES[0], 'art', first._replace(passes=$passes, contents=('$digest',)), first, race.SAME_PAGES)")
		refused+="$(grep -c '^cluster.RaceError' <<<"$verdict")"
	done
done
is 'only after more passes may the entries lie elsewhere in their pages' "$refused" 1101

done_testing
