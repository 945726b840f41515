# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# irq NUMBER HANDLER: the number, unless another device has it by now.
irq() {
	case $(printf '%s\n' "$irqs" | grep "^$1[ ,]") in
	'' | *"$2"*) echo "$1" ;;
	*) complain "IRQ $1 does not belong to $2: write the plan again" ;;
	esac
}

# move_irq NUMBER HANDLER CPUS
move_irq() {
	change irq "$(irq "$1" "$2")" "$3"
	finish "the move of IRQ $1"
}
