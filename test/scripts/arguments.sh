#!/usr/bin/env bash
# The scripts refuse a bad command line before they set anything up.

set -euo pipefail
# shellcheck source=test/tap.sh
. test/tap.sh

for script in bench chart costs test lint noise patch-postgres vacuum; do
	like "$script --help" "$("scripts/$script" --help)" "Usage: scripts/$script"
	fails "$script, unknown option" 2 'unknown option "--fast"' "scripts/$script" --fast
done
like "from another folder" "$(cd test && ../scripts/bench --help)" Usage:

like "with CDPATH" "$(CDPATH=. scripts/bench --help)" Usage:
link=$(mktemp -d)/bench
trap 'rm -r "${link%/*}"' EXIT
ln -s "$PWD/scripts/bench" "$link"
like "through a link" "$("$link" --help)" Usage:

# Root's cache does not depend on HOME, so pose as somebody else.
# shellcheck disable=SC2016 # for the inner shell
like "with no HOME" "$(env -i PATH="$PATH" EUID=1000 bash -c '. scripts/lib/common.sh && echo "$EUID $CACHE"')" \
	'^1000 /.*\.cache/bench_radix_tree$'

for option in --only --stores --store --baseline --patch --repeats --report --pg; do
	fails "$option with no value" 2 "$option needs a value" scripts/bench $option
	fails "$option before another option" 2 "$option needs a value" scripts/bench $option --full
done
fails "vacuum, an option with no value" 2 '--source needs a value' scripts/vacuum --source
fails "vacuum, unknown case" 2 'no case is named "uid": choose from' scripts/vacuum --only uuids,uid
fails "vacuum, too few rounds for an interval" 2 '--rounds needs a number' scripts/vacuum --rounds 5
fails "vacuum, no number" 2 '--scale needs a number' scripts/vacuum --scale nan
fails "vacuum, no source" 1 'neither a source tree of PostgreSQL nor a tarball' scripts/vacuum --source none
fails "vacuum, one side only" 2 '--baseline and --candidate go together' scripts/vacuum --candidate test
fails "vacuum, no server" 1 '"test" is not a source tree of PostgreSQL, a tarball or an installed server' \
	scripts/vacuum --baseline test --candidate test
fails "vacuum, no setup file" 2 'cannot read "none.sql"' scripts/vacuum --setup none.sql
fails "vacuum, a setup file in UTF-16" 2 'is not text in UTF-8' scripts/vacuum --setup <(echo 'SELECT 1' | iconv -t UTF-16)
fails "vacuum, memory that is no size" 2 '--work-mem needs a size' scripts/vacuum --work-mem "1MB'; --"
fails "patch-postgres, no folder" 2 'name one folder' scripts/patch-postgres
fails "patch-postgres, another folder" 1 'not an unpacked source tree' scripts/patch-postgres test
fails "unknown section" 2 'no section is named "tre": choose from vacuum tree' scripts/bench --only vacuum,tre
fails "no section" 2 '--only needs a value' scripts/bench --only ,
fails "quotes among the stores" 2 '--stores needs names' scripts/bench --stores "x'"
fails "no repeats" 2 '--repeats needs a number' scripts/bench --repeats 0
fails "--compare with one file" 2 'takes two files' scripts/bench --compare a.csv
fails "--compare with an option" 2 'takes two files' scripts/bench --full --compare a.csv b.csv
fails "quotes in the baseline" 2 '--baseline needs the name of one store' scripts/bench --baseline "x'"
fails "two baselines" 2 '--baseline needs the name of one store' scripts/bench --baseline array,intset
fails "--patch with a baseline" 2 'goes only with' scripts/bench --patch radixtree.h --baseline array
fails "--patch with another section" 2 'no benchmark of --patch is named "table": choose from tree vacuum random_keys' \
	scripts/bench --patch radixtree.h --only fanout_4,table
for option in --store --patch; do
	file=${link%/*}/file
	fails "$option, no such file" 1 'cannot read the file "none"' scripts/bench $option none
	fails "$option, a folder" 1 'cannot read the file "test"' scripts/bench $option test
	: >"$file"
	fails "$option, an empty file" 1 'is empty' scripts/bench $option "$file"
	iconv -t UTF-16 radixtree.h >"$file"
	fails "$option, UTF-16" 1 'save it in UTF-8' scripts/bench $option "$file"
	diff -u radixtree.h tidstore.h >"$file" || true
	fails "$option, a diff" 1 'is a diff' scripts/bench $option "$file"
done
fails "--report on --btree" 2 'does not cover' scripts/bench --btree --report x
fails "--report into a file" 1 'cannot write to the folder "Makefile"' scripts/bench --report Makefile

for script in bench test; do
	fails "$script, old version" 2 'from 14 to 18' "scripts/$script" --pg 13
	fails "$script, no such PG_CONFIG" 1 '"/no/pg_config", which is not a program' \
		env PG_CONFIG=/no/pg_config "scripts/$script"
	fails "$script, PG_CONFIG with no server" 1 'no server or no server headers' \
		env PG_CONFIG=true "scripts/$script"
done

fails "--source with no value" 2 '--source needs a source tree' scripts/test --source
fails "--source that is not there" 1 'neither a source tree of PostgreSQL nor a tarball' scripts/test --source nowhere
fails "--source that is no archive" 1 'cannot unpack .*Makefile' \
	env BENCH_RADIX_TREE_CACHE="${link%/*}" scripts/test --source Makefile regress
fails "--cassert with another version" 2 'give --source and no --pg' scripts/test --cassert --pg 17
is "--cassert takes the server's suites" "$(cut -d/ -f1 <(scripts/test --cassert --list) | uniq | paste -sd ' ')" \
	'module scan server pgtap regress isolation'
fails "unknown test" 2 'no suite or test is named "nothing"' scripts/test nothing
is "a test by name" "$(scripts/test --list server_order)" scripts/server_order
is "a test by suite and name" "$(scripts/test --list scripts/arguments)" scripts/arguments
is "a suite" "$(scripts/test --list package)" "$(printf 'package/%s\n' archive build clone debian recipes)"
is "slow suites wait to be named" "$(cut -d/ -f1 <(scripts/test --list) | uniq | xargs)" 'unit module scan server pgtap regress isolation'
is "or for --all" "$(cut -d/ -f1 <(scripts/test --all --list) | uniq | wc -l)" 15
fails "no jobs" 2 '--jobs needs a number' scripts/test --jobs 0
done_testing
