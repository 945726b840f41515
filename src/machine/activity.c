// SPDX-License-Identifier: GPL-2.0-only
/* What the CPUs did, since boot or between two snapshots: interrupts, softirqs and time. */
#include <ctype.h>

#include "read.h"

/* The columns of /proc/stat. Those for guests, which follow, are counted in the first two. */
enum {
	TIME_IDLE = 3,
	TIME_IOWAIT = 4,
	TIME_IRQ = 5,
	TIME_SOFTIRQ = 6,
	TIME_STEAL = 7,
	NR_TIMES
};

static struct counters *read_table(struct root *root, const char *path)
{
	const char *text = root ? root_read(root, path) : NULL;

	return text ? counters_parse(text, NULL) : NULL;
}

/* The CPUs that seem online to the tables. /proc/softirqs has a column for every possible one. */
static struct cpuset counted_cpus(const struct machine *machine)
{
	const struct counters *softirqs = machine->softirqs;
	struct cpuset cpus = { 0 };

	if (machine->interrupts)
		return machine->interrupts->cpus;
	if (!softirqs)
		return cpus;
	if (counters_find(softirqs, "TIMER"))
		for_each_cpu(cpu, &softirqs->cpus)
			if (counters_sum(softirqs, ROW_SOFTIRQ, cpu))
				cpuset_add(&cpus, cpu);
	return cpuset_empty(&cpus) ? softirqs->cpus : cpus;
}

/* Leaves no table where either is missing. */
static void subtract_table(struct counters **table, const struct counters *earlier)
{
	struct counters *later = *table;

	*table = later && earlier ? counters_subtract(later, earlier) : NULL;
	counters_free(later);
}

struct cpuset read_counter_tables(struct machine *machine, struct root *since, struct root *root)
{
	struct counters *interrupts = read_table(since, "/proc/interrupts");
	struct counters *softirqs = read_table(since, "/proc/softirqs");
	struct cpuset counted;
	bool paired;

	machine->interrupts = read_table(root, "/proc/interrupts");
	machine->softirqs = read_table(root, "/proc/softirqs");
	paired = (interrupts && machine->interrupts) || (softirqs && machine->softirqs);
	if (!paired && interrupts)
		machine->interrupts = interrupts, interrupts = NULL;
	if (!paired && softirqs)
		machine->softirqs = softirqs, softirqs = NULL;
	counted = counted_cpus(machine);
	if (paired) {
		subtract_table(&machine->interrupts, interrupts);
		subtract_table(&machine->softirqs, softirqs);
		machine->basis = BASIS_DELTA;
	} else if (machine->interrupts || machine->softirqs) {
		machine->basis = BASIS_SINCE_BOOT;
	} else if (root_read(root, "/proc/stat")) {
		machine->basis = since ? BASIS_DELTA : BASIS_SINCE_BOOT;
	}
	counters_free(interrupts);
	counters_free(softirqs);
	return counted;
}

static void read_cpu_times(struct cpu *cpus, size_t count, struct root *root)
{
	u64 tick_ns = user_tick_ns(root);

	for (const char *line = root_read(root, "/proc/stat") ?: ""; *line;
	     line = next_line(line)) {
		u64 times[NR_TIMES] = { 0 }, total = 0, number;
		char *at;

		if (!starts_with(line, "cpu") || !isdigit((u8)line[3]))
			continue;
		number = strtoull(line + 3, &at, 10);
		if (number >= count)
			continue;
		for (int column = 0; column < NR_TIMES && *at == ' '; column++)
			total += times[column] = strtoull(at, &at, 10) * tick_ns;
		cpus[number].total_ns = total;
		cpus[number].interrupt_ns = times[TIME_IRQ] + times[TIME_SOFTIRQ];
		cpus[number].steal_ns = times[TIME_STEAL];
		cpus[number].busy_ns =
			total - times[TIME_IDLE] - times[TIME_IOWAIT] - times[TIME_STEAL];
	}
}

void read_load(struct machine *machine, struct root *since, struct root *root)
{
	struct cpu *earlier __autofree = NULL;

	if (!machine->cpus.len)
		return;
	/* A copy from while the times are all UNMEASURED. */
	earlier = memcpy(xcalloc(machine->cpus.len, sizeof(*earlier)), machine->cpus.items,
			 machine->cpus.len * sizeof(*earlier));
	read_cpu_times(machine->cpus.items, machine->cpus.len, root);
	if (since) {
		read_cpu_times(earlier, machine->cpus.len, since);
		vec_for_each(cpu, &machine->cpus) {
			cpu->busy_ns = count_between(earlier[cpu->number].busy_ns, cpu->busy_ns);
			cpu->interrupt_ns =
				count_between(earlier[cpu->number].interrupt_ns, cpu->interrupt_ns);
			cpu->steal_ns = count_between(earlier[cpu->number].steal_ns, cpu->steal_ns);
			cpu->total_ns = count_between(earlier[cpu->number].total_ns, cpu->total_ns);
		}
	}
}
