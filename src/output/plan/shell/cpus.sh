# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

each_cpu() {
	for range in $(echo "$1" | tr , ' '); do seq "${range%-*}" "${range#*-}"; done
}

# cpu_files BEFORE CPUS AFTER
cpu_files() {
	for cpu in $(each_cpu "$2"); do printf '%s\n' "$1$cpu$3"; done
}
