# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# The kernel hands out the negative priorities itself.
get_swap() {
	awk -v name="$1" '$1 == name { state = $NF < 0 ? "on" : $NF } END { print state == "" ? "off" : state }' /proc/swaps
}

set_swap() {
	case $2 in
	on | off) "swap$2" "$1" ;;
	*) swapon -p "$2" "$1" ;;
	esac
}
