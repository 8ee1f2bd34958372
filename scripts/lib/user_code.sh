# shellcheck shell=bash
# Builds the user's files into the extension, for scripts/bench --store and --patch.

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

	rm -rf "$1/build/user" "$1"/bench/patch/patched.[od]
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
	pgxs_make "$1" "${MAKE_VARIABLES[@]}" bench/patch/patched.o >&2 ||
		die "\"$patch\" does not compile.  It must be a copy of lib/radixtree.h that suits $("$PG_CONFIG" --version)."
	rm "$1/bench/patch/patched.d"
}

# After a benchmark has failed, says so if it was the user's code.
blame_user_code() {
	local log=$PGHOST/log

	if grep -q 'terminated by signal' "$log"; then
		say "${0##*/}: the server crashed: $(grep -m1 -o 'terminated by signal.*' "$log")"
		[[ -z $patch ]] || say "${0##*/}: \"$patch\" is the likely cause, and no time is reported."
	elif grep -q '"patched" gave a wrong answer' "$log"; then
		say "${0##*/}: \"$patch\" answers wrongly, so no time is reported."
	fi
}
