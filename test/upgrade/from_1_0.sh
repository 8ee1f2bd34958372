#!/usr/bin/env bash
# All that users of 1.0 have works with this source.

RELEASE=1.0 COMMIT=1b106f4c1ce2000a25d019565608e8ec762b14cc
CSV=format-1.csv CSV_FIGURES=21
SCRIPTS=(bench test)

# shellcheck source=test/upgrade/lib/release.sh
. test/upgrade/lib/release.sh
# shellcheck source=test/upgrade/lib/database.sh
. test/upgrade/lib/database.sh
# shellcheck source=test/upgrade/lib/files.sh
. test/upgrade/lib/files.sh

done_testing
