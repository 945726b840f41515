// SPDX-License-Identifier: GPL-2.0-only
/* Arming the rows of tracepoints[]. */
#include <errno.h>
#include <event-parse.h>
#include <tracefs.h>

#include "private.h"
#include "trace/tracepoints.h"

static const char *file_of(struct tracing *tracing, const struct tracepoint *point,
			   const char *file)
{
	return pool_printf(&tracing->pool, "events/%s/%s/%s", point->system, point->name, file);
}

bool has_event(struct tracefs_instance *instance, const char *system, const char *name)
{
	return tracefs_file_exists(instance,
				   label_printf("events/%s/%s/enable", system, name).text);
}

static bool is_there(const struct tracing *tracing, const struct tracepoint *point)
{
	return string_vec_has(&tracing->kprobes, point->name) ||
	       has_event(tracing->instance, point->system, point->name);
}

/* A dry run reads the top level, whose events are somebody else's. */
static bool is_enabled(struct tracing *tracing, const struct tracepoint *point)
{
	return point->arm != ARM_NEVER && tracing->instance != tracing->top &&
	       starts_with(read_file(tracing, tracing->instance, file_of(tracing, point, "enable")),
			   "1");
}

/* A scan of the lasting instance has promised to send no IPI, so it adds no event. */
static bool may_enable(const struct tracing *tracing)
{
	return !tracing->reused || tracing->arming.lasting;
}

static bool calls_are_named(const struct tracing *tracing)
{
	return has_event(tracing->instance, "csd", "csd_queue_cpu") &&
	       has_event(tracing->instance, "csd", "csd_function_entry") && formats_have_symbols();
}

static bool is_wanted(const struct tracing *tracing, const struct tracepoint *point)
{
	switch (point->arm) {
	case ARM_UNLESS_X86:
		return !IS_X86;
	case ARM_UNLESS_WAKING:
		return !has_event(tracing->instance, "sched", "sched_waking");
	case ARM_KPROBE:
		return string_vec_has(&tracing->kprobes, point->name);
	case ARM_UNLESS_REUSED:
		return may_enable(tracing);
	case ARM_UNLESS_CALLS:
		return may_enable(tracing) && !calls_are_named(tracing);
	case ARM_SYSCALLS:
		return tracing->arming.deep || tracing->arming.syscalls;
	case ARM_DEEP:
		return tracing->arming.deep;
	case ARM_OSNOISE:
		return tracing->arming.osnoise != OSNOISE_OFF;
	case ARM_OSNOISE_WORKLOAD:
		return tracing->arming.osnoise == OSNOISE_WORKLOAD;
	default:
		return point->arm == ARM_ALWAYS;
	}
}

static int arm_one(struct tracing *tracing, const struct tracepoint *point, struct error *err)
{
	if (!is_enabled(tracing, point)) {
		if (!is_wanted(tracing, point))
			return 0;
		if ((point->arm == ARM_DEEP || point->arm == ARM_SYSCALLS) &&
		    !may_enable(tracing)) {
			tracing->lacks_deep = true;
			return 0;
		}
		if (instance_write(tracing, file_of(tracing, point, "enable"), "1", err)) {
			/* Another run may have removed it. A request's function need not exist. */
			if (point->arm == ARM_KPROBE && point->type == EVENT_IPI_SEND)
				tracing->kprobe_error = EBUSY;
			return point->arm == ARM_KPROBE ? 0 : -1;
		}
		tracing->patched = true;
	}
	tracing->facts.types |= BIT(point->type);
	tracing->facts.sees_ticks |= streq(point->name, "local_timer_entry") ||
				     (!IS_X86 && streq(point->name, "ipi_entry"));
	return 0;
}

/* In a dry run nothing is enabled, so there this is whether it would be. */
bool event_is_armed(struct tracing *tracing, const char *system, const char *name)
{
	const struct tracepoint *point = tracepoint_find(system, name);

	return is_enabled(tracing, point) ||
	       (tracing->script && is_there(tracing, point) && is_wanted(tracing, point));
}

int events_arm(struct tracing *tracing, struct error *err)
{
	if (!has_event(tracing->instance, "sched", "sched_switch"))
		return fail_to_measure(err, "this kernel has no scheduler tracepoints; "
					    "it needs CONFIG_EVENT_TRACING");
	for_each_tracepoint(point)
		if (is_there(tracing, point) && arm_one(tracing, point, err))
			return -1;
	return 0;
}

void events_describe(struct tracing *tracing, struct armed_status *status)
{
	for_each_tracepoint(point) {
		if (!is_enabled(tracing, point))
			continue;
		*vec_push(&status->events) =
			pool_printf(&tracing->pool, "%s:%s", point->system, point->name);
		status->deep |= point->arm == ARM_DEEP;
	}
}

/* libtraceevent keeps the fields of a format whose print statement it cannot parse. */
static void load_format(struct tracing *tracing, struct tep_handle *tep, const char *system,
			const char *name)
{
	int size;
	char *format __autofree = tracefs_instance_file_read(
		tracing->top, label_printf("events/%s/%s/format", system, name).text, &size);

	if (format)
		tep_parse_event(tep, format, size, system);
}

void events_load_formats(struct tracing *tracing, struct tep_handle *tep)
{
	for_each_tracepoint(point)
		if (is_enabled(tracing, point))
			load_format(tracing, tep, point->system, point->name);
	if (trace_has(&tracing->facts, EVENT_STACK))
		load_format(tracing, tep, "ftrace", "kernel_stack");
}
