#!/usr/bin/env bash
# The tables and the CSV of scripts/bench: from made-up figures, and from every section on tiny inputs.

set -euo pipefail
# shellcheck source=test/tap.sh
. test/tap.sh

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
sections=$(sed -n 's/^ALL_SECTIONS=(\(.*\))/\1/p' scripts/bench)

# As with --baseline.  No section runs this store unasked.
baseline='hash'

scripts/bench --psql >"$dir/output" 2>&1 <<SQL || cat "$dir/output" >&2
\set ON_ERROR_STOP on
\set QUIET on
\set full true
\set stores {tidstore,array}
\set baseline $baseline
\set section vacuum
\set flags '-O2 -DIT=''s'
\pset format unaligned
\pset footer off
\i test/scripts/small.sql
\i scripts/sql/setup.sql
\i scripts/sql/contenders.sql

BEGIN;
INSERT INTO runs (section, benchmark, contender, size, bytes, figures)
VALUES ('vacuum', 'uuid', 'tidstore', 1, 1024, '{"load_ms": 1, "lookup_ns": 5, "lookup_spread": 0.1}'),
	('vacuum', 'uuid', :'baseline', 1, 2048, '{"lookup_ns": 10}'),
	('vacuum', 'wide', 'tidstore', 1, 1024, '{"lookup_ns": 1}'), ('vacuum', 'wide', :'baseline', 1, 8192, '{"lookup_ns": 8}'),
	('queries', 'serial a', 'radix_scan', 1, NULL, '{"kind": "scattered"}'), ('queries', 'serial a', 'core', 1, NULL, '{"kind": "scattered"}'),
	('queries', 'serial b', 'radix_scan', 1, NULL, '{"kind": "in order"}'), ('queries', 'serial b', 'core', 1, NULL, '{"kind": "in order"}'),
	('queries', 'serial c', 'radix_scan', 1, NULL, '{"kind": "exact"}'), ('queries', 'serial c', 'core', 1, NULL, '{"kind": "exact"}'),
	('patch', 'a', 'stock', NULL, 10, NULL), ('patch', 'a', 'patched', NULL, 12, NULL);
INSERT INTO ratios (section, benchmark, phase, contender, baseline, is_default, ns_per_operation, ratio, ratio_low, ratio_high, verdict)
VALUES ('vacuum', 'uuid', 'lookup', :'baseline', 'tidstore', false, 10, 0.5, 0.25, 0.6, 'slower'),
	('vacuum', 'uuid', 'lookup', 'tidstore', :'baseline', false, 5, 2, 1.5, 4, 'faster'),
	('vacuum', 'uuid', 'lookup', 'tidstore', 'another', true, 5, 7, 7, 7, 'faster'),
	('vacuum', 'uuid', 'load', :'baseline', 'tidstore', false, 10, 3, NULL, NULL, 'unclear'),
	('vacuum', 'uuid', 'load', 'tidstore', 'another', true, 10, 9, NULL, NULL, 'unclear'),
	('vacuum', 'wide', 'lookup', :'baseline', 'tidstore', false, 8, 0.125, 0.125, 0.125, 'slower'),
	('queries', 'serial a', 'query', 'radix_scan', 'core', true, 1, 9, 9, 9, 'faster'),
	('queries', 'serial b', 'query', 'radix_scan', 'core', true, 1, 4, 4, 4, 'faster'),
	('queries', 'serial c', 'query', 'radix_scan', 'core', true, 1, 2, 2, 2, 'faster'),
	('patch', 'a', 'load', 'core_radix_tree', 'core_radix_tree', true, 30, 1, 1, 1, 'baseline'),
	('patch', 'a', 'load', 'patched', 'core_radix_tree', true, 20, 1.5, 1.25, 1.75, 'faster'),
	('patch', 'a', 'lookup', 'core_radix_tree', 'core_radix_tree', true, 9, 1, 1, 1, 'baseline'),
	('patch', 'a', 'lookup', 'patched', 'core_radix_tree', true, 10, 0.9, NULL, NULL, 'unclear');
SELECT * FROM show_stores('vacuum');
\i scripts/sql/export.sql
\o | python3 -B scripts/lib/means.py | tr -s ' '
\i scripts/sql/means.sql
\set section queries
\o | python3 -B scripts/lib/means.py | tr -s ' '
\i scripts/sql/means.sql
\o
SAVEPOINT before_findings;
INSERT INTO runs (section, benchmark, contender, bytes)
VALUES ('vacuum', 'uuid', 'core_tidstore', 3072), ('vacuum', 'wide', 'core_tidstore', 512),
	('tree', 'a', 'radix_tree', 1), ('tree', 'a', 'array', 1);
INSERT INTO ratios (section, benchmark, phase, contender, baseline, is_default, ratio)
VALUES ('vacuum', 'uuid', 'lookup', 'tidstore', 'core_tidstore', true, 4.26), ('vacuum', 'wide', 'lookup', 'tidstore', 'core_tidstore', true, 0.8),
	('tree', 'a', 'search', 'radix_tree', 'array', true, 5);
