# shellcheck shell=bash
# For the tests that replay the examples of the docs.  Read test/tap.sh first.
#
# A block that directly follows one of SQL is its result.  If it is marked "text", its
# numbers depend on the moment.  If not, it is just what PostgreSQL 18 prints.

# blocks LANGUAGE FILE: prints those blocks, each ended by a NUL.
blocks() {
	perl -0777 -sne 'while (/^```(\w*)\n(.*?)^```/msg) { print "$2\0" if $1 eq $wanted }' -- -wanted="$1" "$2"
}

# code LANGUAGE FILE: the same as one text.
code() { blocks "$@" | tr -d '\0'; }

# Runs its input in one session, and prints the results as the docs have them.
replay() { must psql -X -v ON_ERROR_STOP=1 | sed 's/ *$//'; }

without_numbers() { perl -pe 's/[\d.]+( (bytes|kB|MB))?//g; tr/ -//d' <<<"$1"; }

# shows OUTPUT RESULT
shows() { echo "$1" && [[ $1 == *"$2"* ]]; }

# check_results FILE OUTPUT: of the results that are marked "text".
check_results() {
	local result results

	mapfile -d '' results < <(blocks text "$1")
	ok "$1 has results" test ${#results[@]} -gt 0
	for result in "${results[@]}"; do
		ok "$1 shows${result%%$'\n'*}" shows "$(without_numbers "$2")" "$(without_numbers "$result")"
	done
}

# In a new database of the running cluster.
check_readme() {
	local output

	must createdb readme
	output=$(code sql README.md | PGDATABASE=readme \
		PGOPTIONS='-c bench_radix_tree.repeats=1 -c bench_radix_tree.max_lookups=10000' replay)
	check_results README.md "$output"
	like "the server's bitmap is lossy there, and ours is not" "$output" \
		' core +\| +[0-9.]+ \| +[1-9][0-9]* \|.* radix_scan \| +[0-9.]+ \| +0 \|'
	like 'and the last example finds dead items' "$output" ' manual +\| +[1-9][0-9]* \| +1 \|'
}
