/* SPDX-License-Identifier: GPL-2.0-only */
/* The prescan as focus_choose() reads it. */
#ifndef CORENOISE_ANALYSIS_FOCUS_PRESCAN_H
#define CORENOISE_ANALYSIS_FOCUS_PRESCAN_H

#include <corenoise/analysis/focus.h>
#include <corenoise/base/table.h>

struct seen_task {
	struct event_task task;
	int pid, prio;
	int cpu;    /* the only one it was seen on, or NO_CPU */
	bool moved; /* it ran on more than one */
	bool ran;
	bool marks;  /* it wrote a latency into the trace */
	u64 arrival; /* how many threads ran before it first did */
	u64 cpus;    /* bit N stands for every CPU whose number is N modulo 64 */
};

struct prescan {
	struct trace_facts facts;
	struct cpuset cpus, marked; /* those with events, and those where a task wrote a latency */
	struct table tasks;
	u64 arrivals;
	bool saw_plain_runnable;
	int last_tid[MAX_CPUS];
};

#endif
