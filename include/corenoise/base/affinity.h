/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a thread of this machine may run. */
#ifndef CORENOISE_BASE_AFFINITY_H
#define CORENOISE_BASE_AFFINITY_H

#include <corenoise/base/cpuset.h>

/* A tid of 0 is the caller. The set is empty if the thread is gone. */
struct cpuset affinity_of(int tid);
int set_affinity(int tid, const struct cpuset *cpus);

#endif
