// SPDX-License-Identifier: GPL-2.0-only
/* events.tsv: seven columns, then the event's own fields as key=value. All are fixed for ever. */
#include <corenoise/base/duration.h>
#include <corenoise/base/table.h>

#include "members.h"

#define HEADER "# time\tcpu\tcomm\ttid\tpid\tflags\tevent\tfields\n"
#define MAX_EVENTS (16 * BIT(20))
#define FRACTION_DIGITS 9

/* One letter for each bit of enum event_flag. */
static const char flag_letters[] = "khsny";
static const char *const state_names[] = { "runnable", "preempted", "sleeping", "blocked", "dead" };
static const char *const hard_kind_names[] = {
	"device", "local_timer", "reschedule", "call_function", "irq_work", "ipi_wrapper", "other",
};

static const char *type_name(unsigned int type)
{
	return event_type_name(type);
}

static const char *vector_name(unsigned int vector)
{
	return softirq_name(vector);
}

#define RECORD struct event
#define A_TASK_NAME .type = FIELD_INLINE_COMM
#define ANY_S16 BETWEEN(INT16_MIN, INT16_MAX)
/* For a member that is written whatever its value. It is 0 if a line lacks it. */
#define ALWAYS .absent = BIT(62)

/* clang-format off */
static const struct field cpu_column = MEMBER("cpu", cpu, UP_TO(MAX_CPUS - 1));
static const struct field task_columns[] = {
	MEMBER("comm", task.comm, A_TASK_NAME),
	MEMBER("tid", task.tid, BETWEEN(NO_TID, INT32_MAX)),
	MEMBER("pid", pid, ANY_INT),
};
static const struct field type_column =
	MEMBER("type", type, .type = FIELD_ENUM, .name_of = type_name, .max = NR_EVENT_TYPES - 1);

static const struct field lost_fields[] = { MEMBER("count", lost.count, ANY_U64), { 0 } };
static const struct field switch_fields[] = {
	MEMBER("prev_prio", sched_switch.prev_prio, ANY_S16),
	MEMBER("prev_state", sched_switch.prev_state, ONE_OF(state_names), ALWAYS),
	MEMBER("next_comm", sched_switch.next.comm, A_TASK_NAME),
	MEMBER("next_tid", sched_switch.next.tid, BETWEEN(NO_TID, INT32_MAX), ALWAYS),
	MEMBER("next_prio", sched_switch.next_prio, ANY_S16),
	{ 0 }
};
static const struct field wake_fields[] = {
	MEMBER("comm", wake.task.comm, A_TASK_NAME),
	MEMBER("tid", wake.task.tid, BETWEEN(NO_TID, INT32_MAX)),
	MEMBER("prio", wake.prio, ANY_S16),
	MEMBER("target", wake.target, A_CPU_OR_NONE),
	{ 0 }
};
static const struct field new_task_fields[] = {
	MEMBER("comm", new_task.task.comm, A_TASK_NAME),
	MEMBER("tid", new_task.task.tid, BETWEEN(NO_TID, INT32_MAX)),
	MEMBER("thread", new_task.is_thread, A_BOOL),
	{ 0 }
};
static const struct field hard_fields[] = {
	MEMBER("kind", hard.kind, ONE_OF(hard_kind_names)),
	MEMBER("irq", hard.irq, AN_IRQ),
	MEMBER("name", hard.name, A_NAME),
	{ 0 }
};
static const struct field softirq_fields[] = {
	MEMBER("vector", softirq.vector, .type = FIELD_ENUM, .name_of = vector_name,
	       .max = NR_SOFTIRQS - 1, ALWAYS),
	{ 0 }
};
static const struct field handler_fields[] = { MEMBER("function", call.function, A_NAME), { 0 } };
static const struct field send_fields[] = {
	MEMBER("target", call.target, A_CPU_OR_NONE),
	MEMBER("function", call.function, A_NAME),
	MEMBER("callsite", call.callsite, A_NAME),
	{ 0 }
};
static const struct field work_fields[] = {
	MEMBER("work", work.id, ANY_U64),
	MEMBER("function", work.function, A_NAME),
	MEMBER("workqueue", work.workqueue, A_NAME),
	MEMBER("target", work.target, A_CPU_OR_NONE),
	{ 0 }
};
static const struct field tick_fields[] = {
	MEMBER("stopped", tick.stopped, A_BOOL, ALWAYS),
	MEMBER("dependency", tick.dependency, UP_TO(UINT8_MAX)),
	{ 0 }
};
static const struct field tlb_fields[] = {
	MEMBER("reason", tlb.reason, UP_TO(UINT8_MAX), ALWAYS),
	{ 0 }
};
static const struct field block_fields[] = {
	MEMBER("dev", block.dev, ANY_U32),
	MEMBER("write", block.write, A_BOOL),
	MEMBER("sector", block.sector, ANY_U64),
	{ 0 }
};
static const struct field idle_fields[] = { MEMBER("state", idle.state, ANY_INT, ALWAYS), { 0 } };
static const struct field stack_fields[] = { MEMBER("functions", stack.functions, A_NAME), { 0 } };
static const struct field gap_fields[] = { MEMBER("wakeup", gap.wakeup, A_BOOL), { 0 } };
static const struct field span_fields[] = {
	MEMBER("name", span.name, A_NAME),
	MEMBER("number", span.number, ANY_INT),
	MEMBER("clock_start", span.start, ANY_U64),
	MEMBER("duration_ns", span.duration, ANY_U64),
	{ 0 }
};
static const struct field totals_fields[] = {
	MEMBER("runtime_us", totals.runtime_us, ANY_U32),
	MEMBER("noise_us", totals.noise_us, ANY_U32),
	MEMBER("max_us", totals.max_us, ANY_U32),
	MEMBER("hardware", totals.hardware, ANY_U32),
	MEMBER("nmi", totals.nmi, ANY_U32),
	MEMBER("irq", totals.irq, ANY_U32),
	MEMBER("softirq", totals.softirq, ANY_U32),
	MEMBER("thread", totals.thread, ANY_U32),
	{ 0 }
};

