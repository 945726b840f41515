# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154

# irqs_ending TEXT [PCI_ADDRESS]: those with a handler whose name ends so.
irqs_ending() {
	[ -z "$again" ] || read_irqs
	for irq in $(printf '%s\n' "$irqs" | grep -F -- "$1," | cut -d ' ' -f 1); do
		device=/sys/bus/pci/devices/$2
		if [ -z "$2" ] || [ -e "$device/msi_irqs/$irq" ] || grep -sqx "$irq" "$device/irq"; then
			echo "$irq"
		fi
	done
}

irqs_named() {
	irqs_ending " $1"
}

# clear_cpus CPUS TO SPARED_IRQS: moves whichever other IRQs this boot has put there.
clear_cpus() {
	[ "$mode" != verify ] || return 0
	read_irqs
	protected=$(each_cpu "$1")
	for irq in $(printf '%s\n' "$irqs" | sed 's/[ ,].*//' | grep -vxF -- "${3:-none}"); do
		mask=$(get_irq "$irq" 2>/dev/null) || continue
		on=$(grep -s . "/proc/irq/$irq/effective_affinity_list") || on=$mask
		each_cpu "$on" | grep -qxF "$protected" && each_cpu "$mask" | grep -qxF "$protected" || continue
		# One that the kernel manages refuses even the mask that it has.
		set_irq "$irq" "$mask" 2>/dev/null || continue
		change irq "$irq" "$2"
		finish "the move of IRQ $irq"
	done
}
