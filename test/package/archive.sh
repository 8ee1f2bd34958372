#!/usr/bin/env bash
# The archive of "make dist" installs with plain make, and passes its tests.

# shellcheck source=test/package/lib/install.sh
. test/package/lib/install.sh

need_tools git=git unzip=unzip python3=python3
find_server
overlay_server
make_repository "$WORK/repository"

name=$(python3 -c 'import json; print("{name}-{version}".format(**json.load(open("META.json"))))')
ok "make dist" make -C "$WORK/repository" dist
ok "the archive is named after META.json" unzip -q "$WORK/repository/$name.zip" -d "$WORK"
ok "and holds it" cmp META.json "$WORK/$name/META.json"
rm -rf "$WORK/repository"

ok "make" make -j2 -C "$WORK/$name"
ok "make install" make -C "$WORK/$name" install
check_installed
check_release
ok "make installcheck" make -C "$WORK/$name" installcheck
done_testing
