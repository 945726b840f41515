# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# The last assignment counts, so a ban is added at the end, and the owner's stays where it is.
get_ban() {
	text=$(cat "$1") && printf '%s\n' "$text" | sed -n 's/^ *\(export \)*IRQBALANCE_BANNED_CPUS=//p' | tail -n 1
}

set_ban() {
	if [ -n "$restoring" ]; then
		last=$(grep -n '^IRQBALANCE_BANNED_CPUS=' "$1" | tail -n 1)
		[ -z "$last" ] || sed -i "${last%%:*}d" "$1" || return
	fi
	if [ "$(get_ban "$1")" != "$2" ]; then
		[ -z "$(tail -c 1 "$1")" ] || echo >>"$1"
		printf 'IRQBALANCE_BANNED_CPUS=%s\n' "$2" >>"$1" || return
	fi
	if [ -d /run/systemd/system ]; then
		systemctl try-restart irqbalance
	elif grep -sqx irqbalance /proc/[0-9]*/comm; then
		service irqbalance restart
	fi
}
