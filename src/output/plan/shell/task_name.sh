# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# Of the comm files on standard input, the ids of those with this name, in this unit if one is given.
named() {
	xargs grep -slxF -- "$1" | while read -r file; do
		file=${file%/comm}
		if [ -z "$2" ] || grep -sqF "/$2" "$file/cgroup"; then echo "${file##*/}"; fi
	done
}

threads() {
	for tid in $(printf '%s\n' /proc/[0-9]*/task/*/comm | named "$@"); do task "$tid"; done
}

processes() {
	for pid in $(printf '%s\n' /proc/[0-9]*/comm | named "$@"); do threads_of "$pid"; done
}
