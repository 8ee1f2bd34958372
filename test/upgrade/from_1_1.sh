#!/usr/bin/env bash
# All that users of 1.1 have works with this source.

RELEASE=1.1 COMMIT=348ae8fc7128cc68464ca7a35a48e9b48310e77b
CSV=format-2.csv CSV_FIGURES=238
SCRIPTS=(bench test vacuum)

# shellcheck source=test/upgrade/lib/release.sh
. test/upgrade/lib/release.sh
# shellcheck source=test/upgrade/lib/database.sh
. test/upgrade/lib/database.sh
# shellcheck source=test/upgrade/lib/files.sh
. test/upgrade/lib/files.sh

like "1.1's example store races" "$(PG_CONFIG=$REAL_PG_CONFIG must scripts/bench --store "$OLD/docs/example_store.c" --psql \
	<<<"SELECT store, dead_tids FROM bench_vacuum('dense', '{numbers}', blocks => 1000)")" 'numbers +\| +113000'

done_testing
