# shellcheck shell=bash
# TAP for the tests written in bash.  Call done_testing last: a script that
# stops early prints no plan, and so fails.

tap_count=0

# ok NAME COMMAND...: the command succeeds.  Its output is shown if it does not.
ok() {
	local output
	tap_count=$((tap_count + 1))
	if output=$("${@:2}" 2>&1); then
		echo "ok $tap_count - $1"
	else
		echo "not ok $tap_count - $1"
		echo "# ${output//$'\n'/$'\n'# }" >&2
	fi
}

tap_equal() {
	printf '     got: %s\nexpected: %s\n' "$1" "$2"
	[[ $1 == "$2" ]]
}

tap_match() {
	printf '     got: %s\nexpected: /%s/\n' "$1" "$2"
	[[ $1 =~ $2 ]]
}

# is NAME GOT EXPECTED
is() { ok "$1" tap_equal "$2" "$3"; }

# like NAME GOT REGEX
like() { ok "$1" tap_match "$2" "$3"; }

# fails NAME STATUS REGEX COMMAND...: it exits with STATUS, and says why.
fails() {
	local output status=0
	output=$("${@:4}" 2>&1) || status=$?
	like "$1" "status $status: $output" "^status $2: .*$3"
}

# skip NAME REASON
skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count - $1 # SKIP $2"
}

# skip_all REASON: ends a test that cannot run here.
skip_all() {
	echo "1..0 # SKIP $1"
	exit 0
}

done_testing() {
	echo "1..$tap_count"
}
