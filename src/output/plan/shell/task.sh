# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# field TID N, counting from the state in /proc/TID/stat.
field() {
	tr '\n' ' ' 2>/dev/null <"/proc/$1/stat" | sed 's/.*) //' | cut -d ' ' -f "$2"
}

# A task is TID@START_TIME, since its number alone may be reused.
task() {
	echo "$1@$(field "$1" 20)"
}

threads_of() {
	for thread in "/proc/$1/task"/*; do task "${thread##*/}"; done
}

is_alive() {
	[ -n "${1#*@}" ] && [ "$(task "${1%@*}")" = "$1" ] || return 3
}

get_affinity() {
	is_alive "$1" && sed -n 's/^Cpus_allowed_list:[[:space:]]*//p' "/proc/${1%@*}/status"
}

set_affinity() {
	taskset -pc "$2" "${1%@*}" >/dev/null || ! is_alive "$1"
}
