// SPDX-License-Identifier: GPL-2.0-only
/* Interrupts, softirqs, timers and IPIs, as text. */
#include <corenoise/base/names.h>

#include "events.h"
#include "trace/event_names.h"

#define MASK_GROUP_DIGITS 8

static void set_handler(struct text_context *context, struct event *event, const char *name,
			size_t len)
{
	uintptr_t kind;

	event->hard.name = intern_len(name, len);
	/* Stored as one more, since a table cannot hold 0. */
	kind = (uintptr_t)table_get(&context->kinds, (uintptr_t)event->hard.name);
	if (!kind) {
		kind = hard_kind_by_name(event->hard.name) + 1;
		table_put(&context->kinds, (uintptr_t)event->hard.name, (void *)kind);
	}
	event->hard.kind = kind - 1;
}

bool parse_handler(struct text_context *context, const char *at, struct event *event)
{
	at = scan_int(scan_text(at, "irq="), &event->hard.irq);
	if (event->type == EVENT_HARD_ENTRY) {
		at = scan_word(at, "name=") ?: scan_word(at, "handler=");
		if (at && *at)
			set_handler(context, event, at, SIZE_MAX);
	}
	return at && event->hard.irq >= 0;
}

/* An x86 vector has no name but its events': NAME_entry and NAME_exit. */
bool parse_vector(struct text_context *context, const char *at __unused, struct event *event)
{
	set_handler(context, event, context->name, strrchr(context->name, '_') - context->name);
	event->hard.irq = -1;
	return true;
}

/* "(Rescheduling interrupts)" */
bool parse_ipi(struct text_context *context, const char *at, struct event *event)
{
	const char *reason = scan_text(at, "(") ?: scan_text(at, "reason=");
	u64 address;

	if (!reason)
		return false;
	at = scan_hex(reason, &address);
	if (!at || at - reason < SHORTEST_ADDRESS)
		set_handler(context, event, reason, strcspn(reason, ")"));
	event->hard.irq = -1;
	event->hard.kind = event->hard.kind ?: HARD_OTHER;
	return true;
}

bool parse_softirq(struct text_context *context __unused, const char *at, struct event *event)
{
	u64 vector;

	at = scan_number(scan_text(at, "vec=") ?: scan_text(at, "softirq="), &vector);
	event->softirq.vector = vector;
	return at && vector < NR_SOFTIRQS;
}

/* Timers had no function here before 2.6.39. */
bool parse_timer(struct text_context *context __unused, const char *at, struct event *event)
{
	scan_hex(scan_text(at, "timer="), &event->call.timer);
	scan_function(find_field(at, "function="), &event->call.function);
	event->call.target = NO_CPU;
	return true;
}

bool parse_call(struct text_context *context __unused, const char *at, struct event *event)
{
	event->call.target = NO_CPU;
	return scan_function(scan_text(at, "func="), &event->call.function);
}

static bool scan_sender(const char *at, struct event *event)
{
	at = scan_function(find_field(at, "callsite="), &event->call.callsite);
	return scan_function(find_field(at, "callback=") ?: find_field(at, "func="),
			     &event->call.function);
}

bool parse_send(struct text_context *context, const char *at, struct event *event)
{
	u64 cpu;

	at = scan_number(scan_text(at, "cpu="), &cpu);
	event->call.target = cpu;
	context->saw_ipi_send |= event->type == EVENT_IPI_SEND;
	return cpu < MAX_CPUS && scan_sender(at, event);
}

/* The kernel prints a mask as hex groups, libtraceevent as a list or, if raw, as bytes. */
static bool scan_targets(const char *at, struct cpuset *targets)
{
	const char *bytes = scan_text(at, "ARRAY[");
	char *word __autofree = NULL;

	*targets = (struct cpuset){ 0 };
	for (int cpu = 0; bytes && cpu < MAX_CPUS; cpu += 8) {
		u64 byte;

		bytes = scan_hex(skip_spaces(bytes), &byte);
		targets->words[cpu / 64] |= (byte & 0xff) << cpu % 64;
		if (scan_text(bytes, "]"))
			return true;
		bytes = scan_text(bytes, ",");
	}
	if (!at)
		return false;
	word = xstrndup(at, strcspn(at, " "));
	if (strspn(word, "0123456789abcdef") == MASK_GROUP_DIGITS)
		return !cpuset_parse_mask(targets, word, NULL);
	return !cpuset_parse_list(targets, word, NO_CPU, NULL);
}

static bool aim_at_mask(struct text_context *context, const char *mask, struct event *event)
{
	event->call.target = NO_CPU;
	if (!scan_targets(mask, &context->targets))
		return false;
	if (cpuset_empty(&context->targets))
		event->type = EVENT_OTHER;
	return true;
}

bool parse_send_mask(struct text_context *context, const char *at, struct event *event)
{
	context->saw_ipi_send = true;
	return aim_at_mask(context, scan_text(at, "cpumask="), event) && scan_sender(at, event);
}

/* "target_mask=00000000,00000004 (Function call interrupts)" */
bool parse_raise(struct text_context *context, const char *at, struct event *event)
{
	struct event ipi = { 0 };

	if (!parse_ipi(context, strchr(at, '(') ?: strstr(at, "reason="), &ipi))
		return false;
	event->call.function = ipi_function(ipi.hard.kind);
	if (context->saw_ipi_send)
		event->type = EVENT_OTHER;
	return aim_at_mask(context, scan_text(at, "target_mask=") ?: scan_text(at, "target_cpus="),
			   event);
}

static u8 tick_dependency(const char *at)
{
	/* The second of each pair is from before 4.6, which gave a sentence. */
	static const struct {
		const char *text;
		enum tick_dependency dependency;
	} names[] = {
		{ "POSIX_TIMER", TICK_POSIX_TIMER },
		{ "posix timers", TICK_POSIX_TIMER },
		{ "PERF_EVENTS", TICK_PERF },
		{ "perf events", TICK_PERF },
		{ "SCHED", TICK_SCHED },
		{ "more than 1 task", TICK_SCHED },
		{ "CLOCK_UNSTABLE", TICK_CLOCK_UNSTABLE },
		{ "unstable", TICK_CLOCK_UNSTABLE },
		{ "RCU_EXP", TICK_RCU_EXPEDITED },
		{ "RCU", TICK_RCU },
	};
	u64 mask;

	array_for_each(name, names)
		if (scan_text(at, name->text))
			return name->dependency;
	scan_number(at, &mask);
	return mask;
}

bool parse_tick_stop(struct text_context *context __unused, const char *at, struct event *event)
{
	at = scan_text(at, "success=");
	event->tick.stopped = scan_text(at, "1") || scan_text(at, "yes");
	at = find_field(at, "dependency=") ?: find_field(at, "msg=");
	event->tick.dependency = tick_dependency(at);
	return at;
}

/* "reason:remote shootdown (1)", or just the number. */
bool parse_tlb_flush(struct text_context *context __unused, const char *at, struct event *event)
{
	u64 reason;

	at = scan_number(find_field(at, "(") ?: find_field(at, "reason="), &reason);
	event->tlb.reason = reason;
	return at && reason <= UINT8_MAX;
}
