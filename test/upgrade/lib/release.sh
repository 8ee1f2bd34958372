# shellcheck shell=bash
# Shared by the tests of what users of $RELEASE, at $COMMIT, were promised.  Leaves
# that release's source in $OLD, and the release installed in a private copy of the server.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/cluster.sh
. scripts/lib/cluster.sh
# shellcheck source=test/tap.sh
. test/tap.sh

if ! git cat-file -e "$COMMIT^{commit}" 2>/dev/null; then
	skip_all "release $RELEASE is built from the git history, which is not here"
fi

make_work_dir
OLD=$WORK/$RELEASE
mkdir "$OLD"
git archive "$COMMIT" | tar -C "$OLD" -x --no-same-owner

find_server
(($(server_version "$PG_CONFIG") <= 18)) || skip_all "release $RELEASE does not build on this server"
find_roaring
REAL_PG_CONFIG=$PG_CONFIG

# install_source DIR NAME: "make install", over whatever is there.
install_source() {
	PG_CONFIG=$REAL_PG_CONFIG install_cached "$@"
}

# Warnings that a later compiler finds in a past release are not ours to mend.
COPT='' install_source "$OLD" "$COMMIT"
overlay_server
