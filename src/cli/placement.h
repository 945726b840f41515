/* SPDX-License-Identifier: GPL-2.0-only */
/* Where corenoise itself runs, and how hard. */
#ifndef CORENOISE_CLI_PLACEMENT_H
#define CORENOISE_CLI_PLACEMENT_H

#include <corenoise/base/affinity.h>
#include <corenoise/machine/machine.h>

/* A list of CPUs in a file of this machine, as it is now; empty if there is none. */
struct cpuset live_cpu_list(const char *path);

/* To be done first. Returns the affinity that corenoise was started with. */
struct cpuset leave_isolated_cpus(void);
/*
 * Moves to the housekeeping CPUs where we can get to run, keeping within the caller's affinity
 * if that leaves any. Returns the CPUs that the kernel granted.
 */
struct cpuset move_to_housekeeping(const struct machine *machine, const struct cpuset *protect,
				   const struct cpuset *caller);
/* The housekeeping CPUs with no real-time or pinned task on them, as far as can be seen. */
struct cpuset undisputed_cpus(const struct machine *machine, const struct cpuset *protect);
bool in_pid_namespace(void);

void drop_realtime_policy(void);
void yield_to_other_work(void);

#endif
