// SPDX-License-Identifier: GPL-2.0-only
/* How many device interrupts there are, and where. */
#include <corenoise/diagnosis/placement.h>

#define STEADY_RATE 1.0
/* Where no time is known: an interval is taken to last minutes, and an uptime days. */
#define STEADY_IN_INTERVAL 1000
#define STEADY_SINCE_BOOT 100000

struct cpuset protected_cpus(const struct evidence *evidence)
{
	const struct machine *machine = evidence->machine;
	struct cpuset cpus = evidence->focus.strict;

	if (cpuset_empty(&cpus))
		cpus = machine->isolated;
	if (!cpuset_empty(&machine->online))
		cpuset_and(&cpus, &machine->online);
	return cpus;
}

double flow_rate(const struct machine *machine, u64 count)
{
	return per_second(count, machine->basis == BASIS_DELTA ? machine->interval_ns
							       : machine->uptime_ns);
}

bool is_steady_flow(const struct machine *machine, u64 count)
{
	double rate = flow_rate(machine, count);

	if (rate >= 0)
		return rate >= STEADY_RATE;
	return count >= (machine->basis == BASIS_DELTA ? STEADY_IN_INTERVAL : STEADY_SINCE_BOOT);
}

struct label format_flow(const struct machine *machine, u64 count)
{
	double rate = flow_rate(machine, count);
	bool delta = machine->basis == BASIS_DELTA;

	if (rate < STEADY_RATE)
		return label_printf("%s %s", format_count(count).text,
				    delta ? "in the interval" : "since boot");
	return label_printf("%s a second%s", format_rate(rate).text, delta ? "" : " since boot");
}

static int busiest_first(const void *left, const void *right)
{
	const struct irq_flow *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->irq->number, b->irq->number);
}

flow_vec device_flows(const struct machine *machine)
{
	flow_vec flows = { 0 };

	vec_for_each(irq, &machine->irqs)
		if (irq_is_device(irq))
			*vec_push(&flows) =
				(struct irq_flow){ irq,
						   counter_total(machine->interrupts, irq->row) };
	vec_sort(&flows, busiest_first);
	return flows;
}

u64 *device_load(const struct machine *machine)
{
	const struct counters *table = machine->interrupts;
	u64 *load = xcalloc(MAX_CPUS, sizeof(*load));

	vec_for_each(irq, &machine->irqs) {
		if (!irq_is_device(irq) || !irq->row->counts)
			continue;
		/* Its counts may be from before a move, so put them all where it is now. */
		if (cpuset_count(irq_targets(irq)) == 1)
			load[cpuset_first(irq_targets(irq))] += counter_total(table, irq->row);
		else
			for (size_t column = 0; column < table->columns.len; column++)
				load[table->columns.items[column]] += irq->row->counts[column];
	}
	return load;
}
