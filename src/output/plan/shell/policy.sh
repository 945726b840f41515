# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

get_policy() {
	is_alive "$1" && echo "$(field "${1%@*}" 39 | tr 01235 ofrbi):$(field "${1%@*}" 38)"
}

set_policy() {
	chrt "-${2%:*}" -p "${2#*:}" "${1%@*}"
}

get_state() {
	is_alive "$1" && if [ "$(field "${1%@*}" 1)" = T ]; then echo STOP; else echo CONT; fi
}

# A signal takes a moment to arrive.
set_state() {
	kill "-$2" "${1%@*}" && sleep 1
}
