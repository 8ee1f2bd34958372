# shellcheck shell=bash
# The line that scripts/test prints for each test, and the lines that close a run.

# result_line NAME ok|FAILED|skipped SECONDS [WHAT_WAS_SKIPPED]
result_line() {
	printf '%-43s %-8s%4d s%s\n' "$1" "$2" "$3" "${4:+  ($4)}"
}

# tally LABEL COMMAND...: runs it, and adds the result lines that it prints to
# $WORK/results.  If it fails and blames no test, it is the failure itself.
tally() {
	local log=$WORK/$1.log start=$SECONDS

	if ! "${@:2}" 2>&1 | tee "$log" && ! grep -qE '^\S+ +FAILED +[0-9]+ s' "$log"; then
		result_line command FAILED $((SECONDS - start)) >>"$log"
	fi
	sed -nE "s/^\S+ +(ok|FAILED|skipped) +[0-9]+ s/$1:&/p" "$log" >>"$WORK/results"
}

# Sums up $WORK/results, and fails if a test did.
summarize() {
	awk '
		{ count[$2]++ }
		$2 == "FAILED" { failed = failed " " $1 }
		$2 != "FAILED" && match($0, /\(.*/) {
			why = substr($0, RSTART)
			skipped[why] = skipped[why] " " $1
		}
		END {
			if (failed) print "Failed:" failed
			printf "%d passed, %d failed", count["ok"], count["FAILED"]
			print count["skipped"] ? ", " count["skipped"] " skipped" : ""
			for (why in skipped) list = list (list ? ";" : "") skipped[why] " " why
			if (list) print "Skipped:" list
			exit failed != ""
		}' "$WORK/results"
}
