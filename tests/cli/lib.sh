# shellcheck shell=bash
# Assertions for the command-line tests and the lab. They work on the files "out" and "err".

set -E
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR

fail() {
	echo "$*" >&2
	[ ! -s out ] || { echo '--- standard output' && head -n 80 out; } >&2
	[ ! -s err ] || { echo '--- standard error' && head -n 20 err; } >&2
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

need_shared() {
	[ -d "$SHARED/corpus" ] || skip "there is no ../shared beside the project"
}

# Copies what is JSON, of "out" and the file after -o, for tests/cli/run to validate at its end.
collect_json() {
	local file files=(out) first
	while [ $# -gt 1 ]; do
		[[ $1 != -o && $1 != --output ]] || files+=("$2")
		shift
	done
	for file in "${files[@]}"; do
		if [[ $file != /dev/* && -f $file ]] && read -rn 1 first <"$file" && [ "$first" = '{' ]; then
			cp "$file" "$COLLECTED_JSON.${EPOCHREALTIME}"
		fi
	done
}

# exits_with STATUS ARGUMENT...: corenoise must exit with that status.
exits_with() {
	local want=$1 got=0
	shift
	"$CORENOISE" "$@" >out 2>err || got=$?
	[ "$got" = "$want" ] || fail "corenoise $*: exit status $got, not $want"
	[[ -z ${COLLECTED_JSON-} || $got = 2 ]] || collect_json "$@"
}

# The same; the lab adds to it.
run() {
	exits_with "$@"
}

# has FILE REGEX, lacks FILE REGEX
has() {
	grep -qaE -- "$2" "$1" || fail "$1 lacks /$2/"
}

lacks() {
	[ -e "$1" ] || fail "$1 does not exist"
	! grep -qaE -- "$2" "$1" || fail "$1 has /$2/"
}

# json FILTER [FILE]: jq must find the filter true.
json() {
	[ "$(jq "$1" "${2:-out}")" = true ] || fail "not true of ${2:-out}: $1"
}

# refused STATUS REGEX ARGUMENT...: no report, and one line that gives the reason.
refused() {
	local status=$1 reason=$2
	shift 2
	run "$status" "$@"
	has err "$reason"
	[ "$(wc -l <err)" = 1 ] || fail "corenoise $*: the error is not one line"
	[ ! -s out ] || fail "corenoise $*: wrote a report as well as an error"
}
