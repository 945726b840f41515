// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>

#include "event_names.h"

static bool is_tracing_frame(const char *name)
{
	static const char *const prefixes[] = {
		"trace_",      "__trace",	 "ftrace_",	    "__ftrace_", "event_triggers",
		"stacktrace_", "do_trace_event", "__event_trigger", "kprobe_",
	};

	array_for_each(prefix, prefixes)
		if (starts_with(name, *prefix))
			return true;
	return false;
}

bool stack_add_frame(struct strbuf *stack, const char *function)
{
	if (!function || (!stack->len && is_tracing_frame(function)))
		return true;
	if (stack->len + strlen(STACK_SEPARATOR) + strlen(function) > STACK_MAX_LEN)
		return false;
	strbuf_separate(stack, STACK_SEPARATOR);
	strbuf_puts(stack, function);
	return true;
}

const char *ipi_function(enum hard_kind kind)
{
	static const char *const functions[HARD_OTHER + 1] = {
		[HARD_LOCAL_TIMER] = "tick_receive_broadcast",
		[HARD_CALL_FUNCTION] = "generic_smp_call_function_single_interrupt",
		[HARD_IRQ_WORK] = "irq_work_run",
	};

	return intern(functions[kind]);
}

bool read_stated_latency(const char *text, struct event *event)
{
	static const struct {
		const char *words;
		/* The greater of the numbers after these is the latency. */
		const char *before_us[2];
		enum event_type type;
		int number;
	} marks[] = {
		/* cyclictest, oslat, the osnoise and timerlat tracers, and the hwlat tracer */
		{ "hit latency threshold", { "(" }, EVENT_STATED_LATENCY, STATED_WAKEUP },
		{ "Trace threshold", { " with " }, EVENT_STATED_LATENCY, 0 },
		{ "stop tracing hit", { NULL }, EVENT_STATED_LATENCY, 0 },
		{ "inner/outer(us)", { ":", "/" }, EVENT_HARDWARE_GAP, 0 },
	};

	array_for_each(mark, marks) {
		const char *at = strstr(text, mark->words),
			   *nmis = at ? strstr(at, "nmi-total:") : NULL;

		if (!at)
			continue;
		at += strlen(mark->words);
		event->type = mark->type;
		event->span.number =
			nmis ? (int)(strtoul(nmis + strlen("nmi-total:"), NULL, 10) & INT32_MAX)
			     : mark->number;
		array_for_each(before, mark->before_us) {
			const char *found = *before ? strstr(at, *before) : NULL;
			u64 us = found ? (u32)strtoul(found + strlen(*before), NULL, 10) : 0;

			event->span.duration = MAX(event->span.duration, us * NS_PER_US);
		}
		return true;
	}
	return false;
}
