# shellcheck shell=bash
# Gets PostgreSQL's source and builds servers from it, all within the cache.

SOURCE_VERSION=18

# download_source TARBALL: Debian's source package holds the release's own
# tarball.  Only its unstable suite is sure to have the newest major version.
download_source() {
	local mirror scratch=$1.download
	local only=(-o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=-)
	[[ ! -e $1 ]] || return 0

	have apt-get || return
	# shellcheck disable=SC2016 # apt expands this
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
		grep '/debian/$' | sed -n 1p) || return
	say "Fetching the source of PostgreSQL $SOURCE_VERSION as $1"
	rm -rf "$scratch" && mkdir -p "$scratch/apt/lists/partial" || return
	(
		cd "$scratch" && echo "deb-src $mirror sid main" >sources.list &&
			CACHE=$scratch quietly private_apt apt-get "${only[@]}" update &&
			CACHE=$scratch quietly private_apt apt-get "${only[@]}" source --download-only "postgresql-$SOURCE_VERSION" &&
			mv ./*.orig.tar.bz2 "$1"
	) && rm -rf "$scratch"
}

# find_source [TREE_OR_TARBALL]: sets SOURCE to the one named, or to one that is
# fetched.  Fails if there is none to fetch.
find_source() {
	SOURCE=${1:-$CACHE/postgresql-$SOURCE_VERSION.tar.bz2}
	[[ $SOURCE == /* ]] || SOURCE=$PWD/$SOURCE
	if [[ -z ${1:-} ]]; then
		locked "$SOURCE" download_source "$SOURCE"
	elif [[ ! -f $SOURCE && ! -f $SOURCE/configure ]]; then
		die "\"$1\" is neither a source tree of PostgreSQL nor a tarball"
	fi
}

# Prints something that changes whenever SOURCE does.
source_fingerprint() {
	if [[ -d $SOURCE ]]; then
		find -H "$SOURCE" -name .git -prune -o -type f -printf '%P %s %T@\n' | LC_ALL=C sort
	else
		cksum <"$SOURCE"
	fi
}

# unpack_source DIR: a clean copy of SOURCE, which itself is never written to.
unpack_source() {
	mkdir -p "$1"
	if [[ -d $SOURCE ]]; then
		tar -C "$SOURCE" -c --exclude=.git . | tar -C "$1" -x --no-same-owner
	else
		tar -C "$1" -x --no-same-owner --strip-components=1 -f "$SOURCE"
	fi || die "cannot unpack $SOURCE"
	chmod -R u+w,go+rX "$1"
	[[ -f $1/configure && -f $1/src/include/postgres.h ]] || die "$SOURCE is not the source of PostgreSQL"
	[[ ! -e $1/config.status ]] || quietly make -C "$1" distclean || die "cannot clean the copy of $SOURCE"
}

# compile_server DIR CONFIGURE_OPTION...: builds in DIR/source, and installs in DIR.
compile_server() {
	[[ $SOURCE != *.bz2 ]] || need_tools bzip2=bzip2
	unpack_source "$1/source"
	need_tools bison=bison flex=flex
	say "Building PostgreSQL ${2:+with ${*:2} }in $1, which takes some minutes"
	# COPT is for the extension.  The three libraries are nothing that we test.
	(
		unset COPT
		cd "$1/source" &&
			./configure --prefix="$1" --without-readline --without-zlib --without-icu "${@:2}" &&
			make -s -j"$CORES" world-bin && make -s install-world-bin
	) &>"$1/build.log" || die "PostgreSQL did not build: $(tail "$1/build.log")"
}

# use_built_server CONFIGURE_OPTION...: sets PG_CONFIG to a build of SOURCE.
use_built_server() {
	local dir
	dir=$CACHE/built/$({ source_fingerprint && echo "$* ${CC:-}"; } | cksum | cut -d' ' -f1)

	cached "$dir" compile_server "$dir" "$@"
	export PG_CONFIG=$dir/bin/pg_config
	check_server
}

# -O1 builds in half the time, and such a server is not for timing anyway.
use_cassert_server() {
	use_built_server --enable-cassert CFLAGS=-O1
}

# compile_patched DIR STOCK_DIR: starts from a copy of that build, so it takes seconds.
compile_patched() {
	if [[ ! -e $1/.copied ]]; then
		say "Copying that build to $1, to be patched"
		rm -rf "$1" && mkdir -p "$1" && cp -a "$2/source" "$1"
		OLD=$2 NEW=$1 perl -pi -e 's/\Q$ENV{OLD}/$ENV{NEW}/g' "$1/source/src/Makefile.global"
		touch "$1/.copied"
	fi
	quietly "$ROOT/scripts/patch-postgres" "$1/source" || die "PostgreSQL could not be patched"

	# COPT is for our files alone.  An install would date every header, for no reason.
	(
		cd "$1/source" && make -s -j"$CORES" -C src/backend/access/art &&
			make -s -C src/backend/access/heap vacuumlazy.o &&
			unset COPT && make -s -j"$CORES" world-bin &&
			if [[ src/backend/postgres -nt ../.complete ]]; then
				make -s install-world-bin && make -s -C src/test/modules/test_tidstore install &&
					touch ../.complete
			fi
	) &>"$1/build.log" || die "the patched PostgreSQL did not build: $(tail -20 "$1/build.log")"
}

# After use_built_server: sets PG_CONFIG to a build of the same source with our patches.
use_patched_server() {
	local dir stock=${PG_CONFIG%/bin/pg_config}
	dir=$stock-patched-$(echo "$ROOT" | cat - "$ROOT"/server/patches/* | cksum | cut -d' ' -f1)

	locked "$dir" compile_patched "$dir" "$stock"
	export PG_CONFIG=$dir/bin/pg_config
	check_server
}
