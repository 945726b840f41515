/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the IPIs that arming or disarming sends. */
#ifndef CORENOISE_CLI_COST_H
#define CORENOISE_CLI_COST_H

#include <corenoise/machine/machine.h>

struct toll {
	struct counters *counted;
	u64 ns;
};

/* A table of this machine's, as it is now; NULL if it cannot be read. */
struct counters *read_counters(const char *path);

void toll_begin(struct toll *toll);
void toll_end(struct toll *toll);
/*
 * On the CPU that received the most, less what others were sending it anyway, if a machine
 * with counts over an interval is given.
 */
u64 toll_ipis(const struct toll *toll, const struct cpuset *cpus, const struct machine *usual);
void toll_free(struct toll *toll);

#endif
