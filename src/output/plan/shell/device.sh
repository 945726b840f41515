# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# disks WWID FILE
disks() {
	for disk in /sys/block/*; do
		if cat "$disk/wwid" "$disk/device/wwid" 2>/dev/null | tr -d ' ' | grep -qxF -- "$1"; then
			echo "$disk$2"
		fi
	done
}

# devices_at PCI_ADDRESS DIRECTORY FILE: the disks or interfaces of a controller.
devices_at() {
	for device in "$2"/*; do
		case $(readlink -f "$device") in */"$1"/*) printf '%s\n' "$device$3" ;; esac
	done
}
