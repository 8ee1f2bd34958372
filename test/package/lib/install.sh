# shellcheck shell=bash
# Shared by the tests of installing.  Each gets a private copy of the server,
# so that a plain "make install" leaves the real one alone.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/cluster.sh
. scripts/lib/cluster.sh
# shellcheck source=test/tap.sh
. test/tap.sh
# shellcheck source=test/examples.sh
. test/examples.sh

make_work_dir

# A repository of the source as it is now, committed or not.
make_repository() {
	copy_source "$1"
	git -C "$1" init -q
	git -C "$1" add -A
	git -C "$1" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm test
}

check_installed() {
	ok "the headers keep their folders" \
		diff -r radixtree "$(pg_config --includedir-server)/extension/bench_radix_tree/radixtree"
	start_cluster
	is "bench_vacuum runs" "$(run_psql -At -c 'CREATE EXTENSION bench_radix_tree' \
		-c "SELECT dead_tids FROM bench_vacuum('dense', '{tidstore}', blocks => 1000)")" 113000
	ok "radix_scan is this installation's own" test ! -L "$(pg_config --pkglibdir)/radix_scan.so"
	like "and runs" "$(run_psql -At -c "LOAD 'radix_scan'" -c 'SET radix_scan.mode = always' \
		-c 'SET enable_seqscan = off' -c 'SET enable_indexscan = off' \
		-c 'EXPLAIN ANALYZE SELECT relname FROM pg_class WHERE oid = 1259')" 'RadixBitmapScan.*Exact Heap Blocks: 1'
}

# After check_installed.  test/upgrade/ begins with those releases' own libraries.
check_release() {
	local release

	check_readme
	for release in 1.0 1.1; do
		must createdb "from_$release"
		is "a database of $release updates" "$(run_psql -At -d "from_$release" \
			-c "CREATE EXTENSION bench_radix_tree VERSION '$release'" -c 'ALTER EXTENSION bench_radix_tree UPDATE' \
			-c "SELECT max(rows) FROM bench_query('SELECT 1')")" 1
	done
}
