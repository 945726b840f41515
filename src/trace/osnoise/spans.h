/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When an osnoise record really began and ended. Its duration leaves out what nested in it, and
 * its start is on the kernel's local clock, which need not be the trace's.
 */
#ifndef CORENOISE_TRACE_OSNOISE_SPANS_H
#define CORENOISE_TRACE_OSNOISE_SPANS_H

#include <corenoise/trace/event.h>

struct osnoise_span {
	u64 begin, end; /* on the trace's clock */
	u64 start;	/* on the local clock */
	u64 gross;	/* with what nested in it */
	u8 depth;	/* only a greater one can nest in it */
};

/* One CPU's. All zeroes is a fresh one. */
struct span_history {
	VEC(struct osnoise_span) outermost; /* so far; oldest first */
	u64 offset;			    /* from the local clock to the trace's, modulo 2^64 */
	u64 offset_at;			    /* on the local clock; 0 if it was never taken */
};

/* For NMI, IRQ_NOISE, SOFTIRQ_NOISE, THREAD_NOISE, GAP and TIMER_LATENCY, in the order logged. */
struct osnoise_span span_place(struct span_history *history, const struct event *record);
void span_history_reset(struct span_history *history);

#endif
