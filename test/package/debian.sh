#!/usr/bin/env bash
# debian/ builds a package that works with the distribution's server.

# shellcheck source=test/package/lib/install.sh
. test/package/lib/install.sh

have apt-get || skip_all "this is not Debian or Ubuntu"
need_tools dpkg-buildpackage=build-essential dh=debhelper \
	/usr/share/doc/postgresql-server-dev-all=postgresql-server-dev-all
copy_source "$WORK/source"
ok "dpkg-buildpackage" env -C "$WORK/source" -u PG_CONFIG -u PKG_CONFIG_PATH \
	dpkg-buildpackage --build=binary --no-sign

version=$(cd "$WORK/source" && pg_buildext supported-versions | tail -1)
package=("$WORK/postgresql-$version-bench-radix-tree_"*.deb)
like "the package depends on its server" "$(dpkg-deb --field "${package[0]}" Depends)" "postgresql-$version"

# Unpack it over a private copy of that server.
PG_CONFIG=/usr/lib/postgresql/$version/bin/pg_config
server_version "$PG_CONFIG" >/dev/null || use_distribution
prefix=${PG_CONFIG%/usr/lib/postgresql/*}
mkdir -p "$WORK/root$prefix"
ok "it unpacks" dpkg-deb --extract "${package[0]}" "$WORK/root$prefix"
overlay_server
check_installed
check_release
done_testing
