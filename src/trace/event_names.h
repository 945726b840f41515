/* SPDX-License-Identifier: GPL-2.0-only */
/* Names that must come out the same from a text trace and from a binary one. */
#ifndef CORENOISE_TRACE_EVENT_NAMES_H
#define CORENOISE_TRACE_EVENT_NAMES_H

#include <corenoise/trace/event.h>

/* Stacks share the table of names with functions and IRQs, and must not fill it. */
#define MAX_STACKS 4096

/* Adds the next frame outwards, unless it is the tracer's own. False once the stack is full. */
bool stack_add_frame(struct strbuf *stack, const char *function);
/* What the target of an ipi_raise will run, as ipi_send_cpu says it: none for a reschedule. */
const char *ipi_function(enum hard_kind kind);
/* If this is what a tool or a tracer writes on seeing a latency, makes the event say so. */
bool read_stated_latency(const char *text, struct event *event);

#endif
