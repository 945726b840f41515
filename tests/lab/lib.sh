# shellcheck shell=bash
# What a lab test can use beyond tests/cli/lib.sh. README.md describes each function.

# These two are declarations, which tests/lab/run reads before it boots anything.
on() { :; }
within() { :; }

# jq takes over half a second to start in a guest, so the host judges a copy after the test.
json() {
	local copy=$KEPT/$EPOCHREALTIME
	cp "${2:-out}" "$copy.json"
	printf '%s\n' "$1" >"$copy.jq"
}

keep() {
	cp -r "$@" "$KEPT"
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
	[[ ! $old =~ \[(.*)\] ]] || old=${BASH_REMATCH[1]}
	undo write_file "$1" "$old"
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
	(exec "$STAGE" "$@" --ready 3 3>"$fifo" >"stage.$BASHPID") &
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
