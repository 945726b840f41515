# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034

deadline=$(($(date +%s) + 10)) again=''

# Runs a search. At boot a device or a task may be late, so all searches share a short wait.
search() {
	for try in $(seq 10); do
		found=$("$@")
		if [ -n "$found" ] || [ "$(date +%s)" -ge "$deadline" ]; then break; fi
		sleep 1
		again=yes
	done
	[ -n "$found" ] || complain "found nothing for: $*"
	printf '%s\n' "$found"
}
