# shellcheck shell=bash
# What a lab test can use beyond tests/cli/lib.sh. README.md describes each function.

# These three are declarations, which tests/lab/run reads before it boots anything.
on() { :; }
within() { :; }
slow() { :; }

# jq takes over half a second to start in a guest, so the host judges a copy after the test.
json() {
	local copy=$KEPT/$EPOCHREALTIME
	cp "${2:-out}" "$copy.json"
	printf '%s\n' "$1" >"$copy.jq"
}

# Every window that a staged spinner or duty may be part of is saved, with their logs as they stand,
# for the host to hold to tests/cli/judge-gaps.
run() {
	local status=$1 command=$2 capture='' previous='' word log logs=(spin.[0-9]* duty.[0-9]*) extra=()
	shift 2
	[[ (-e ${logs[0]} || -e ${logs[-1]}) && $command =~ ^(scan|check|probe)$ ]] ||
		{ exits_with "$status" "$command" "$@" && return; }
	for word; do
		[ "$previous" != --save ] || capture=$word
		previous=$word
	done
	[ -n "$capture" ] || extra=(--save "${capture:=judged.tar.zst}" --save-limit 5M)
	rm -f "$capture"
	exits_with "$status" "$command" "${extra[@]}" "$@"
	[ -e "$capture" ] || return 0
	window=$KEPT/window.$EPOCHREALTIME
	mkdir "$window"
	cp "$capture" "$window/capture"
	for log in "${logs[@]}"; do
		[ ! -e "$log" ] || "$STAGE" copy-log --log "$log" >"$window/$log"
	done
}

# staged_gaps COUNT: the last window must have had at least so many to be judged by.
staged_gaps() {
	echo "$1" >"$window/least"
}

keep() {
	cp -r "$@" "$KEPT"
}

# boot_again LABVM_OPTION...: runs the test once more, in a new guest that has this one's /etc.
boot_again() {
	printf '%s\n' "$@" >"$KEPT/next-boot"
	mkdir "$KEPT/etc"
	find /etc -mindepth 1 -maxdepth 1 ! -name alternatives -exec cp -a -t "$KEPT/etc" {} +
	exit 78
}

is_first_boot() {
	[ ! -e "$KEPT/next-boot" ]
}

undo() {
	echo "${*@Q}" >>"$UNDO"
}

write_file() {
	echo "$2" >"$1"
}

set_file() {
	local old
	old=$(<"$1")
	# A file that lists its choices puts the current one in brackets.
	[[ ! $old =~ [[\(](.*)[]\)] ]] || old=${BASH_REMATCH[1]}
	# Only the first change of a file needs an undo, and some writes take seconds.
	[[ $(<"$UNDO") = *"'write_file' ${1@Q} "* ]] || undo write_file "$1" "$old"
	write_file "$1" "$2" || fail "cannot write '$2' to $1"
}

no_throttling() {
	local server
	set_file /proc/sys/kernel/sched_rt_runtime_us -1
	for server in /sys/kernel/debug/sched/fair_server/cpu*/runtime; do
		[ ! -e "$server" ] || set_file "$server" 0
	done
}

start() {
	local fifo=ready.$EPOCHREALTIME
	mkfifo "$fifo"
	(exec "$STAGE" "$@" --log "$1.$BASHPID" --ready 3 3>"$fifo" >"stage.$BASHPID") &
	# shellcheck disable=SC2034 # for the test
	pid=$!
	read -r <"$fifo" || fail "stage $* did not start"
}

finish() {
	kill "$1" 2>/dev/null || true
	wait "$1" || fail "stage process $1 failed"
}

total() {
	local name value
	while read -r name value; do
		[ "$name" != "$2" ] || { echo "$value" && return; }
	done <"stage.$1"
	fail "stage process $1 gave no '$2'"
}

irq_of() {
	local line
	line=$(grep -m 1 -E -- "$1" /proc/interrupts) || fail "no interrupt matches /$1/"
	echo $((${line%%:*}))
}

count_of() {
	local row
	read -ra row < <(grep -h "^ *$1:" /proc/interrupts /proc/softirqs)
	echo "${row[$2 + 1]}"
}

steer_loopback_to() {
	set_file /sys/class/net/lo/queues/rx-0/rps_cpus "$(printf %x $((1 << $1)))"
}
