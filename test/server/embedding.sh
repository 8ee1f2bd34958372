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
for compiler in g++ clang++; do
	if [[ $compiler == clang++ ]] && ! command -v $compiler >/dev/null; then
		skip $compiler 'clang++ is not installed'
		continue
	fi
	for standard in 11 20; do
		library=$work/$compiler$standard.so
		ok "$compiler compiles the headers as C++$standard" \
			$compiler -std=gnu++$standard "${flags[@]}" -shared test/server/modules/embedder.cpp "$work"/*.o -o "$library"
		is 'they work' "$(sql "CREATE FUNCTION pg_temp.embedder() RETURNS int8 LANGUAGE C AS '$library'" \
			'SELECT pg_temp.embedder()')" 123
		is 'and export nothing' "$(nm -D --defined-only "$library" | awk '{ print $3 }' | paste -sd ' ')" \
			'Pg_magic_func embedder pg_finfo_embedder'
	done
done

done_testing
