// SPDX-License-Identifier: GPL-2.0-only
/* What is logged at its end, as text: NMIs, and the osnoise and timerlat tracers' records. */
#include <corenoise/base/names.h>

#include "events.h"

#define TIMERLAT_THREAD_CONTEXT 1

/* The value after "KEY=", "KEY:" or "KEY ", as the kernel and the tools differ. */
static const char *find_value(const char *at, const char *key)
{
	while ((at = find_field(at, key)))
		if (*at == '=' || *at == ':' || *at == ' ')
			return skip_spaces(at + 1);
	return NULL;
}

/* The kernel's "12.000000345 duration 678 ns"; without the unit, the number may have been cut. */
static const char *scan_span(const char *at, struct event *event)
{
	at = scan_word(scan_time(skip_spaces(at), &event->span.start), "duration");
	return scan_word(scan_number(skip_spaces(at), &event->span.duration), "ns");
}

static const char *scan_raw_span(const char *at, struct event *event)
{
	return scan_number(
		scan_word(scan_number(find_field(at, "start="), &event->span.start), "duration="),
		&event->span.duration);
}

bool parse_irq_noise(struct text_context *context __unused, const char *fields, struct event *event)
{
	const char *name = fields, *at;
	size_t len;

	at = scan_span(scan_name_and_number(name, "start", &len, &event->span.number), event);
	if (!at) {
		name = find_field(scan_raw_span(fields, event), "desc=");
		at = scan_int(scan_until_field(name, "vector=", &len), &event->span.number);
	}
	if (at && len)
		event->span.name = intern_len(name, len);
	return at;
}

bool parse_softirq_noise(struct text_context *context __unused, const char *at, struct event *event)
{
	s32 *vector = &event->span.number;
	size_t len;

	if (!scan_span(scan_name_and_number(at, "start", &len, vector), event) &&
	    !scan_int(find_field(scan_raw_span(at, event), "vector="), vector))
		return false;
	if (*vector < 0 || *vector >= NR_SOFTIRQS)
		return false;
	event->span.name = softirq_name(*vector);
	return true;
}

bool parse_thread_noise(struct text_context *context __unused, const char *fields,
			struct event *event)
{
	const char *comm = fields, *at;
	size_t len;

	at = scan_span(scan_name_and_number(comm, "start", &len, &event->task.tid), event);
	if (!at) {
		comm = scan_text(fields, "comm=");
		scan_until_field(comm, "start=", &len);
		at = scan_int(find_field(scan_raw_span(comm, event), "pid="), &event->task.tid);
	}
	set_comm(&event->task, comm, len);
	event->span.number = -1;
	return at && event->task.tid >= 0;
}

/* nmi_noise, and sample_threshold with its "interference N", which may be in the plural. */
bool parse_bare_span(struct text_context *context __unused, const char *fields, struct event *event)
{
	const char *at =
		scan_span(scan_text(fields, "start "), event) ?: scan_raw_span(fields, event);

	if (!scan_int(find_value(at, "interference") ?: find_value(at, "interferences"),
		      &event->span.number))
		event->span.number = -1;
	return at;
}

bool parse_nmi_handler(struct text_context *context __unused, const char *at, struct event *event)
{
	at = scan_function(scan_text(at, "handler=") ?: at, &event->span.name);
	at = scan_number(find_value(at, "delta_ns"), &event->span.duration);
	return scan_int(find_value(at, "handled"), &event->span.number);
}

static const char *scan_u32(const char *at, u32 *value)
{
	u64 wide;

	at = scan_number(skip_spaces(at), &wide);
	*value = wide;
	return wide <= UINT32_MAX ? at : NULL;
}

/* RUNTIME NOISE PERCENT MAX HW NMI IRQ SOFTIRQ THREAD */
bool parse_osnoise_summary(struct text_context *context __unused, const char *at,
			   struct event *event)
{
	typeof(event->totals) totals;
	u64 percent;

	at = scan_u32(scan_u32(at, &totals.runtime_us), &totals.noise_us);
	at = scan_number(scan_text(scan_number(skip_spaces(at), &percent), "."), &percent);
	at = scan_u32(scan_u32(scan_u32(at, &totals.max_us), &totals.hardware), &totals.nmi);
	if (!scan_u32(scan_u32(scan_u32(at, &totals.irq), &totals.softirq), &totals.thread))
		return false;
	event->type = EVENT_NOISE_TOTALS;
	event->totals = totals;
	return true;
}

/* The same record from trace-cmd, which gives the runtime only with -R. */
bool parse_osnoise_record(struct text_context *context __unused, const char *at,
			  struct event *event)
{
	__auto_type totals = &event->totals;

	scan_u32(find_value(at, "runtime"), &totals->runtime_us);
	return scan_u32(find_value(at, "noise"), &totals->noise_us) &&
	       scan_u32(find_value(at, "max_sample"), &totals->max_us) &&
	       scan_u32(find_value(at, "hw_count"), &totals->hardware) &&
	       scan_u32(find_value(at, "nmi_count"), &totals->nmi) &&
	       scan_u32(find_value(at, "irq_count"), &totals->irq) &&
	       scan_u32(find_value(at, "softirq_count"), &totals->softirq) &&
	       scan_u32(find_value(at, "thread_count"), &totals->thread);
}

/* "#12 context thread timer_latency 345 ns", or from trace-cmd a number for the context. */
bool parse_timerlat_sample(struct text_context *context __unused, const char *fields,
			   struct event *event)
{
	const char *where = find_value(fields, "context");
	u64 latency, number;

	if (!scan_number(find_value(where, "timer_latency"), &latency))
		return false;
	scan_number(where, &number);
	event->type = EVENT_OTHER;
	if (scan_text(where, "thread") || number == TIMERLAT_THREAD_CONTEXT) {
		event->type = EVENT_TIMER_LATENCY;
		event->span.duration = latency;
		event->span.number = -1;
	}
	return true;
}
