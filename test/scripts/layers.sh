#!/usr/bin/env bash
# Includes point one way, and the check of that notices when they do not.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/packages.sh
. scripts/lib/packages.sh
# shellcheck source=test/tap.sh
. test/tap.sh

need_tools python3=python3
make_work_dir
copy_source "$WORK/source"
cd "$WORK/source"

# with_include FILE HEADER: checks a new file that includes it.
with_include() {
	mkdir -p "$(dirname "$1")"
	echo "#include \"$2\"" >"$1"
	python3 -B scripts/lib/layers.py "$1"
}

mapfile -t files < <(find . -name test -prune -o -name scripts -prune -o -name docs -prune -o -name '*.[ch]' -printf '%P\n')
ok 'the source keeps to its layers' python3 -B scripts/lib/layers.py "${files[@]}"
ok 'downwards' with_include bench/tree/new.c bench/harness/pass.h
ok "the server's header of the same name" with_include radixtree/new.h access/tidstore.h
fails 'upwards' 1 'new.c:1: bench/rivals must not include bench/harness/pass.h' with_include bench/rivals/new.c bench/harness/pass.h
fails 'by a relative path' 1 'must not include tidstore.h' with_include radixtree/new.h ../tidstore.h
fails 'one benchmark in another' 1 'bench/tree must not' with_include bench/tree/new.c bench/btree/copy.h
fails 'the harness in the advice' 1 'advice must not' with_include advice/new.c bench/harness/race.h
fails 'a rival in the advice' 1 'advice must not' with_include advice/new.c bench/rivals/store.h
fails 'an unknown folder' 1 'has no place' with_include misc/new.c common/compat.h
done_testing
