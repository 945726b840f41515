# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034

get_irq() {
	cat "/proc/irq/$1/smp_affinity_list"
}

set_irq() {
	set_file "/proc/irq/$1/smp_affinity_list" "$2"
}

# A line for each IRQ: its number, its chip, and its handlers with a comma after each.
read_irqs() {
	irqs=$(awk 'NR == 1 { cpus = NF } $1 ~ /^[0-9]+:$/ {
		line = $1 + 0
		for (i = cpus + 2; i <= NF; i++) line = line " " $i
		print line ","
	}' /proc/interrupts 2>/dev/null)
}
read_irqs
