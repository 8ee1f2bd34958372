# shellcheck shell=bash
# Shared by the scripts: messages, the cache, the work folder and its clean-up.

set -euo pipefail
umask 022

# These would change what cd, tar, make, PGXS or git do, and nobody sets them for us.
unset CDPATH POSIXLY_CORRECT TAR_OPTIONS MAKEFLAGS GNUMAKEFLAGS MAKEFILES MAKELEVEL \
	DESTDIR VPATH PROFILE GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
set +o noclobber +o noglob

# PGSERVICE, PGHOSTADDR and the like could lead to the user's own cluster.
for variable in "${!PG@}"; do
	[[ $variable == PG_* ]] || unset "$variable"
done

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034
CORES=$(nproc)

# Root's home is closed to the user that the server runs as.
if [[ -n ${BENCH_RADIX_TREE_CACHE:-} ]]; then
	CACHE=$BENCH_RADIX_TREE_CACHE
	[[ $CACHE == /* ]] || CACHE=$PWD/$CACHE
elif ((EUID == 0)); then
	CACHE=/var/cache/bench_radix_tree
else
	# With no HOME, a tilde is the folder that the password file names.
	[[ -n ${HOME:-} ]] || unset HOME
	CACHE=${XDG_CACHE_HOME:-~/.cache}/bench_radix_tree
fi

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

die() {
	say "${0##*/}: $*"
	exit 1
}

usage_error() {
	say "${0##*/}: $*"
	say "Try \"$0 --help\"."
	exit 2
}

# Prints the comment that opens the running script.
show_help() {
	sed -n '2,/^$/s/^# \{0,1\}//p' "$0"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		say "$output"
		return 1
	}
}

# locked PATH COMMAND...: keeps other runs away from a part of the cache.
locked() {
	mkdir -p "$(dirname "$1")" || die "cannot write to $CACHE: set BENCH_RADIX_TREE_CACHE"
	{ flock 7 && "${@:2}"; } 7>"$1.lock"
}

# cached DIR COMMAND...: unless an earlier run has filled DIR, calls COMMAND to fill it.
cached() {
	[[ -e $1/.complete ]] || locked "$1" fill_once "$@"
}

fill_once() {
	[[ -e $1/.complete ]] || { rm -rf "$1" && "${@:2}" && touch "$1/.complete"; }
}

# copy_source DIR [FROM]: the checkout, less what a build leaves, with its file times.
copy_source() {
	mkdir -p "$1"
	tar -C "${2:-$ROOT}" -c --format=posix --exclude=.git --exclude=build \
		--exclude=results --exclude=output_iso --exclude='*.[od]' \
		--exclude='*.so' . | tar -C "$1" -x --no-same-owner
	chmod -R u+w,go+rX "$1"
}

# Runs a command as the owner of the cluster: the server refuses to be root.
as_server_user() {
	if ((EUID == 0)); then
		local user=nobody
		if id postgres &>/dev/null; then user=postgres; fi
		(cd "${WORK:-/}" && setpriv --reuid="$user" --regid="$(id -g "$user")" \
			--clear-groups env HOME="${WORK:-/}" USER="$user" LOGNAME="$user" "$@")
	else
		(cd "${WORK:-/}" && "$@")
	fi
}

# private_dir DIR: a new folder that only the server's user may enter.
private_dir() {
	mkdir -m 700 "$1"
	if ((EUID == 0)); then chown "$(as_server_user id -u)" "$1"; fi
}

# Creates $WORK, which goes away with everything that runs in it when we exit.
make_work_dir() {
	local base=${TMPDIR:-/tmp}

	# A socket's path has room for about 100 bytes, and make cannot quote.
	if [[ ! $base =~ ^/[[:alnum:]/._-]{1,30}$ ]] || ! as_server_user test -w "$base"; then
		base=/tmp
	fi
	trap clean_up EXIT
	trap 'exit 130' INT
	WORK=$(mktemp -d "${base%/}/radix.XXXXXX")
	chmod 755 "$WORK"
}

# end_children PID: terminates that process's descendants.
end_children() {
	local child
	# shellcheck disable=SC2013 # the words are numbers
	for child in $(grep -lsx "PPid:.$1" /proc/[0-9]*/status | cut -d/ -f3); do
		end_children "$child"
		kill "$child" 2>/dev/null || true
	done
}

clean_up() {
	local pid_file

	trap '' INT TERM HUP PIPE
	[[ -n $WORK ]] || return 0
	end_children $$

	# Besides our own cluster, an interrupted test may have left some.
	while read -r pid_file; do
		as_server_user "$BINDIR/pg_ctl" stop -s -m immediate -D "${pid_file%/*}" || true
	done < <(find "$WORK" -name postmaster.pid)
	rm -rf "$WORK"
}

WORK=
BINDIR=
