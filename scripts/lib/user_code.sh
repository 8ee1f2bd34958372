# shellcheck shell=bash
# Builds the user's files into the extension and checks them, for scripts/bench --store and --patch.

# The files, as the command line names them.
patch='' store_files=()

# check_source OPTION FILE: refuses what the compiler would only garble.
check_source() {
	[[ -f $2 && -r $2 ]] || die "$1: cannot read the file \"$2\""
	[[ -s $2 ]] || die "$1: \"$2\" is empty"
	grep -qI '' -- "$2" || die "$1: \"$2\" is not plain text: save it in UTF-8"
	! grep -qE '^@@ -[0-9]' -- "$2" || die "$1: \"$2\" is a diff: apply it, and give the changed file itself"
	[[ $(realpath -- "$2") != *[\"$'\n\r']* ]] || die "$1: C cannot include a path with a quote or a line break: $2"
}

# Each file is included from where it is, so it finds its own headers, and the
# compiler's messages name it.  make never sees its name.
write_include() {
	printf '#include "%s"\n' "$(realpath -- "$1")" >"$2"
}

# add_user_code DIR: compiles $patch and $store_files there, and has make link them.
add_user_code() {
	local i sources=()

	rm -rf "$1/build/user" "$1"/bench/patch/{patched,model}.[od]
	mkdir -p "$1/build/user"
	for i in "${!store_files[@]}"; do
		sources+=("build/user/store_$i.c")
		write_include "${store_files[i]}" "$1/${sources[i]}"
		pgxs_make "$1" USER_STORES="${sources[i]}" "${sources[i]%c}o" >&2 ||
			die "\"${store_files[i]}\" does not compile"
		rm "$1/${sources[i]%c}d"
	done
	MAKE_VARIABLES=("USER_STORES=${sources[*]}")
	[[ -n $patch ]] || return 0

	MAKE_VARIABLES+=(PATCHED_HEADER=build/user/header.h)
	write_include "$patch" "$1/build/user/header.h"
	pgxs_make "$1" "${MAKE_VARIABLES[@]}" bench/patch/stock.o >&2 || die "the build failed"
	pgxs_make "$1" "${MAKE_VARIABLES[@]}" bench/patch/{patched,model}.o >&2 ||
		die "\"$patch\" does not compile.  It must be a copy of lib/radixtree.h that suits $("$PG_CONFIG" --version)."
	rm "$1"/bench/patch/{patched,model}.d
}

# Before anything is timed.  The listing checks what the files have registered, and has their stores last.
check_user_code() {
	local names

	if [[ -n $patch ]]; then
		run_check <<<"CREATE FUNCTION pg_temp.bench_patch_check() RETURNS void AS 'bench_radix_tree' LANGUAGE C;
			SELECT pg_temp.bench_patch_check();"
	elif ((${#store_files[@]} > 0)); then
		names=$(run_psql -At -c 'SELECT store FROM bench_stores()' | sed '1,/^none$/d')
		(($(wc -w <<<"$names") >= ${#store_files[@]})) ||
			die "a file of --store has no REGISTER_STORE: see docs/benchmarking.md"
		run_check -v stores="$names" <"$ROOT/scripts/sql/check_store.sql"
	fi
}

# interruptibly COMMAND...: Ctrl-C would wait for psql, and psql for a user's endless loop.
interruptibly() {
	"$@" <&0 &
	wait $!
}

# run_check PSQL_OPTION... <SQL
run_check() {
	say "Checking the answers of your code."
	PGOPTIONS='-c client_min_messages=error' interruptibly run_psql -v SHOW_CONTEXT=never -o /dev/null "$@"
}

# At exit: says who crashed, answered wrongly or hangs.  The cluster's own log is about to be removed.
blame_user_code() {
	local log=$WORK/cluster/log crash turn kept

	[[ -f $log ]] || return 0
	# The postmaster logs a death before it answers the next connection.
	pg_isready -q || true
	if crash=$(grep -am1 -A1 -E 'LOG: .*\(PID [0-9]+\) (was terminated by|exited with exit code ([02-9]|1[0-9]))' "$log"); then
		turn=$(grep -o 'contender ".*' <<<"$crash") || true
		say "${0##*/}: the server crashed${turn:+ in $turn}: $(grep -om1 -E '(terminated|exited) .*' <<<"$crash")"
		grep -am1 '^TRAP: ' "$log" >&2 || true
		kept=$(mktemp --tmpdir bench_radix_tree.XXXXXX.log) && cp "$log" "$kept" && say "The server's log is kept in $kept"
	elif turn=$(grep -aom1 '"[a-z0-9_]*" gave a wrong answer' "$log"); then
		say "${0##*/}: ${turn%% *} answers wrongly, so it is refused."
	elif turn=$(run_psql -Atc "SELECT query FROM pg_stat_activity WHERE state = 'active' AND query ^@ 'contender'" 2>&1 |
		grep -m1 ^contender); then
		say "${0##*/}: interrupted in $turn"
	fi
}
