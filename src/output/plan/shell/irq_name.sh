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

# irqs_on CPUS: those that may go there, and do if the kernel says.
irqs_on() {
	printf '%s\n' "$irqs" | awk -v cpus="$1" '
	function expand(list, set,    count, ranges, ends, last, cpu) {
		for (count = split(list, ranges, ","); count; count--) {
			last = split(ranges[count], ends, "-")
			for (cpu = ends[1] + 0; cpu <= ends[last] + 0; cpu++) set[cpu] = 1
		}
	}
	function reaches(file, otherwise,    list, set, cpu) {
		getline list <file
		close(file)
		expand(list, set)
		for (cpu in set) if (cpu in wanted) return 1
		return list == "" && otherwise
	}
	BEGIN { expand(cpus, wanted) }
	{ at = "/proc/irq/" ($1 + 0) }
	reaches(at "/smp_affinity_list", 0) && reaches(at "/effective_affinity_list", 1) { print $1 + 0 }'
}

# clear_cpus CPUS TO SPARED_IRQS: moves whichever other IRQs this boot has put there.
clear_cpus() {
	[ "$mode" != verify ] || return 0
	read_irqs
	for irq in $(irqs_on "$1" | grep -vxF -- "${3:-none}"); do
		# One that the kernel manages refuses even the mask that it has.
		set_irq "$irq" "$(get_irq "$irq")" 2>/dev/null || continue
		change irq "$irq" "$2"
		finish "the move of IRQ $irq"
	done
}
