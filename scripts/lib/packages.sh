# shellcheck shell=bash
# Gets what is missing.  Servers, CRoaring, pgTAP and gnuplot go into the cache,
# which needs no rights and starts no service.  Other tools go into the system.

# need_tools COMMAND=PACKAGE...: installs the Debian package of each command
# (or file) that is missing, or says what to install.
need_tools() {
	local pair missing=() sudo=()

	for pair; do
		have "${pair%=*}" || [[ $pair == /* && -e ${pair%=*} ]] || missing+=("${pair#*=}")
	done
	((${#missing[@]} > 0)) || return 0

	((EUID == 0)) || sudo=(sudo -n)
	if ! have apt-get || ! "${sudo[@]}" true 2>/dev/null; then
		die "please install ${missing[*]} (on Debian or Ubuntu: sudo apt-get install ${missing[*]})"
	fi
	say "Installing ${missing[*]} with apt-get"
	# apt-get does not wait for another of its kind.
	locked "$CACHE/apt-get" quietly "${sudo[@]}" sh -c 'apt-get update
		DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"' - "${missing[@]}" ||
		die "could not install ${missing[*]}"
}

# conda_prefix DIR PACKAGE...: makes sure that DIR holds conda-forge's packages.
conda_prefix() { cached "$1" create_conda_prefix "$@"; }

create_conda_prefix() {
	local conda
	conda=$(type -P micromamba || type -P mamba || type -P conda) || return
	say "Installing ${*:2} from conda-forge into $1"
	quietly "$conda" create -q -y -p "$1" --override-channels -c conda-forge "${@:2}"
}

# private_apt apt-get|apt-cache ARGUMENT...: with package lists of our own.
private_apt() {
	"$1" -o Dir::State::Lists="$CACHE/apt/lists" -o Dir::Cache="$CACHE/apt" \
		-o Debug::NoLocking=1 "${@:2}"
}

# Prints the newest major version of PostgreSQL that the distribution offers.
distribution_version() {
	have apt-get && mkdir -p "$CACHE/apt/lists/partial" || return
	locked "$CACHE/apt" quietly private_apt apt-get update || true
	private_apt apt-cache pkgnames postgresql-server-dev- | grep -oE '[0-9]+$' | sort -n | tail -1
}

# unpack_packages DIR PACKAGE...: the files of the distribution's packages, and of the
# libraries that the first needs and this machine lacks.  %v is distribution_version.
unpack_packages() {
	local dir=$1 version packages=("${@:2}")

	version=$(distribution_version) && mkdir -p "$dir/debs" || return
	packages=("${packages[@]//%v/$version}")
	mapfile -t -O ${#packages[@]} packages < <(private_apt apt-get install -s --no-install-recommends "${packages[0]}" |
		awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
	say "Unpacking the distribution's ${packages[*]} into $dir"
	(cd "$dir/debs" && quietly private_apt apt-get download "${packages[@]}") &&
		printf '%s\0' "$dir"/debs/*.deb | xargs -0 -I{} dpkg-deb -x {} "$dir" && rm -r "$dir/debs"
}

# need_unpacked DIR PACKAGE...
need_unpacked() { cached "$1" unpack_packages "$@"; }

# use_libraries DIR: lets programs find the libraries unpacked there.
use_libraries() {
	local arch
	arch=$("${CC:-cc}" -print-multiarch)
	export LD_LIBRARY_PATH=$1/usr/lib/$arch:$1/lib/$arch${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Lets the build find CRoaring 4.3 or later, if it can be had.  It is optional.
find_roaring() {
	local path
	path=${PKG_CONFIG_PATH:-}:$("$PG_CONFIG" --libdir)/pkgconfig

	[[ ${WITH_ROARING:-} != no ]] || return 0
	if ! (need_tools pkg-config=pkg-config); then
		say "Without pkg-config, the roaring store is left out."
	elif PKG_CONFIG_PATH=$path pkg-config --exists 'roaring >= 4.3'; then
		return
	elif conda_prefix "$CACHE/croaring" 'croaring>=4.3'; then
		export PKG_CONFIG_PATH=$CACHE/croaring/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
	else
		say "CRoaring 4.3 or later was not found, so the roaring store is left out."
	fi
}

# Installs the Judy library, if it can be had.  It is optional too.
find_judy() {
	[[ ${WITH_JUDY:-} == no ]] || (need_tools /usr/include/Judy.h=libjudy-dev) ||
		say "Without the Judy library, the judy structure is left out."
}

# pgTAP is plain SQL, so the script of any installation suits every server.
pgtap_script() {
	local file
	for file in "$("$PG_CONFIG" --sharedir)"/extension/pgtap--*.sql \
		{"$CACHE/pgtap",}/usr/share/postgresql/*/extension/pgtap--*.sql; do
		if [[ -f $file && ${file##*/} != *--*--* ]]; then
			echo "$file"
			return
		fi
	done
	return 1
}

# Makes pgtap_script and pg_prove work.
need_pgtap() {
	if pgtap_script >/dev/null && have pg_prove; then return; fi
	need_unpacked "$CACHE/pgtap" libtap-parser-sourcehandler-pgtap-perl postgresql-%v-pgtap ||
		die "please install pgTAP and pg_prove (https://pgtap.org/documentation.html#installation)"
	export PATH=$PATH:$CACHE/pgtap/usr/bin PERL5LIB=$CACHE/pgtap/usr/share/perl5${PERL5LIB:+:$PERL5LIB}
}

need_report_tools() {
	need_tools python3=python3
	if have gnuplot; then return; fi
	need_unpacked "$CACHE/gnuplot" gnuplot-nox || die "please install gnuplot"
	[[ -e $CACHE/gnuplot/usr/bin/gnuplot ]] || ln -sf gnuplot-nox "$CACHE/gnuplot/usr/bin/gnuplot"
	use_libraries "$CACHE/gnuplot"
	export PATH=$PATH:$CACHE/gnuplot/usr/bin
}

# prepare_report DIR: whatever could spoil the report should do so before the long wait.
prepare_report() {
	if ! mkdir -p "$1" || [[ ! -w $1 ]]; then
		die "cannot write to the folder \"$1\""
	fi
	need_report_tools
}
