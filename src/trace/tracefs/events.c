// SPDX-License-Identifier: GPL-2.0-only
/* Which tracepoints are armed. Each costs every CPU about a dozen IPIs to arm, and to disarm. */
#include <event-parse.h>
#include <tracefs.h>

#include "private.h"

#ifdef __x86_64__
#define HAS_IPI_HANDLER_EVENTS false /* they exist, but never fire */
#else
#define HAS_IPI_HANDLER_EVENTS true
#endif

enum group {
	BASIC,
	IPI_HANDLERS,
	WITHOUT_WAKING,
	DEEP,
	OSNOISE,
};

/* clang-format off */
#define VECTOR(name, group) \
	{ "irq_vectors", name "_exit", EVENT_HARD_EXIT, group }, \
	{ "irq_vectors", name "_entry", EVENT_HARD_ENTRY, group }
/* clang-format on */

static const struct tracepoint {
	const char *system, *name;
	enum event_type type;
	enum group group;
} tracepoints[] = {
	{ "sched", "sched_switch", EVENT_SWITCH, BASIC },
	{ "sched", "sched_waking", EVENT_WAKING, BASIC },
	{ "sched", "sched_wakeup", EVENT_WAKEUP, WITHOUT_WAKING },
	{ "sched", "sched_wakeup_new", EVENT_WAKEUP, BASIC },
	{ "sched", "sched_migrate_task", EVENT_MIGRATE, BASIC },
	{ "task", "task_newtask", EVENT_NEW_TASK, BASIC },
	{ "irq", "irq_handler_exit", EVENT_HARD_EXIT, BASIC },
	{ "irq", "irq_handler_entry", EVENT_HARD_ENTRY, BASIC },
	{ "irq", "softirq_raise", EVENT_SOFTIRQ_RAISE, BASIC },
	{ "irq", "softirq_exit", EVENT_SOFTIRQ_EXIT, BASIC },
	{ "irq", "softirq_entry", EVENT_SOFTIRQ_ENTRY, BASIC },
	VECTOR("local_timer", BASIC),
	VECTOR("reschedule", BASIC),
	VECTOR("call_function", BASIC),
	VECTOR("call_function_single", BASIC),
	VECTOR("irq_work", BASIC),
	{ "ipi", "ipi_raise", EVENT_IPI_SEND, IPI_HANDLERS },
	{ "ipi", "ipi_exit", EVENT_HARD_EXIT, IPI_HANDLERS },
	{ "ipi", "ipi_entry", EVENT_HARD_ENTRY, IPI_HANDLERS },
	{ "ipi", "ipi_send_cpu", EVENT_IPI_SEND, BASIC },
	{ "ipi", "ipi_send_cpumask", EVENT_IPI_SEND, BASIC },
	{ "csd", "csd_queue_cpu", EVENT_CALL_QUEUE, BASIC },
	{ "csd", "csd_function_entry", EVENT_CALL_ENTRY, BASIC },
	{ "workqueue", "workqueue_queue_work", EVENT_WORK_QUEUE, BASIC },
	{ "workqueue", "workqueue_execute_end", EVENT_WORK_END, BASIC },
	{ "workqueue", "workqueue_execute_start", EVENT_WORK_START, BASIC },
	{ "timer", "hrtimer_expire_exit", EVENT_TIMER_EXIT, BASIC },
	{ "timer", "hrtimer_expire_entry", EVENT_TIMER_ENTRY, BASIC },
	{ "timer", "timer_expire_exit", EVENT_TIMER_EXIT, BASIC },
	{ "timer", "timer_expire_entry", EVENT_TIMER_ENTRY, BASIC },
	{ "timer", "tick_stop", EVENT_TICK_STOP, BASIC },
	{ "tlb", "tlb_flush", EVENT_TLB_FLUSH, BASIC },
	{ "nmi", "nmi_handler", EVENT_NMI, BASIC },
	{ "block", "block_bio_queue", EVENT_BLOCK_QUEUE, BASIC },
	{ "block", "block_rq_complete", EVENT_BLOCK_COMPLETE, BASIC },

	{ "power", "cpu_idle", EVENT_IDLE, DEEP },
	{ "exceptions", "page_fault_user", EVENT_PAGE_FAULT, DEEP },
	{ "csd", "csd_function_exit", EVENT_CALL_EXIT, DEEP },
	{ "block", "block_rq_issue", EVENT_BLOCK_ISSUE, DEEP },
	VECTOR("x86_platform_ipi", DEEP),
	VECTOR("spurious_apic", DEEP),
	VECTOR("error_apic", DEEP),
	VECTOR("thermal_apic", DEEP),
	VECTOR("threshold_apic", DEEP),
	VECTOR("deferred_error_apic", DEEP),

	{ "osnoise", "irq_noise", EVENT_IRQ_NOISE, OSNOISE },
	{ "osnoise", "softirq_noise", EVENT_SOFTIRQ_NOISE, OSNOISE },
	{ "osnoise", "thread_noise", EVENT_THREAD_NOISE, OSNOISE },
	{ "osnoise", "nmi_noise", EVENT_NMI, OSNOISE },
	{ "osnoise", "sample_threshold", EVENT_GAP, OSNOISE },
};

