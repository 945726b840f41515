// SPDX-License-Identifier: GPL-2.0-only
#include "cost.h"

struct counters *read_counters(const char *path)
{
	struct root *root = root_live();
	const char *text = root_read(root, path);
	struct error ignored;
	struct counters *table = text ? counters_parse(text, &ignored) : NULL;

	root_free(root);
	return table;
}

void toll_begin(struct toll *toll)
{
	toll_free(toll);
	toll->counted = read_counters("/proc/interrupts");
	toll->ns = clock_ns(CLOCK_MONOTONIC);
}

void toll_end(struct toll *toll)
{
	struct counters *before = toll->counted, *after = read_counters("/proc/interrupts");

	toll->ns = clock_ns(CLOCK_MONOTONIC) - toll->ns;
	toll->counted = before && after ? counters_subtract(after, before) : NULL;
	counters_free(before);
	counters_free(after);
}

static u64 ipis(const struct counters *table, int cpu)
{
	return counters_sum(table, ROW_CALL_FUNCTION, cpu) +
	       counters_sum(table, ROW_RESCHEDULE, cpu);
}

u64 toll_ipis(const struct toll *toll, const struct cpuset *cpus, const struct machine *usual)
{
	bool known = usual && usual->basis == BASIS_DELTA && usual->interval_ns &&
		     usual->interval_ns != UNMEASURED;
	u64 most = 0;

	for_each_cpu(cpu, cpus) {
		u64 all = ipis(toll->counted, cpu), others = 0;

		if (known)
			others = (double)ipis(usual->interrupts, cpu) * toll->ns /
				 usual->interval_ns;
		if (all > others)
			most = MAX(most, all - others);
	}
	return most;
}

void toll_free(struct toll *toll)
{
	counters_free(toll->counted);
	toll->counted = NULL;
}
