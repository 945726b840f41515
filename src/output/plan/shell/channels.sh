# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# The present numbers follow the largest ones.
channels() {
	text=$(ethtool -l "${1##*/}") && echo "$text" | sed -n "s/^$2:[[:space:]]*//p" | tail -n 1
}

get_channels() {
	channels "$1" Combined
}

set_channels() {
	ethtool -L "${1##*/}" combined "$2"
}

get_rx_channels() {
	channels "$1" RX
}

set_rx_channels() {
	ethtool -L "${1##*/}" rx "$2"
}
