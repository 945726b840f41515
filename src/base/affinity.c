// SPDX-License-Identifier: GPL-2.0-only
/* A struct cpuset is laid out like the kernel's masks. */
#include <sched.h>

#include <corenoise/base/affinity.h>

struct cpuset affinity_of(int tid)
{
	struct cpuset cpus = { 0 };

	sched_getaffinity(tid, sizeof(cpus), (cpu_set_t *)&cpus);
	return cpus;
}

int set_affinity(int tid, const struct cpuset *cpus)
{
	return sched_setaffinity(tid, sizeof(*cpus), (const cpu_set_t *)cpus);
}
