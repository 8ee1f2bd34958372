#!/usr/bin/env bash
# The manual holds together: its examples run, its links lead somewhere, and its reference is whole.
# plan_examples.sh, scan/examples.sh and package/recipes.sh replay the other pages.
# shellcheck disable=SC2016 # the single quotes hold Perl

# shellcheck source=test/server/lib/vacuum.sh
. test/server/lib/vacuum.sh
# shellcheck source=test/examples.sh
. test/examples.sh

create_cluster 'bench_radix_tree.repeats = 1'

check_readme
like 'the example of docs/benchmarking.md runs' "$(code sql docs/benchmarking.md | replay)" 'dynahash .* baseline'
like 'and that of docs/testing-a-patch.md' "$(code sql docs/testing-a-patch.md | replay)" 'DELETE 250000'

# broken_links FILE...: prints those that lead to no file, or to no heading in it.
broken_links() {
	perl -MFile::Basename -0777 -ne '
		for my $link (/\]\(([^):]+)\)/g) {
			my ($path, $anchor) = split /#/, $link;
			$path = $path eq "" ? $ARGV : dirname($ARGV) . "/$path";
			open my $file, "<", $path or print("$ARGV: $link\n"), next;
			next unless $anchor;
			my @anchors = map { lc s/[^\w -]//gr =~ tr/ /-/r } <$file> =~ /^#+ (.*)/mg;
			print "$ARGV: $link\n" unless grep { $_ eq $anchor } @anchors;
		}' "$@"
}

printf '%s\n' '# A `title`, here' '[a](#a-title-here) [b](#none) [c](none.md) [d](page.md)' >"$work/page.md"
is 'a broken link would be found' "$(broken_links "$work/page.md" | cut -d' ' -f2 | paste -sd ' ')" '#none none.md'
silent 'and there is none' broken_links ./*.md docs/*.md

names=$(sql "WITH ours AS (SELECT * FROM pg_proc WHERE proname ~ '^bench_')
	SELECT proname::text FROM ours
	UNION SELECT unnest(proargnames) FROM ours
	UNION SELECT attname FROM ours JOIN pg_type t ON t.oid = prorettype JOIN pg_attribute ON attrelid = typrelid
	UNION SELECT split_part(name, '.', 2) FROM pg_settings, bench_stores() WHERE pg_settings.name ~ '^bench_radix_tree'")
like 'the catalog has functions, arguments, columns and settings' "$(sort <<<"$names")" 'bench_query.*max_lookups.*minblk.*one_pass_kb'
silent 'the reference names them all' comm -23 <(sort -u <<<"$names") <(grep -oE '\w+' docs/reference.md | sort -u)

ratios() { grep -oE '[0-9.]+ \[[0-9.]+, [0-9.]+\]' "$1" | sort -u; }

like 'the README has ratios' "$(ratios README.md)" '\]'
silent 'which are those of docs/performance.md' comm -23 <(ratios README.md) <(ratios docs/performance.md)
like 'and so has its chart' "$(ratios docs/summary.svg)" '\]'
silent 'which scripts/chart has kept up to date' comm -23 <(ratios docs/summary.svg) <(ratios docs/performance.md)

done_testing
