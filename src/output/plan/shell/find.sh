# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034

seconds() {
	cut -d . -f 1 /proc/uptime 2>/dev/null || date +%s
}
patience=$(($(seconds) + 10)) again=''

# Runs a search. At boot a device or a task may be late, so all searches share a short wait.
search() {
	while found=$("$@"); [ -z "$found" ] && [ "$(seconds)" -lt "$patience" ]; do
		sleep 1
		again=yes
	done
	[ -n "$found" ] || complain "found nothing for: $*"
	printf '%s\n' "$found"
}