\i scripts/sql/findings.sql
ROLLBACK TO before_findings;
\set patch mine.h
\i scripts/sql/patch_table.sql
\pset tuples_only off
INSERT INTO ratios (contender, is_default, rounds, ratio)
SELECT 'control', true, 24, CASE WHEN n = 1 THEN 1.1 ELSE 1.02 END FROM generate_series(1, 10) n;
\i scripts/sql/control.sql
UPDATE ratios SET ratio = 0.96 WHERE id = (SELECT max(id) FROM ratios);
\i scripts/sql/control.sql
ROLLBACK;

\o $dir/sections
$(for section in $sections btree; do printf '%s\n' "\\i scripts/sql/$section.sql" 'RESET ALL;'; done)
\o $dir/results.csv
\i scripts/sql/export.sql
SQL

has_line() { ok "$1" grep -Fx -- "$2" <(tr -s ' ' <"$dir/output"); }

has_line "a store as a multiple of the baseline" 'uuid|tidstore||1|1.0|5.0|0.50|3.00 [?]|0.50 [0.25, 0.60]|'
has_line "the CSV has its speed against that baseline" "2,vacuum,uuid,1,tidstore,lookup_ns,5,0.1000,$baseline,2.0000,1.5000,4.0000"
has_line "or the call's own, and no bounds for a single round" '2,vacuum,uuid,1,tidstore,load_ms,1,,another,9.0000,,'
has_line "the geometric means" 'tidstore 0.25 3.00 [?] 0.25 [0.18, 0.27]'
has_line "and those of the queries for 2% to 10% of the rows" 'core 9.00 6.00'
like "the findings have whole ranges, and name only the server's own rivals" "$(<"$dir/output")" \
	'found:.- Generated tables: .* 0\.8 to 4\.3 times as fast as core_tidstore,. +which took 0\.5 to 3\.0 times as much memory\..- Whole queries .* 2\.0 to 9\.0 times'
has_line "a line of the mail" 'a load 30.00 20.00 1.500 [1.250, 1.750] faster'
has_line "from a single round" 'a lookup 9.00 10.00 0.900 [?] unclear'
has_line "its memory" ' a: 10 -> 12 bytes'
has_line "its summary" 'Summary: 1 faster, 0 slower, 0 same, 1 unclear; ratios 0.900 to 1.500.'
like "its versions, flags and repeats" "$(<"$dir/output")" "mine.h against.*PostgreSQL [0-9]+.*bench_radix_tree [0-9].* -DIT='s.Repeats: 3"
has_line "one stray control in ten" 'The control: identical code differed by over 3% in 1 of 10 ratios, and by up to 10.0%.'
like "two are too many" "$(<"$dir/output")" 'WARNING:  this machine is too noisy.* 2 of 10 ratios.*HINT:  Stop other work'

is "no table shows an endless interval" "$(grep -ciE 'infinity|nan\b|\[,' "$dir/sections")" 0
is "the baseline joins every call of the stores" \
	"$(awk -F, -v b="$baseline" '$5 == b && $6 == "dead_tids"' <(sed 's/"[^"]*"/-/' "$dir/results.csv") | wc -l)" \
	"$(grep -c ',tidstore,dead_tids,' "$dir/results.csv")"

# --compare matches figures by name, so these must stay as release 1.1 wrote them.
names=$(python3 -B -c 'import csv, sys
metrics = {}
for row in csv.DictReader(sys.stdin):
    metrics.setdefault(row["section"], set()).add(row["metric"])
for section, own in metrics.items():
    print(section + ":", *sorted(own))' <"$dir/results.csv" | sort)
stores='bytes dead_tids index_passes iterate_ms load_ms lookup_ns'
bitmaps='build_ms bytes combine_ms input_tids iterate_ms lossy_pages total_ms'
is "each section exports its figures" "$names" "$({
	printf "%s: $stores\n" vacuum table reduced shapes scaling passes small middling '3 tb' '24 tb'
	printf '%s: bytes load_ms search_ms\n' tree keys
	printf '%s\n' "bitmap: $bitmaps" "bitmap scaling: $bitmaps" "bitmap scan: ${bitmaps/input/heap_ms input}" \
		"sweeps: $stores search_ms" 'queries: lossy_pages query_ms work_mem_kb' \
		'parallel: bytes load_ms lookup_ms' 'concurrent: read_ns write_ns' \
		'hashes: bytes delete_ns load_ns lookup_ns miss_ns range_ns' \
		'buffers: bytes drop_ns fresh_lookup_ns lookup_ns replace_ns'
} | sort)"
like "which --compare reads" "$(scripts/bench --compare "$dir/results.csv" "$dir/results.csv")" '^0 of [0-9]{4} figures'
done_testing
