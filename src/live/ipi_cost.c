// SPDX-License-Identifier: GPL-2.0-only
#include "host.h"

struct counters *read_counters(const char *path)
{
	struct root *root = root_live();
	const char *text = root_read(root, path);
	struct counters *table = text ? counters_parse(text, NULL) : NULL;

	root_free(root);
	return table;
}

void ipi_cost_begin(struct ipi_cost *cost)
{
	ipi_cost_free(cost);
	cost->counted = read_counters("/proc/interrupts");
	cost->ns = clock_ns(CLOCK_MONOTONIC);
}

void ipi_cost_end(struct ipi_cost *cost)
{
	struct counters *before = cost->counted, *after = read_counters("/proc/interrupts");

	cost->ns = clock_ns(CLOCK_MONOTONIC) - cost->ns;
	cost->counted = before && after ? counters_subtract(after, before) : NULL;
	counters_free(before);
	counters_free(after);
}

static u64 ipis(const struct counters *table, int cpu)
{
	return counters_sum(table, ROW_CALL_FUNCTION, cpu) +
	       counters_sum(table, ROW_RESCHEDULE, cpu);
}

u64 ipi_cost_per_core(const struct ipi_cost *cost, const struct cpuset *cpus,
		      const struct machine *usual)
{
	bool known = usual && usual->basis == BASIS_DELTA && usual->interval_ns &&
		     usual->interval_ns != UNMEASURED;
	u64 most = 0;

	for_each_cpu(cpu, cpus) {
		u64 all = ipis(cost->counted, cpu), others = 0;

		if (known)
			others = (double)ipis(usual->interrupts, cpu) * cost->ns /
				 usual->interval_ns;
		if (all > others)
			most = MAX(most, all - others);
	}
	return most;
}

void ipi_cost_free(struct ipi_cost *cost)
{
	counters_free(cost->counted);
	cost->counted = NULL;
}