static const char *file_of(struct tracing *tracing, const struct tracepoint *point,
			   const char *file)
{
	return pool_printf(&tracing->pool, "events/%s/%s/%s", point->system, point->name, file);
}

static bool exists(const struct tracing *tracing, const char *system, const char *name)
{
	return tracefs_file_exists(tracing->instance,
				   label_printf("events/%s/%s/enable", system, name).text);
}

/* A dry run reads the top level, whose events are somebody else's. */
static bool is_enabled(struct tracing *tracing, const struct tracepoint *point)
{
	return tracing->instance != tracing->top &&
	       starts_with(read_file(tracing, tracing->instance, file_of(tracing, point, "enable")),
			   "1");
}

static bool is_wanted(const struct tracing *tracing, const struct tracepoint *point)
{
	switch (point->group) {
	case IPI_HANDLERS:
		return HAS_IPI_HANDLER_EVENTS;
	case WITHOUT_WAKING:
		return !exists(tracing, "sched", "sched_waking");
	case DEEP:
		return tracing->arming.deep;
	case OSNOISE:
		return point->type == EVENT_GAP ? tracing->arming.osnoise == OSNOISE_WORKLOAD
						: tracing->arming.osnoise != OSNOISE_OFF;
	default:
		return true;
	}
}

static bool tells_origin(const struct tracepoint *point)
{
	return point->type == EVENT_IPI_SEND || point->type == EVENT_CALL_QUEUE ||
	       point->type == EVENT_WORK_QUEUE;
}

/* A run that was killed may have left the trigger in the lasting instance. */
static int set_stack_trigger(struct tracing *tracing, const struct tracepoint *point,
			     struct error *err)
{
	const char *file = file_of(tracing, point, "trigger");
	const char *triggers = read_file(tracing, tracing->instance, file);
	bool left = tracing->reused && starts_with(triggers, "stacktrace");

	if (!triggers || !(left || tracing->arming.stacks))
		return 0;
	if (!left && instance_write(tracing, file, "stacktrace", err))
		return -1;
	if (tracing->reused)
		instance_write_later(tracing, file, "!stacktrace");
	tracing->patched = true;
	tracing->facts.types |= BIT(EVENT_STACK);
	return 0;
}

static int arm_one(struct tracing *tracing, const struct tracepoint *point, struct error *err)
{
	if (!is_enabled(tracing, point)) {
		if (!is_wanted(tracing, point))
			return 0;
		/* A scan of the lasting instance has promised to send no IPI. */
		if (point->group == DEEP && tracing->reused && !tracing->arming.lasting) {
			tracing->lacks_deep = true;
			return 0;
		}
		if (instance_write(tracing, file_of(tracing, point, "enable"), "1", err))
			return -1;
		tracing->patched = true;
	}
	tracing->facts.types |= BIT(point->type);
	tracing->facts.sees_ticks |= streq(point->name, "local_timer_entry") ||
				     (HAS_IPI_HANDLER_EVENTS && streq(point->name, "ipi_entry"));
	return tells_origin(point) ? set_stack_trigger(tracing, point, err) : 0;
}

int events_arm(struct tracing *tracing, struct error *err)
{
	if (!exists(tracing, "sched", "sched_switch"))
		return fail_to_measure(err, "this kernel has no scheduler tracepoints; "
					    "it needs CONFIG_EVENT_TRACING");
	array_for_each(point, tracepoints)
		if (exists(tracing, point->system, point->name) && arm_one(tracing, point, err))
			return -1;
	return 0;
}

void events_describe(struct tracing *tracing, struct armed_status *status)
{
	array_for_each(point, tracepoints) {
		if (!is_enabled(tracing, point))
			continue;
		*vec_push(&status->events) =
			pool_printf(&tracing->pool, "%s:%s", point->system, point->name);
		status->deep |= point->group == DEEP;
	}
}

/* libtraceevent keeps the fields of a format whose print statement it cannot parse. */
static void load_format(struct tracing *tracing, struct tep_handle *tep, const char *system,
			const char *name)
{
	int size;
	char *format = tracefs_instance_file_read(
		tracing->top, label_printf("events/%s/%s/format", system, name).text, &size);

	if (format)
		tep_parse_event(tep, format, size, system);
	free(format);
}

void events_load_formats(struct tracing *tracing, struct tep_handle *tep)
{
	array_for_each(point, tracepoints)
		if (is_enabled(tracing, point))
			load_format(tracing, tep, point->system, point->name);
	if (trace_has(&tracing->facts, EVENT_STACK))
		load_format(tracing, tep, "ftrace", "kernel_stack");
}
