# shellcheck shell=bash
# What every benchmark needs. It leaves the script in a scratch directory.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
: "${CORENOISE:=$TOP/build/corenoise}" "${SYNTH:=$TOP/build/tests/bench/synth/synth}"
TRACEFS=/sys/kernel/tracing
missed=0 instance=
scratch=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
cd "$scratch"

finish() {
	local status=$?

	[ ! -d "$instance" ] || rmdir "$instance"
	rm -rf "$scratch"
	exit $((status ? status : missed))
}
trap finish EXIT

skip() {
	echo "  skipped: $*"
	exit 0
}

need() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_tracing() {
	[ -w $TRACEFS/instances ] || skip "this needs root, and tracefs at $TRACEFS"
}

# ratio A B
ratio() {
	awk -v a="$1" -v b="$2" 'BEGIN {print a / b}'
}

# figure WHAT VALUE [OPERATOR TARGET]
figure() {
	local verdict=

	if [ $# = 4 ]; then
		verdict="ok      $3 $4"
		awk "BEGIN {exit !($2 $3 $4)}" || verdict="MISSED  $3 $4" missed=1
	fi
	printf '  %-66s %8.2f  %s\n' "$1" "$2" "$verdict"
}

# The least of the numbers on standard input: the run that the machine disturbed least.
least() {
	sort -g | sed -n 1p
}

# timed TIMEFORMAT COMMAND...: the sum of the times that the format names.
timed() {
	local TIMEFORMAT=$1

	shift
	{ { time "$@" >/dev/null 2>errors; } 2>&1 || { cat errors >&2 && exit 1; }; } | awk '{print $1 + $2}'
}

# cpu_seconds COMMAND...: user and system time, with its children's, at best of three.
cpu_seconds() {
	for _ in 1 2 3; do
		timed '%3U %3S' "$@"
	done | least
}

# peak_mb COMMAND...: the resident size of its biggest process.
peak_mb() {
	env time -f %M -o peak "$@" >/dev/null
	ratio "$(tail -n 1 peak)" 1024
}

# Two tasks that wake each other on one CPU, as fast as they can.
ping_pong() {
	taskset -c "$(last_cpu)" perf bench sched pipe -l "$1"
}

last_cpu() {
	sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status
}
