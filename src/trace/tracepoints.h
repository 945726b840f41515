/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's events that corenoise understands: when each is armed, and how it is read. */
#ifndef CORENOISE_TRACE_TRACEPOINTS_H
#define CORENOISE_TRACE_TRACEPOINTS_H

#include <corenoise/trace/event_types.h>

/* The group of corenoise's own events; see tracefs/kprobes.c. */
#define KPROBE_SYSTEM "corenoise"

struct record_decoder;
struct text_context;

enum arm_when {
	ARM_NEVER, /* it is read only from others' traces, or comes with a tracer or a trigger */
	ARM_ALWAYS,
	ARM_UNLESS_X86,	   /* where it exists, but never fires */
	ARM_UNLESS_WAKING, /* in a kernel without sched_waking */
	ARM_UNLESS_REUSED, /* an older release may have armed the lasting instance without it */
	ARM_UNLESS_CALLS,  /* it costs each switch, and csd's events with symbols say as much */
	ARM_KPROBE,	   /* where this run has defined it */
	ARM_SYSCALLS,	   /* they cost every system call or page fault something */
	ARM_DEEP,
	ARM_OSNOISE,
	ARM_OSNOISE_WORKLOAD,
};

/* The event already has its type, which the parser may change. False if the line is damaged. */
typedef bool field_parser(struct text_context *context, const char *at, struct event *event);

struct tracepoint {
	const char *system, *name;
	enum event_type type;
	enum arm_when arm;
	const struct record_decoder *decoder; /* NULL if it occurs only in text */
	field_parser *parse; /* NULL if it is not looked for in text by this name */
};

/* In the order of arming. */
extern const struct tracepoint tracepoints[];
extern const size_t nr_tracepoints;

#define for_each_tracepoint(point)                                                               \
	for (const struct tracepoint *point = tracepoints; point < tracepoints + nr_tracepoints; \
	     point++)

/* For a binary event; NULL if corenoise has no use for it. */
const struct tracepoint *tracepoint_find(const char *system, const char *name);

#endif
