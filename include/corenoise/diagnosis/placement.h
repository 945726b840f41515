/* SPDX-License-Identifier: GPL-2.0-only */
/* Where device interrupts fall, the few moves that would place them better, and the whole plan. */
#ifndef CORENOISE_DIAGNOSIS_PLACEMENT_H
#define CORENOISE_DIAGNOSIS_PLACEMENT_H

#include <corenoise/diagnosis/report.h>

struct irq_flow {
	const struct irq *irq;
	u64 count; /* on the counters' basis */
};

typedef VEC(struct irq_flow) flow_vec;

struct irq_move {
	const struct irq *irq;
	struct cpuset to;
	u64 count;   /* on the counters' basis */
	bool relief; /* it spreads the load; otherwise it clears a protected core */
};

struct placement {
	VEC(struct irq_move) moves; /* busiest first, within each purpose */
	/* The CPU on which interrupts pile up although others could take some; else NO_CPU. */
	int piled_cpu;
	u64 piled_count, total_count;
	struct cpuset protect, housekeeping;
	size_t left_count; /* IRQs that stay on protected CPUs, for want of vectors elsewhere */
};

void place_irqs(struct placement *placement, const struct evidence *evidence);
void placement_free(struct placement *placement);

struct plan_step {
	const struct finding *finding;
	const struct fix *fix;	/* its first that has a command; else its best */
	fix_change_vec changes; /* the fix's, with the CPUs that an earlier step chose */
};

/* What to do about a report, in whichever form that is then written. */
struct plan {
	struct placement placement;
	VEC(struct plan_step) steps; /* those without a risk first, and then worst first */
	struct pool pool;
};

void plan_select(struct plan *plan, const struct report *report);
void plan_free(struct plan *plan);

/* The cores to keep clear: those named or isolated. There may be none. */
struct cpuset protected_cpus(const struct evidence *evidence);
/* Whether so many interrupts, on the counters' basis, are a steady flow and not a few strays. */
bool is_steady_flow(const struct machine *machine, u64 count);
/* "2,510 a second", "12 a second since boot", or a plain count where no time is known. */
struct label format_flow(const struct machine *machine, u64 count);
/* Per second, or below 0 if that is unknown. */
double flow_rate(const struct machine *machine, u64 count);
/* The IRQs of devices, busiest first, to vec_free(). */
flow_vec device_flows(const struct machine *machine);
/* Device interrupts by CPU, as the IRQs stand now: MAX_CPUS counts, to free(). */
u64 *device_load(const struct machine *machine) __allocates;

#endif