static const struct field *const fields_of[NR_EVENT_TYPES] = {
	[EVENT_LOST] = lost_fields,
	[EVENT_SWITCH] = switch_fields,
	[EVENT_WAKING ... EVENT_MIGRATE] = wake_fields,
	[EVENT_NEW_TASK] = new_task_fields,
	[EVENT_HARD_ENTRY ... EVENT_HARD_EXIT] = hard_fields,
	[EVENT_SOFTIRQ_RAISE ... EVENT_SOFTIRQ_EXIT] = softirq_fields,
	[EVENT_TIMER_ENTRY] = handler_fields,
	[EVENT_CALL_ENTRY] = handler_fields,
	[EVENT_CALL_QUEUE ... EVENT_IPI_SEND] = send_fields,
	[EVENT_WORK_QUEUE ... EVENT_WORK_END] = work_fields,
	[EVENT_TICK_STOP] = tick_fields,
	[EVENT_TLB_FLUSH] = tlb_fields,
	[EVENT_NMI] = span_fields,
	[EVENT_BLOCK_QUEUE ... EVENT_BLOCK_COMPLETE] = block_fields,
	[EVENT_IDLE] = idle_fields,
	[EVENT_STACK] = stack_fields,
	[EVENT_GAP_BEGIN ... EVENT_GAP_END] = gap_fields,
	[EVENT_NOISE_TOTALS] = totals_fields,
	[EVENT_IRQ_NOISE ... EVENT_STATED_LATENCY] = span_fields,
};
/* clang-format on */

#define for_each_field(field, event) \
	for (const struct field *field = fields_of[(event)->type]; field && field->key; field++)

static void add_column(struct strbuf *out, const struct field *field, const struct event *event)
{
	strbuf_putc(out, '\t');
	field_format(out, field, (const char *)event + field->offset);
}

