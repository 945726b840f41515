/* SPDX-License-Identifier: GPL-2.0-only */
/* What a name in a trace gives away about the kernel's own machinery. */
#ifndef CORENOISE_ANALYSIS_KERNEL_NAMES_H
#define CORENOISE_ANALYSIS_KERNEL_NAMES_H

#include <corenoise/base/util.h>

/* For when /proc is not there to say whether a thread is the kernel's. */
bool comm_is_kernel(const char *comm);
/* The osnoise and timerlat tracers' threads, which stand in for an application. */
bool comm_is_sampler(const char *comm);
/* An IPI's function that does nothing but prod the scheduler or the tick. */
bool function_only_kicks(const char *function);
/* A timer's function that does nothing but wake a task or queue a work item. */
bool function_only_wakes(const char *function);

#endif
