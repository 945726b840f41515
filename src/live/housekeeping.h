/* SPDX-License-Identifier: GPL-2.0-only */
/* Where corenoise itself runs, and how hard. */
#ifndef CORENOISE_LIVE_HOUSEKEEPING_H
#define CORENOISE_LIVE_HOUSEKEEPING_H

#include <corenoise/base/affinity.h>
#include <corenoise/machine/machine.h>

/* A list of CPUs in a file of this machine, as it is now; empty if there is none. */
struct cpuset live_cpu_list(const char *path);

/* To be done first. Returns the affinity that corenoise was started with. */
struct cpuset leave_isolated_cpus(void);
/* Does nothing if the list is NULL or invalid, or has all the CPUs that we may use. */
void leave_listed_cpus(const char *cpu_list);
/*
 * Moves to the housekeeping CPUs where we can get to run, keeping within the caller's affinity
 * if that leaves any.
 */
void move_to_housekeeping(const struct machine *machine, const struct cpuset *keep_off,
			  const struct cpuset *caller);
/* The housekeeping CPUs with no real-time or pinned task on them, as far as can be seen. */
struct cpuset housekeeping_unclaimed(const struct machine *machine, const struct cpuset *keep_off);
bool in_pid_namespace(void);

void drop_realtime_policy(void);
void yield_to_other_work(void);

#endif
