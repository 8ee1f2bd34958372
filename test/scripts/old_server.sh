#!/usr/bin/env bash
# make refuses a server that is too old, before it compiles anything.

# shellcheck source=test/tap.sh
. test/tap.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/build" "$work/include"
touch "$work/include/postgres.h"
printf 'all: ; @echo compiling\n' >"$work/pgxs.mk"

# make_for VERSION: with a pg_config that claims it, and a PGXS that only says "compiling".
make_for() {
	cat >"$work/pg_config" <<SCRIPT
#!/bin/sh
case \$1 in
--version) echo 'PostgreSQL $1' ;;
--pgxs) echo '$work/pgxs.mk' ;;
*) echo '$work/include' ;;
esac
SCRIPT
	chmod +x "$work/pg_config"
	make -s -C "$work/build" -f "$PWD/Makefile" PG_CONFIG="$work/pg_config"
}

for version in 9.6.24 10.23 12beta2 13devel '13.22 (Debian 13.22-1.pgdg14+1)'; do
	fails "$version is refused" 2 "from PostgreSQL ${version%% *}, .* needs 14 or later: set PG_CONFIG" \
		make_for "$version"
done
for version in 14.0 '18.13 (Ubuntu 18.13-1)' 19beta1 20devel; do
	is "$version is taken" "$(make_for "$version")" compiling
done
done_testing
