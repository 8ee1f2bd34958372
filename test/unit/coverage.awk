# Sums up the output of "gcov --stdout" for the files under "top", and fails if
# under "minimum" percent of their lines ran.  A line of a header counts once,
# and has run if it did so in any file or build that includes it.

BEGIN { FS = ":" }

$3 == "Source" && $2 == 0 {
	file = index($4, top) == 1 ? substr($4, length(top) + 1) : ""
	sub(/^.*\/\.\.\//, "", file)
}

file != "" && $1 ~ /^ *([0-9]+\*?|#####)$/ {
	ran[file, $2 + 0] += $1 !~ /#/
	if ($2 + 0 > last_line[file])
		last_line[file] = $2 + 0
}

function report(file,    line, lines, covered, missed) {
	for (line = 1; line <= last_line[file]; line++) {
		if (!((file, line) in ran))
			continue
		lines++
		if (ran[file, line] > 0)
			covered++
		else
			missed = missed " " line
	}
	printf "%-32s %5d of %5d%s\n", file, covered, lines,
		missed ? "  not run:" missed : "" | "sort"
	all_lines += lines
	all_covered += covered
}

END {
	for (file in last_line)
		report(file)
	close("sort")
	percent = all_lines > 0 ? 100 * all_covered / all_lines : 0
	printf "%-32s %5d of %5d  %.1f%% (at least %d%% required)\n", "all lines",
		all_covered, all_lines, percent, minimum
	exit percent < minimum
}
