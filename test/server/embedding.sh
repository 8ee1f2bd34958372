#!/usr/bin/env bash
# The installed headers work from C++, and what they define stays in its library.

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh

create_cluster
server=$(pg_config --includedir-server)
ours=$server/extension/bench_radix_tree
touch "$work/xlocale.h"
flags=(-Wall -Werror -fPIC -fno-strict-aliasing -D_GNU_SOURCE -I"$ours" -isystem "$server"
	-idirafter "$(pg_config --includedir)" -idirafter "$work")

# As with PGXS before 16, no flag hides any symbol.
ok 'the TidStore compiles' env -C "$work" cc "${flags[@]}" -c "$ours"/tidstore.c
ok 'and the bitmap' env -C "$work" cc "${flags[@]}" -c "$ours"/tidbitmap.c
embedder=$PWD/test/server/modules/embedder.cpp
printf '%s\n' 'extern "C" {' "#include \"$embedder\"" '}' >"$work/wrapped.cpp"

# check NAME COMPILER ARGUMENT...
check() {
	local library=$work/$2-$((++libraries)).so

	ok "$2, $1: it compiles" "${@:2}" "${flags[@]}" -shared "$work"/tid{store,bitmap}.o -o "$library"
	is 'loads and runs' "$(sql "CREATE FUNCTION pg_temp.embedder() RETURNS int8 LANGUAGE C AS '$library'" \
		'SELECT pg_temp.embedder()')" 654326
	is 'and exports nothing' "$(nm -D --defined-only "$library" | awk '{ print $3 }' | paste -sd ' ')" \
		'Pg_magic_func embedder pg_finfo_embedder'
}

for compiler in g++ clang++; do
	if [[ $compiler == clang++ ]] && ! command -v $compiler >/dev/null; then
		skip $compiler 'clang++ is not installed'
		continue
	fi
	check 'radixtree.h first' $compiler -std=gnu++11 "$embedder"
	check 'tidstore.h first' $compiler -std=gnu++20 -DTIDSTORE_FIRST "$embedder"
	check 'tidbitmap.h first' $compiler -std=gnu++14 -DTIDBITMAP_FIRST "$embedder"
	check 'inside extern "C"' $compiler -std=gnu++17 "$work/wrapped.cpp"
done

done_testing
