#!/usr/bin/env bash
# The verdicts of scripts/bench --full, on figures made up to lie near a target.

set -euo pipefail
# shellcheck source=test/tap.sh
. test/tap.sh

output=$(scripts/bench --psql 2>&1 <<'SQL'
\set ON_ERROR_STOP on
\i scripts/sql/estimates.sql
\i scripts/sql/setup.sql
INSERT INTO vacuum_runs (section, benchmark, index_order, store, dead_tids, peak_bytes)
VALUES ('vacuum', 'a', 'shuffled', 'tidstore', 100000, 500000),
	('vacuum', 'a', 'shuffled', 'core_tidstore', 100000, 1000000),
	('vacuum', 'b', 'shuffled', 'tidstore', 100000, 700000),
	('vacuum', 'b', 'shuffled', 'core_tidstore', 100000, 2800000),
	('vacuum', 'c', 'heap', 'tidstore', 10, 8192),
	('vacuum', 'c', 'heap', 'core_tidstore', 10, 65536),
	('vacuum', 'c', 'heap', 'tidstore_shared', 10, 262144);
INSERT INTO tree_runs (section, benchmark, bytes, core_bytes) VALUES ('keys', 'sparse_timestamps', 104, 100);
INSERT INTO map_runs (section, benchmark, structure, bytes)
VALUES ('concurrent', 'dense: 0 read, 1 write', 'radix_tree_concurrent', NULL),
	('buffers', 'real workers 1', 'radix_tree', 110), ('buffers', 'real workers 1', 'dynahash', 99);
INSERT INTO ratios (section, benchmark, phase, contender, baseline, ratio)
VALUES ('concurrent', 'dense: 0 read, 1 write', 'write', 'radix_tree_concurrent', 'radix_tree', (0.8, 0.78, 0.82)),
	('vacuum', 'a', 'lookup', 'tidstore', 'core_tidstore', (1.1, 1.1 / 1.03, 1.1 * 1.03)),
	('vacuum', 'b', 'lookup', 'tidstore', 'core_tidstore', (17.6, 17.6 / 1.04, 17.6 * 1.04)),
	('vacuum', 'c', 'lookup', 'tidstore', 'core_tidstore', (1.4, 1.3, 1.49)),
	('vacuum', 'c', 'lookup', 'tidstore_shared', 'tidstore', (0.8, 0.5, 1)),
	('vacuum', 'a', 'load', 'tidstore', 'core_tidstore', (2, 1.5, 3)),
	('vacuum', 'c', 'load', 'tidstore', 'core_tidstore', (1.2, 1, 4)),
	('vacuum', 'a', 'iterate', 'tidstore', 'core_tidstore', (2, 0, 'Infinity')),
	('keys', 'sparse_timestamps', 'load', 'radix_tree', 'core_radix_tree', (0.94, 0.93, 0.95)),
	('keys', 'sparse_timestamps', 'lookup', 'radix_tree', 'core_radix_tree', (0.94, 0.93, 0.96));

INSERT INTO ratios (contender, is_default, rounds, ratio)
SELECT 'control', true, 24, exact(CASE WHEN n = 1 THEN 1.1 ELSE 1.02 END) FROM generate_series(1, 10) n;
\i scripts/sql/control.sql
UPDATE ratios SET ratio = exact(0.96) WHERE id = (SELECT max(id) FROM ratios);
\i scripts/sql/control.sql
\pset format unaligned
\i scripts/sql/targets.sql
SQL
)

verdict() {
	ok "$1" grep -Fx "$2" <<<"$output"
}

verdict "exactly at the goal" 'times smaller|each >= 2|2.000|3|a|met'
verdict "a geometric mean, of one order only" 'lookup, shuffled|mean >= 4|4.400 [4.293, 4.509]|2|a|met'
verdict "a mean that falls short" 'lookup, heap order|mean >= 1.5|1.400 [1.300, 1.490]|1|c|MISSED'
verdict "one bad case" 'lookup|each >= 1.2|1.100 [1.068, 1.133]|3|a|MISSED'
verdict "a case with no figure" 'load|each >= 1|1.200 [1.000, 3.000]|2|c|incomplete'
verdict "a cap, without the small stores" 'bytes a TID|each <= 6|7.000|2|b|MISSED'
verdict "a missing rival" 'times smaller than roaring|each >= 1||0||not measured'
verdict "4% larger" 'other keys: times smaller|each >= 0.952|0.962|1|sparse_timestamps|met'
verdict "6% slower" 'other keys: load|each >= 0.952|0.940 [0.930, 0.950]|1|sparse_timestamps|MISSED'
verdict "an interval across the goal" 'other keys: search|each >= 0.952|0.940 [0.930, 0.960]|1|sparse_timestamps|unclear'
verdict "or across a cap" 'lookup time, as a multiple of local|each <= 1.3|1.250 [1.000, 2.000]|1|c|unclear'
verdict "a single round" 'iteration with decoding|each >= 1|2.000 [?]|1|a|unclear'
verdict "25% slower" 'writes alone, against our locked tree|each >= 0.769|0.800 [0.780, 0.820]|1|dense: 0 read, 1 write|met'
verdict "a larger map" 'buffer map: times smaller|each >= 1|0.900|1|real workers 1|MISSED'
verdict "one stray control in ten" 'The control: identical code differed by over 3% in 1 of 10 ratios, and by up to 10.0%.'
like "two are too many" "$output" 'WARNING:  this machine is too noisy.* 2 of 10 ratios.*HINT:  Stop other work'
done_testing
