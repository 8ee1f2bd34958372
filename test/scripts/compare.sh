#!/usr/bin/env bash
# scripts/bench --compare.  Users keep their CSV, so the fixtures never change:
# a later format gets a file of its own beside them.
# shellcheck disable=SC2016 # the single quotes hold Perl

set -euo pipefail
# shellcheck source=test/tap.sh
. test/tap.sh

old=test/scripts/format-1.csv
figures=21
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

# compare FILTER...: the fixture against what the filter makes of it.
compare() {
	"$@" <$old >"$dir/new.csv"
	scripts/bench --compare $old "$dir/new.csv"
}

unchanged() {
	is "$1" "$(compare "${@:2}" 2>&1)" "0 of $figures figures changed beyond the spread."
}

unchanged "the same file" cat
unchanged "a lookup within its spread" sed s/140.25/155/
unchanged "a wide spread hides more" sed s/,9.2,/,14,/
unchanged "a time with no spread of its own" sed s/80.5/95/
like "a slower lookup" "$(compare sed s/140.25/160/)" 'uuid +core_tidstore +lookup_ns +140 +160 +\+14.1% +12%.*1 of 21'
like "a faster load" "$(compare sed s/80.5/40.25/)" 'load_ms +80.5 +40.2 +-50.0% +20%'
like "any change of size" "$(compare sed s/567296/567304/)" 'bytes +567,296 +567,304 .*exact'
like "one more pass" "$(compare sed s/passes,1/passes,2/)" 'index_passes +1 +2 '
like "another size is another benchmark" "$(compare sed s/,65536,/,65537,/)" \
	'0 of 18 .*Only in the old file: 3.*Only in the new file: 3'

unchanged "a byte order mark and CRLF" perl -pe 'print "\xef\xbb\xbf" if $. == 1; s/\n/\r\n/'
unchanged "tabs, and lines that end in CR" tr ',\n' '\t\r'
unchanged "semicolons and decimal commas" perl -pe 'tr/,/;/; s/(;\d+)\./$1,/g'
unchanged "quoted decimal commas" perl -pe 's/,(\d+)\.(\d+)/,"$1,$2"/g'
unchanged "thousands separators" sed 's/29818880/"29,818,880"/; s/567296/"567,296"/'
unchanged "points between thousands" perl -pe 'tr/,/;/; s/(;\d+)\./$1,/g; s/567296/567.296/'
unchanged "exponents and percentages" sed 's/29818880/2.98E+07/; s/10000000/1E+07/; s/0.0600/6%/'
unchanged "a title and empty rows" perl -pe 'print "My run,,\n\n" if $. == 1; $_ .= ",,,\n"'
unchanged "sorted rows" bash -c 'read -r header; echo "$header"; sort'
unchanged "moved and added columns" perl -pe 's/^(\w+),(.*)/$2,mine,\U$1/'

fails "no such file" 1 'none.csv: No such file' scripts/bench --compare none.csv $old
fails "an empty file" 1 'the header lacks format' compare true
fails "only a header" 1 'no figures' compare head -1
fails "a missing column" 1 'the header lacks metric:' compare cut -d, -f1-5,7-
fails "a workbook" 1 'save it as CSV in UTF-8' compare printf 'PK\3\4\24\0\306\377'
fails "UTF-16" 1 'save it as CSV in UTF-8' compare iconv -t UTF-16
fails "UTF-16 with no byte order mark" 1 'CSV in UTF-8' compare iconv -t UTF-16LE
fails "Windows-1252" 1 'save it as CSV in UTF-8' compare perl -pe 'print "R\xe9sultats\n" if $. == 1'
fails "a later format" 1 'line 2: the format is 3' compare sed s/^1,/3,/
fails "a number made a date" 1 'line 11: value is "9-feb"' compare sed s/,9.2,/,9-Feb,/
fails "an empty value" 1 'line 5: value is empty' compare sed s/80.5//
fails "a bare decimal comma" 1 'line 5 has more cells' compare sed s/80.5,/80,5,0.1/
fails "a doubtful number" 1 '"0*1,234" may have' compare sed -n '1p; 2s/24995874/"1,234"/p'
fails "two figures for one thing" 1 'line 6: a second load_ms' compare sed '5{p;s/80/90/;}'
fails "a cut file" 1 'line 22 is cut short' compare head -c -4
fails "nothing in common" 1 'no benchmark of the same size' compare sed '2,$s/^1,/1,x/'
unchanged "a column of the user's, named as one of format 2" perl -pe 's/$/$. == 1 ? ",ratio" : ",good"/e'

