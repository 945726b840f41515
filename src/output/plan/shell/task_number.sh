# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# thread TID NAME, and process PID NAME: unless another task has the number by now.
thread() {
	case $(cat "/proc/$1/comm" 2>/dev/null) in
	"$2"*) task "$1" ;;
	*) complain "$2 ($1) has exited" ;;
	esac
}

process() {
	[ -z "$(thread "$@")" ] || threads_of "$1"
}
