#!/usr/bin/env bash
# Spin finds no fault in each model, and finds one under each BROKEN_ macro in it.

unset CDPATH
cd "$(dirname "$0")" || exit
# shellcheck source=test/tap.sh
. ../tap.sh

models=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# verify MODEL OPTIMIZATION [MACRO]: prints the report of a search of all its states.
verify() {
	rm -f pan
	cp "$models/$1" . && spin ${3:+"-D$3"} -a "$1" &&
		"${CC:-gcc}" -w "$2" -DSAFETY -DCOLLAPSE pan.c -o pan && ./pan -n -m100000
}

for path in "$models"/*.pml; do
	model=${path##*/}
	report=$(verify "$model" -O2 2>&1)
	like "$model has no fault" "$report" 'errors: 0'
	is 'its search was complete' "$(grep -oiE 'not completed|too small|out of memory|states, stored' <<<"$report")" 'states, stored'
	grep 'states, stored' <<<"$report" | sed 's/^ */# /'

	mapfile -t variants < <(grep -oE 'BROKEN_[A-Z_]+' "$path" | sort -u)
	ok "$model has broken variants" test "${#variants[@]}" -gt 0
	for variant in "${variants[@]}"; do
		like "$variant fails an assertion" "$(verify "$model" -O0 "$variant" 2>&1)" 'pan:1: assertion violated'
	done
done

done_testing
