# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

get_allowed_cpus() {
	text=$(systemctl show --value -p AllowedCPUs "$1") && echo "$text" | tr ' ' ,
}

set_allowed_cpus() {
	systemctl set-property --runtime "$1" "AllowedCPUs=$2"
}

get_service() {
	if systemctl -q is-active "$1"; then echo start; else echo stop; fi
}

set_service() {
	systemctl "$2" "$1"
}
