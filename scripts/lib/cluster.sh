# shellcheck shell=bash
# Builds the extension and starts a throwaway cluster that has it.
#
# Nothing is written to the server's own folders.  We install with DESTDIR,
# copy the server's programs to their place under it, and link in the rest.
# PostgreSQL finds its files relative to its programs, so it then sees ours.

. "$ROOT/scripts/lib/packages.sh"
. "$ROOT/scripts/lib/server.sh"

# Variables for the server's environment, and settings for its postgresql.conf.
SERVER_ENV=()
SERVER_SETTINGS=()

# A command that gets the build's folder once the source is there, and more for make.
BEFORE_BUILD=true
MAKE_VARIABLES=()

need_build_tools() {
	need_tools "${CC:-cc}=gcc" /usr/include/stdio.h=libc6-dev make=make perl=perl
}

# pgxs_make DIR ARGUMENT...
pgxs_make() {
	make -s -j"$CORES" -C "$1" PG_CONFIG="$PG_CONFIG" \
		with_llvm=no ${CC:+"CC=$CC"} "${@:2}"
}

# Objects are kept between runs.  A file's own date says nothing about them, as an older
# copy can be put back, so each file that differs from the last run's is dated now.
build_in() {
	local file source=$WORK/source-to-build

	mkdir -p "$1"
	copy_source "$source" "$2"
	while IFS= read -rd '' file; do
		cmp -s "$1/$file" "$source/$file" || rm "$1/$file"
	done < <(find "$1" -name build -prune -o -type f ! -name '*.[od]' -printf '%P\0')
	tar -C "$source" -c . | tar -C "$1" -x --touch --skip-old-files
	rm -r "$source"
	"$BEFORE_BUILD" "$1"
	pgxs_make "$1" install DESTDIR="$WORK/root" "${MAKE_VARIABLES[@]}" >&2 || die "the build failed"
}

# install_cached SOURCE_DIR NAME: builds in a cache of that name's own.
install_cached() {
	local key
	key=$(echo "$2 $PG_CONFIG ${CC:-} ${COPT:-}" | cksum | cut -d' ' -f1)

	locked "$CACHE/build/$key" build_in "$CACHE/build/$key" "$1"
}

# link_missing FROM TO: fills TO with links to all that FROM has and it lacks,
# but for any other installation of our two libraries.
link_missing() {
	local entry missing=()

	mkdir -p "$2"
	for entry in "$1"/*; do
		if [[ -d $2/${entry##*/} && ! -L $2/${entry##*/} ]]; then
			link_missing "$entry" "$2/${entry##*/}"
		elif [[ -e $entry && ! -e $2/${entry##*/} && ! ${entry##*/} =~ ^(bench_radix_tree|radix_scan) ]]; then
			missing+=("$entry")
		fi
	done
	((${#missing[@]} == 0)) || ln -s "${missing[@]}" "$2"
}

# conda's programs do not look relative to themselves.  They hold their paths
# in fields padded with zeros, which conda fills in at installation: we do the
# same to our copies.
repoint_conda_programs() {
	OLD=$1 NEW=$WORK/root$1 perl -0777 -pi -e '
		s{\Q$ENV{OLD}\E(/(?:share|lib|include)[\w/]*)\0+}{
			length("$ENV{NEW}$1") < length($&) ? pack("a" . length($&), "$ENV{NEW}$1") : $&
		}ge' "$BINDIR/postgres" "$BINDIR/pg_config"
}

# Completes the private installation, and points PG_CONFIG and PATH at it.
overlay_server() {
	local bindir option dir
	bindir=$("$PG_CONFIG" --bindir)

	BINDIR=$WORK/root$bindir
	# Extensions install into these, so they must not be links.
	mkdir -p "$BINDIR" "$WORK/root$("$PG_CONFIG" --pkglibdir)/bitcode" \
		"$WORK/root$("$PG_CONFIG" --sharedir)/extension" \
		"$WORK/root$("$PG_CONFIG" --includedir-server)/extension"
	cp "$bindir"/{postgres,initdb,pg_ctl,pg_config} "$BINDIR"
	link_missing "$bindir" "$BINDIR"
	for option in sharedir pkglibdir includedir-server pkgincludedir libdir; do
		dir=$("$PG_CONFIG" --$option)
		[[ -L $WORK/root$dir ]] || link_missing "$dir" "$WORK/root$dir"
	done

	PG_CONFIG=$BINDIR/pg_config
	[[ $("$PG_CONFIG" --sharedir) == */"${WORK##*/}"/* ]] || repoint_conda_programs "${bindir%/bin}"
	[[ $("$PG_CONFIG" --sharedir) == */"${WORK##*/}"/* ]] ||
		die "the server in $bindir does not work from a copy in another folder"
	export PG_CONFIG PATH=$BINDIR:$PATH
}

install_extension() {
	find_roaring
	find_judy
	say "Building for $("$PG_CONFIG" --version), $PG_CONFIG"
	install_cached "$ROOT" "$ROOT"
	overlay_server
}

# start_cluster [FOLDER]: a new one, to which psql then connects.
start_cluster() {
	export PGHOST=${1:-$WORK/cluster} PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
	"$ROOT/scripts/lib/cluster_ctl" create "$PGHOST/data" "${SERVER_SETTINGS[@]}" &&
		env "${SERVER_ENV[@]}" "$ROOT/scripts/lib/cluster_ctl" start "$PGHOST/data" "$PGHOST/log"
}

run_psql() {
	psql -X -q -v ON_ERROR_STOP=1 "$@"
}
