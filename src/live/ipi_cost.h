/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the IPIs that arming or disarming sends. */
#ifndef CORENOISE_LIVE_IPI_COST_H
#define CORENOISE_LIVE_IPI_COST_H

#include <corenoise/machine/machine.h>

struct ipi_cost {
	struct counters *counted;
	u64 ns;
};

/* A table of this machine's, as it is now; NULL if it cannot be read. */
struct counters *read_counters(const char *path);

void ipi_cost_begin(struct ipi_cost *cost);
void ipi_cost_end(struct ipi_cost *cost);
/*
 * On the CPU that received the most, less what others were sending it anyway, if a machine
 * with counts over an interval is given.
 */
u64 ipi_cost_per_core(const struct ipi_cost *cost, const struct cpuset *cpus,
		      const struct machine *usual);
void ipi_cost_free(struct ipi_cost *cost);

#endif
