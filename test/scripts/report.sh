#!/usr/bin/env bash
# The page and the charts of scripts/bench --report, from a file of results.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/packages.sh
. scripts/lib/packages.sh
# shellcheck source=test/tap.sh
. test/tap.sh

need_report_tools
make_work_dir

# Text that means something to HTML, to SVG, or to gnuplot.
sed "s|thread_sparse|<i>it's \& \`echo ran\`|" test/scripts/format-1.csv >"$WORK/results.csv"
printf '%s\n' name,value 'compiler,<script>cc</script>' >"$WORK/info.csv"
ok "the report is written" python3 -B scripts/lib/report.py "$WORK"

for chart in summary stores dead_fraction fanout; do
	ok "$chart.svg is well formed" \
		python3 -c 'import sys, xml.dom.minidom as x; x.parse(sys.argv[1])' "$WORK/$chart.svg"
done
is "the page holds the charts" "$(grep -c 'src="data:image/svg' "$WORK/report.html")" 4
is "and needs no other file" "$(grep -cE 'href=|src="[^d]' "$WORK/report.html")" 0
ok "the summary has the geometric mean of 21.1 and 9.2" grep -q '>13.9<' "$WORK/summary.svg"
ok "a fact is escaped" grep -qF '&lt;script&gt;cc' "$WORK/report.html"
is "and so is a name" "$(grep -cE '<(i|script)>' "$WORK/report.html")" 0
ok "a chart shows that name as it is" grep -qF "&lt;i>it's &amp; \`echo ran\`" "$WORK/stores.svg"

cp test/scripts/format-2.csv "$WORK/results.csv"
python3 -B scripts/lib/report.py "$WORK"
ok "format 2 shows the intervals" grep -qE '<td>[0-9.]+, ×[0-9.]+ \[[0-9.]+, [0-9.]+\]</td>' "$WORK/report.html"
is "nothing is scaled to zero, which librsvg refuses" "$(cat "$WORK"/*.svg | grep -cF 'scale(0.00)')" 0
mkdir "$WORK/plain"
cp "$WORK/info.csv" "$WORK/plain"
cut -d, -f1-8 "$WORK/results.csv" >"$WORK/plain/results.csv"
python3 -B scripts/lib/report.py "$WORK/plain"
for chart in summary stores; do
	fails "and so does $chart.svg" 1 differ cmp "$WORK/$chart.svg" "$WORK/plain/$chart.svg"
done

for order in shuffled heap; do
	for contender in tidbitmap tidstore; do
		printf "1,bitmap,61 rows and $order %s,1000,$contender,%s,%s,\n" \
			0.01 bytes 5000 0.01 total_ms 2 0.2 bytes 90000 0.2 total_ms 30
	done
done | cat test/scripts/format-1.csv - >"$WORK/results.csv"
python3 -B scripts/lib/report.py "$WORK"
is "bitmap.svg has a panel for each order and measure" \
	"$(grep -oE '(shuffled|heap): (time|peak memory)' "$WORK/bitmap.svg" | sort -u | wc -l)" 4

printf '2,queries,serial 2%%,1000,%s,query_ms,%s,,core,%s\n' core 90 1,1,1 core_exact 30 3,2,4 radix_scan 10 9,, |
	cat test/scripts/format-2.csv - >"$WORK/results.csv"
python3 -B scripts/lib/report.py "$WORK"
is "queries.svg names the query and the contenders" \
	"$(grep -oE '>(serial 2%|core|core_exact|radix_scan)<' "$WORK/queries.svg" | sort -u | wc -l)" 4
done_testing
