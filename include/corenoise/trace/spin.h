/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The spinner occupies cores and reports each gap in its own running. Each core gets a process
 * of its own, so that nothing corenoise does to its memory sends that core a TLB shootdown.
 * Those processes die with their parent, and ignore the terminal's signals.
 */
#ifndef CORENOISE_TRACE_SPIN_H
#define CORENOISE_TRACE_SPIN_H

#include <corenoise/trace/event.h>

/* A spinner's task name is this, then its CPU. */
#define SPINNER_PREFIX "noise-spin/"

struct spin_config {
	struct cpuset cpus;
	u64 threshold_ns;  /* shorter gaps are not reported; 0 picks 1 us, more on a slow clock */
	int fifo_priority; /* 0 for SCHED_OTHER */
};

struct spin_stats {
	int pid;	   /* also its thread's id */
	bool locked;	   /* its memory; otherwise it is only faulted in */
	u64 threshold_ns;  /* the one in force */
	u64 resolution_ns; /* one turn of the loop; UNMEASURED until it has spun and stopped */
	u64 lost_gaps;	   /* those that found the ring full */
};

struct spinner;

/*
 * Leaves the spinners pinned and asleep, so that tracing can be armed without blocking behind
 * them. Refuses real-time priority on a CPU that the caller itself may run on.
 */
struct spinner *spinner_new(const struct spin_config *config, struct error *err);
/* Returns once all of them spin. */
int spinner_start(struct spinner *spinner, struct error *err);
/*
 * Gives the sink the gaps since the last call, as EVENT_GAP on CLOCK_MONOTONIC, and EVENT_LOST
 * where a ring was full. Call it at least every 100 ms. Fails if a spinner has died or was
 * moved off its CPU.
 */
int spinner_drain(struct spinner *spinner, const struct event_sink *sink, struct error *err);
/* Frees the cores. The last gaps can still be drained. */
void spinner_stop(struct spinner *spinner);
struct spin_stats spinner_stats(const struct spinner *spinner, int cpu);
void spinner_free(struct spinner *spinner);

#endif
