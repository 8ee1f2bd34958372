# shellcheck shell=bash
# Shared by the tests of what users of 1.0 were promised.  Leaves that release's
# source in $OLD, and the release installed in a private copy of the server.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/cluster.sh
. scripts/lib/cluster.sh
# shellcheck source=test/tap.sh
. test/tap.sh

RELEASE_1_0=1b106f4c1ce2000a25d019565608e8ec762b14cc

if ! git cat-file -e "$RELEASE_1_0^{commit}" 2>/dev/null; then
	skip_all "release 1.0 is built from the git history, which is not here"
fi

make_work_dir
OLD=$WORK/1.0
mkdir "$OLD"
git archive "$RELEASE_1_0" | tar -C "$OLD" -x --no-same-owner

find_server
find_roaring
REAL_PG_CONFIG=$PG_CONFIG

# install_source DIR NAME: "make install", over whatever is there.
install_source() {
	PG_CONFIG=$REAL_PG_CONFIG install_cached "$@"
}

# Warnings that a later compiler finds in a past release are not ours to mend.
COPT='' install_source "$OLD" "$RELEASE_1_0"
overlay_server