old=test/scripts/format-2.csv
figures=$(($(wc -l <$old) - 1))

# scale FACTOR REGEX: multiplies the value in the lines that match.
scale() {
	FACTOR=$1 REGEX=$2 perl -F, -ape '$F[6] *= $ENV{FACTOR} if /$ENV{REGEX}/; $_ = join ",", @F'
}

unchanged "format 2" cat
like "rows of a section that we do not know" "$(compare sed '$a2,targets,lookup,1,tidstore,ratio,4.33,,,,,')" \
	"^0 of $figures .*Only in the new file: 1"
unchanged "against format 1" bash -c 'cut -d, -f1-8 | sed s/^2,/1,/'
unchanged "with semicolons and decimal commas" perl -pe 'tr/,/;/; s/(;\d+)\./$1,/g; s/\n/\r\n/'
unchanged "with two decimals" perl -pe 's/,(\d+\.\d+)/sprintf ",%.2f", $1/ge'
unchanged "with no commas at the end" sed 's/,*$//'
unchanged "a call on a slower machine" scale 1.15 ',uuid,.*_[mn]s,'
like "a whole run on a slower machine" "$(compare scale 1.5 '_[mn]s,')" '^0 of .*moved by \+50%'
like "a whole call that is far slower" "$(compare scale 3 ',uuid,.*lookup_ns')" "5 of $figures"
like "one slower store in one benchmark" "$(compare scale 1.3 ',uuid,.*,tidstore,lookup_ns')" \
	"uuid +tidstore +lookup_ns .*\+30.0%..1 of $figures"
like "one slower tree of two" \
	"$(compare scale 1.15 ',core_radix_tree,search_ms' | awk '/_ms/ { print $(NF - 6), $(NF - 5) }' | uniq)" \
	'^core_radix_tree search_ms$'
fails "a ratio made a date" 1 'ratio is "1-mar"' compare sed 's/,1.0000,1.0000,1.0000/,1-Mar,1,1/'
fails "a ratio outside its interval" 1 'not between' compare sed 's/,1.0000,1.0000,1.0000/,2,1,1/'

# Twenty runs with noise of 4% on each time, and of 20% on each call.
read -r false_alarms found < <(
	PYTHONPATH=scripts/lib python3 -B - $old <<'PYTHON'
import math, random, sys
from changes import judge_times
from results import read_results

old = read_results(sys.argv[1])
times = [key for key in old if key.metric.endswith(("_ms", "_ns"))]
slowed = {key for key in times if (key.contender, key.metric) == ("tidstore", "lookup_ns")}

def changed(seed, slowdown):
    normal = random.Random(seed).gauss
    calls = {key.benchmark: normal(0, 0.2) for key in times}
    factors = {key: math.exp(calls[key.benchmark] + normal(0, 0.04)) * (slowdown if key in slowed else 1) for key in times}
    return judge_times(times, old, {key: old[key]._replace(value=old[key].value * factors[key]) for key in times})[1]

print(sum(len(changed(seed, 1)) for seed in range(20)), sum(not slowed.isdisjoint(changed(seed, 1.15)) for seed in range(20)))
PYTHON
)
ok "noise alone changes under 1% of the times" test $((100 * false_alarms)) -lt $((20 * $(grep -cE '_[mn]s,' $old)))
ok "and seldom hides a slowdown of 15%" test "$found" -ge 18
done_testing