static void format_event(struct strbuf *out, const struct event *event, u64 clock_start)
{
	bool early = event->time < clock_start;
	u64 offset = early ? clock_start - event->time : event->time - clock_start;

	strbuf_printf(out, "%s%llu.%09llu", early ? "-" : "", offset / NS_PER_SEC,
		      offset % NS_PER_SEC);
	add_column(out, &cpu_column, event);
	array_for_each(column, task_columns)
		add_column(out, column, event);
	strbuf_putc(out, '\t');
	for (int bit = 0; flag_letters[bit]; bit++)
		if (event->flags & BIT(bit))
			strbuf_putc(out, flag_letters[bit]);
	add_column(out, &type_column, event);
	for_each_field(field, event)
	{
		const char *member = (const char *)event + field->offset;

		if (field_is_absent(field, member))
			continue;
		strbuf_printf(out, "\t%s=", field->key);
		field_format(out, field, member);
	}
	strbuf_putc(out, '\n');
}

/* A work item's id is its address in the kernel, so each gets a number instead. */
static u64 number_for(struct table *numbers, u64 id)
{
	if (!table_get(numbers, id))
		table_put(numbers, id, (void *)(numbers->len + 1));
	return (uintptr_t)table_get(numbers, id);
}

void events_format(struct strbuf *out, const struct event_log *log)
{
	struct table numbers = { 0 };

	strbuf_puts(out, HEADER);
	vec_for_each(kept, &log->events) {
		struct event event = *kept;

		if (fields_of[event.type] == work_fields)
			event.work.id = number_for(&numbers, event.work.id);
		format_event(out, &event, log->clock_start);
	}
	table_free(&numbers);
}

static bool parse_time(char *text, u64 clock_start, u64 *time)
{
	bool early = *text == '-';
	char *fraction = text + early, *whole = strsep(&fraction, ".");
	u64 seconds, ns;

	if (!parse_u64(whole, &seconds) || !parse_u64(fraction, &ns) ||
	    strlen(fraction) != FRACTION_DIGITS || seconds >= UNMEASURED / NS_PER_SEC)
		return false;
	ns += seconds * NS_PER_SEC;
	*time = early ? clock_start - ns : clock_start + ns;
	return ns <= (early ? clock_start : UNMEASURED - clock_start);
}

static bool parse_column(char **line, const struct field *field, struct event *event)
{
	return *line && field_parse(field, (char *)event + field->offset, strsep(line, "\t"), NULL);
}

static bool parse_columns(char **line, struct event *event, u64 clock_start)
{
	const char *flags;

	if (!parse_time(strsep(line, "\t"), clock_start, &event->time) ||
	    !parse_column(line, &cpu_column, event))
		return false;
	array_for_each(column, task_columns)
		if (!parse_column(line, column, event))
			return false;
	flags = strsep(line, "\t");
	for (int bit = 0; flags && flag_letters[bit]; bit++)
		event->flags |= strchr(flags, flag_letters[bit]) ? BIT(bit) : 0;
	return *line;
}

static bool parse_fields(char *line, struct event *event)
{
	for_each_field(field, event) if (field->absent)
		field_set(field, (char *)event + field->offset, field->absent);
	while (line) {
		char *value = strsep(&line, "\t"), *key = strsep(&value, "=");

		for_each_field(field, event) if (streq(key, field->key) &&
						 !parse_column(&value, field, event)) return false;
	}
	return true;
}

static bool parse_event(char *line, struct event_log *log)
{
	struct event event = { 0 };

	if (!parse_columns(&line, &event, log->clock_start))
		return false;
	/* A type from a later version still shows who was running. */
	if (!parse_column(&line, &type_column, &event))
		event.type = EVENT_OTHER;
	if (!parse_fields(line, &event) ||
	    (log->events.len && event.time < log->events.items[log->events.len - 1].time))
		return false;
	*vec_push(&log->events) = event;
	return true;
}

int events_parse(char *text, struct event_log *log, struct error *err)
{
	for (size_t number = 1; text; number++) {
		char *line = strsep(&text, "\n");

		if (log->events.len > MAX_EVENTS)
			return fail(err, "there are more than %s events",
				    format_count(MAX_EVENTS).text);
		if (*line && *line != '#' && !parse_event(line, log))
			return fail(err, "line %zu is malformed or out of order", number);
	}
	return 0;
}
