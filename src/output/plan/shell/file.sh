# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# The choice in brackets, or the first word.
get_file() {
	text=$(cat "$1") && printf '%s\n' "$text" | sed -e 's/.*\[\(.*\)\].*/\1/' -e 's/[[:space:]].*//' -e q
}

# The shell's own printf hides the kernel's reason for a refusal.
set_file() {
	env printf '%s\n' "$2" >"$1"
}

get_mask() {
	cat "$1_requested" 2>/dev/null || cat "$1"
}

set_mask() {
	set_file "$@"
}
