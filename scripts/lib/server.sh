# shellcheck shell=bash
# Chooses the PostgreSQL installation to build against, and sets PG_CONFIG.

# server_version PG_CONFIG: the major version, if it has a server and headers.
server_version() {
	[[ -x $("$1" --bindir 2>/dev/null)/postgres && -f $("$1" --pgxs) &&
		-f $("$1" --includedir-server)/postgres.h ]] &&
		"$1" --version | sed 's/^[^0-9]*\([0-9]*\).*/\1/'
}

# Every pg_config on the PATH and in the places that packagers use.
installed_pg_configs() {
	type -aP pg_config || true
	printf '%s\n' {/usr/lib/postgresql/*,/usr/pgsql-*,/usr/local/pgsql}/bin/pg_config
}

# use_installed OLDEST NEWEST: the newest installed server in that range.
use_installed() {
	local candidate version best=0

	while read -r candidate; do
		version=$(server_version "$candidate") || continue
		if ((version >= $1 && version <= $2 && version > best)) && as_server_user test -x "$candidate"; then
			best=$version
			PG_CONFIG=$candidate
		fi
	done < <(installed_pg_configs)
	((best > 0))
}

# use_conda VERSION
use_conda() {
	conda_prefix "$CACHE/postgresql-$1" "postgresql=$1" && PG_CONFIG=$CACHE/postgresql-$1/bin/pg_config
}

use_distribution() {
	local dir=$CACHE/distribution arch

	need_unpacked "$dir" postgresql{,-client,-server-dev}-%v lib{pq,icu,krb5,ssl}-dev krb5-multidev comerr-dev || return
	use_libraries "$dir"
	arch=$("${CC:-cc}" -print-multiarch)
	export C_INCLUDE_PATH=$dir/usr/include:$dir/usr/include/$arch${C_INCLUDE_PATH:+:$C_INCLUDE_PATH}
	PG_CONFIG=$(echo "$dir"/usr/lib/postgresql/*/bin/pg_config)
}

check_server() {
	local version

	have "$PG_CONFIG" || die "PG_CONFIG is \"$PG_CONFIG\", which is not a program"
	version=$(server_version "$PG_CONFIG") ||
		die "$PG_CONFIG has no server or no server headers: install them" \
			"(on Debian or Ubuntu: postgresql-NN and postgresql-server-dev-NN)"
	((version >= 14)) || die "$PG_CONFIG is PostgreSQL $version, and 14 or later is needed"

	PG_CONFIG=$(type -P "$PG_CONFIG")
	[[ $PG_CONFIG == /* ]] || PG_CONFIG=$PWD/$PG_CONFIG
	[[ $PG_CONFIG != *\ * ]] || die "PGXS cannot build for a server with a space in its path: $PG_CONFIG"
	as_server_user test -x "$PG_CONFIG" ||
		die "a server cannot run as root, and other users cannot reach $PG_CONFIG:" \
			"move it out of its private folder, or run this as an ordinary user"
}

# find_server [VERSION]: 17 and later come first, as they have the main rival.
find_server() {
	if [[ -n ${1:-} ]]; then
		use_installed "$1" "$1" || use_conda "$1" ||
			{ [[ $(distribution_version) == "$1" ]] && use_distribution; } ||
			die "PostgreSQL $1 was not found: install it with its headers, or install micromamba"
	elif [[ -z ${PG_CONFIG:-} ]]; then
		use_installed 17 99 || use_conda 18 || use_installed 14 16 || use_distribution ||
			die "no PostgreSQL 14 or later with server headers was found.  Install one of:
  micromamba, mamba or conda, with which this script fetches PostgreSQL 18
  Debian, Ubuntu:  postgresql postgresql-server-dev-all
  Fedora, RHEL:    postgresql-server postgresql-server-devel postgresql-contrib
or set PG_CONFIG to the pg_config of an installation that has both."
	fi
	check_server
}
