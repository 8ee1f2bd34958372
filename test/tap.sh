# shellcheck shell=bash
# TAP for the tests written in bash.  Call done_testing last: a script that
# stops early prints no plan, and so fails.

tap_count=0
tap_stderr=$(readlink /proc/self/fd/2)

# A file with no name, in which subshells leave word of their failures too.
tap_file=$(mktemp)
exec {tap_failures}>>"$tap_file"
rm "$tap_file"

# must COMMAND...: if it fails, so does the test, even from within $(...) or a
# pipe.  A caller that redirects the messages is taken to expect the failure.
must() {
	local status=0
	"$@" || status=$?
	if ((status != 0)) && [[ $(readlink /proc/self/fd/2) == "$tap_stderr" ]]; then
		echo "status $status: $*" >&"$tap_failures"
	fi
	return $status
}

# The redirection by "ok" is no sign that a failure is expected.
tap_run() {
	tap_stderr=$(readlink /proc/self/fd/2)
	"$@"
}

# ok NAME COMMAND...: the command succeeds.  Its output is shown if it does not.
ok() {
	local output
	tap_count=$((tap_count + 1))
	if output=$(tap_run "${2:?no command}" "${@:3}" 2>&1); then
		echo "ok $tap_count - $1"
	else
		echo "not ok $tap_count - $1"
		echo "# ${output//$'\n'/$'\n'# }" >&2
	fi
}

# A command that fails leaves an empty value, so these two accept none.
tap_equal() {
	printf '     got: %s\nexpected: %s\n' "$1" "$2"
	[[ $2 == *[![:space:]]* ]] || { echo 'To expect nothing, use "silent".' && return 1; }
	[[ $1 == "$2" ]]
}

tap_match() {
	printf '     got: %s\nexpected: /%s/\n' "$1" "$2"
	[[ -n $1 && -n $2 && $1 =~ $2 ]]
}

# is NAME GOT EXPECTED
is() { ok "$1" tap_equal "$2" "$3"; }

# like NAME GOT REGEX
like() { ok "$1" tap_match "$2" "$3"; }

# silent NAME COMMAND...: it succeeds, and prints nothing.
silent() {
	local output status=0
	output=$("${@:2}" 2>&1) || status=$?
	is "$1" "status $status: $output" 'status 0: '
}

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

tap_show_failures() {
	cat "/dev/fd/$tap_failures"
	return 1
}

done_testing() {
	[[ ! -s /dev/fd/$tap_failures ]] || ok 'no command failed unnoticed' tap_show_failures
	((tap_count > 0)) || ok 'something was tested' false
	echo "1..$tap_count"
}
