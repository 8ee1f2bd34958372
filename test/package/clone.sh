#!/usr/bin/env bash
# A clone installs, rebuilds what a header affects, cleans up and uninstalls.

# shellcheck source=test/package/lib/install.sh
. test/package/lib/install.sh

need_tools git=git
# What is built here hardly runs, so the compiler need not take pains.
export COPT=-Og
find_server
overlay_server
make_repository "$WORK/repository"
clone=$WORK/clone

ok "git clone" git clone -q "file://$WORK/repository" "$clone"
ok "make install" make -j2 -C "$clone" install
check_installed
check_release

is "a second make does nothing" "$(must make -C "$clone" | grep -c ' -o ')" 0
touch "$clone/radixtree.h"
like "a changed header rebuilds its users" "$(make -n -C "$clone")" ' -o tidstore\.o'
ok "make uninstall" make -C "$clone" uninstall
mapfile -t folders < <(pg_config --pkglibdir --sharedir --includedir-server)
silent "leaves no file" find "${folders[@]:?}" -name '*bench_radix_tree*' -o -name 'radix_scan*'
ok "make clean" make -C "$clone" clean
silent "leaves no file" git -C "$clone" status --short --ignored
done_testing
