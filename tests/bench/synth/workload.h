/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORENOISE_SYNTH_WORKLOAD_H
#define CORENOISE_SYNTH_WORKLOAD_H

#include "../../unit/fake_kernel.h"

/* Every fourth CPU has a spinning victim. */
static inline bool has_victim(int cpu)
{
	return cpu % 4 == 3;
}

/* The pages of a machine whose CPUs all log at the same rate, and in no fixed order. */
struct fake_kernel *workload_run(int cpus, u64 events);

#endif
