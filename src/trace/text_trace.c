// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns lines into events. Each event is held until the next one starts, as the lines between
 * may be its stack frames or its wrapped tail, and only the next can show that its time is wrong.
 */
#include <stdlib.h>

#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/text_trace.h>

#include "spelling.h"
#include "text_events.h"

#define REMEMBERED_TASKS 4096
/* A time this far past those of the lines on both sides is damage. */
#define WILD_LEAP_NS NS_PER_SEC

struct text_trace {
	struct event_sink sink;
	struct text_context context;
	struct table known; /* struct text_event, by the hash of its name */
	struct text_tally tally;
	struct text_tally since_event; /* counts only if another event follows */

	struct event held, lost;
	bool holding, losing;
	const struct text_event *unparsed; /* what the held event would be, but for its fields */
	struct strbuf fields;		   /* ...which are these */
	struct strbuf stack;
	bool stack_full;
	struct table stacks;

	u64 last_time, cpu_time[MAX_CPUS];
	struct event_task full_names[REMEMBERED_TASKS];
};

struct text_trace *text_trace_new(struct event_sink sink)
{
	static const struct text_event *const lists[] = {
		text_sched_events,
		text_irq_events,
		text_work_events,
		text_osnoise_events,
	};
	struct text_trace *trace = xcalloc(1, sizeof(*trace));

	trace->sink = sink;
	array_for_each(list, lists)
		for (const struct text_event *known = *list; known->name; known++)
			table_put(&trace->known, hash_bytes(known->name, strlen(known->name)),
				  (void *)known);
	return trace;
}

void text_trace_free(struct text_trace *trace)
{
	if (!trace)
		return;
	table_free(&trace->known);
	table_free(&trace->stacks);
	table_free(&trace->context.kinds);
	strbuf_free(&trace->fields);
	strbuf_free(&trace->stack);
	free(trace);
}

const struct text_tally *text_trace_tally(const struct text_trace *trace)
{
	return &trace->tally;
}

static const char *take_stack(struct text_trace *trace)
{
	u64 key = hash_bytes(trace->stack.text, trace->stack.len);
	const char *functions = table_get(&trace->stacks, key);

	if (!functions && trace->stack.len && trace->stacks.len < MAX_STACKS) {
		functions = intern(trace->stack.text);
		table_put(&trace->stacks, key, (void *)functions);
	}
	strbuf_truncate(&trace->stack, 0);
	trace->stack_full = false;
	return functions;
}

static void put_sends(struct text_trace *trace, struct event *event)
{
	for_each_cpu(cpu, &trace->context.targets) {
		event->call.target = cpu;
		sink_put(&trace->sink, event);
		event->flags |= FLAG_SYNTHETIC;
	}
}

static void settle_time(struct text_trace *trace, struct event *event, u64 next_time)
{
	u64 *cpu_time = &trace->cpu_time[event->cpu];

	if (unlikely(trace->last_time && event->time > next_time + WILD_LEAP_NS &&
		     next_time + WILD_LEAP_NS >= trace->last_time &&
		     event->time > trace->last_time + WILD_LEAP_NS)) {
		trace->tally.damaged++;
		event->time = MAX(trace->last_time, *cpu_time);
	}
	if (unlikely(event->time < *cpu_time)) {
		trace->tally.backwards++;
		event->time = *cpu_time;
	}
	trace->last_time = *cpu_time = event->time;
}

static void release_held(struct text_trace *trace, u64 next_time)
{
	struct event *event = &trace->held;

	if (!trace->holding)
		return;
	trace->holding = false;
	settle_time(trace, event, next_time);
	if (unlikely(trace->unparsed)) {
		trace->tally.damaged++;
		trace->unparsed = NULL;
	}
	if (event->type == EVENT_STACK && !(event->stack.functions = take_stack(trace)))
		event->type = EVENT_OTHER;
	if (event->type == EVENT_SWITCH)
		trace->full_names[event->sched_switch.next.tid % REMEMBERED_TASKS] =
			event->sched_switch.next;
	trace->tally.events += event->type != EVENT_LOST;
	if (event->type == EVENT_IPI_SEND && event->call.target == NO_CPU)
		put_sends(trace, event);
	else
		sink_put(&trace->sink, event);
}

/* A loss is dated by the event that follows it. */
static void release_lost(struct text_trace *trace, u64 time)
{
	if (!trace->losing)
		return;
	trace->losing = false;
	trace->lost.time = MAX(time, trace->cpu_time[trace->lost.cpu]);
	trace->cpu_time[trace->lost.cpu] = trace->lost.time;
	sink_put(&trace->sink, &trace->lost);
}

void text_trace_finish(struct text_trace *trace)
{
	release_held(trace, trace->held.time);
	release_lost(trace, trace->last_time);
}

static const struct text_event *look_up(const struct text_trace *trace, const char *name,
					size_t len)
{
	const struct text_event *known = table_get(&trace->known, hash_bytes(name, len));

	return known && !strncmp(known->name, name, len) && !known->name[len] ? known : NULL;
}

/* "NAME: FIELDS", or from perf "[PERIOD] SYSTEM:NAME: FIELDS". */
static const struct text_event *find_event(const struct text_trace *trace, const char *name,
					   const char **fields)
{
	const char *end;
	u64 period;

	if (is_digit(*name))
		name = skip_spaces(scan_number(name, &period));
	end = name + strcspn(name, ": ");
	if (*end == ':' && end[1] > ' ') {
		name = end + 1;
		end = name + strcspn(name, ": ");
	}
	*fields = skip_spaces(end + (*end == ':'));
	return look_up(trace, name, end - name);
}

/* Fills in the held event from the start of its line and its fields, or as much as is sound. */
static void parse_fields(struct text_trace *trace, const struct event *start,
			 const struct text_event *known, const char *fields)
{
	trace->held = *start;
	trace->held.type = known->type;
	trace->context.name = known->name;
	trace->unparsed = NULL;
	if (likely(!known->parse || known->parse(&trace->context, fields, &trace->held)))
		return;
	trace->held = *start;
	trace->unparsed = known;
	if (fields != trace->fields.text) {
		strbuf_truncate(&trace->fields, 0);
		strbuf_puts(&trace->fields, fields);
	}
}

static void hold_event(struct text_trace *trace, const struct event *start, const char *body)
{
	struct text_context *context = &trace->context;
	const char *fields;
	const struct text_event *known = find_event(trace, body, &fields);

	context->nr_cpus = MAX(context->nr_cpus, start->cpu + 1);
	trace->holding = true;
	if (known) {
		parse_fields(trace, start, known, fields);
		return;
	}
	trace->held = *start;
	if (*body == '#')
		parse_timerlat_sample(context, body, &trace->held);
	else if (is_digit(*body) && !parse_old_sched_tracer(context, body, &trace->held))
		parse_osnoise_summary(context, body, &trace->held);
}

static void take_event_line(struct text_trace *trace, struct event *event,
			    const struct line_start *start)
{
	/* trace-cmd report --ts-diff */
	const char *gap = *start->body == '(' ? strchr(start->body, ')') : NULL;

	release_held(trace, event->time);
	release_lost(trace, event->time);
	if (start->short_comm) {
		struct event_task *full = &trace->full_names[event->task.tid % REMEMBERED_TASKS];

		if (full->tid == event->task.tid && starts_with(full->comm, event->task.comm))
			event->task = *full;
	}
	trace->tally.elisions += trace->since_event.elisions;
	trace->tally.other_lines += trace->since_event.other_lines;
	trace->since_event.elisions = trace->since_event.other_lines = 0;
	hold_event(trace, event, gap ? skip_spaces(gap + 1) : start->body);
}

/* "CPU:1 [LOST 702 EVENTS]" or "CPU:1 [702 EVENTS DROPPED]"; the number is optional. */
static bool take_lost_line(struct text_trace *trace, const char *line)
{
	u64 cpu, count;
	const char *at = scan_word(scan_number(find_field(line, "CPU:"), &cpu), "[");

	at = skip_spaces(scan_text(at, "LOST") ?: at);
	if (!scan_word(scan_number(at, &count) ?: at, "EVENTS") || cpu >= MAX_CPUS)
		return false;
	text_trace_finish(trace);
	trace->lost = (struct event){
		.type = EVENT_LOST, .cpu = cpu, .task.tid = NO_TID, .lost.count = count
	};
	trace->losing = trace->tally.has_header = true;
	return true;
}

static bool take_header_line(struct text_trace *trace, const char *line)
{
	const char *at = scan_word(line, "#"), *counts = find_field(at, "entries-in-buffer/");
	u64 kept, written, cpus;

	if (scan_number(find_field(at, "#P:") ?: scan_text(line, "cpus="), &cpus))
		trace->context.nr_cpus = MIN(cpus, (u64)MAX_CPUS);
	else if (!scan_word(at, "tracer:"))
		return at && (trace->holding || trace->tally.has_header);
	counts = counts ? skip_spaces(strchr(counts, ' ')) : find_field(at, "#");
	if (scan_number(scan_text(scan_number(counts, &kept), "/"), &written) && written > kept)
		trace->tally.overwritten = written - kept;
	trace->tally.has_header = true;
	return true;
}

static bool take_frame(struct text_trace *trace, const char *line)
{
	const char *at = skip_spaces(scan_text(line, "=>")), *function;

	if (at && trace->holding && trace->held.type == EVENT_STACK && !trace->stack_full) {
		scan_function(at, &function);
		trace->stack_full = !stack_add_frame(&trace->stack, function);
	}
	return at;
}

/* Mailers wrap long lines at a space. */
static bool take_wrapped_tail(struct text_trace *trace, const char *line)
{
	struct event start = trace->held;

	if (!trace->unparsed || trace->fields.len > NAME_MAX_LEN)
		return false;
	strbuf_separate(&trace->fields, " ");
	strbuf_puts(&trace->fields, line);
	parse_fields(trace, &start, trace->unparsed, trace->fields.text);
	return !trace->unparsed;
}

/* It has a CPU column, or a known event's name before fields. */
static bool is_damaged_event(const struct text_trace *trace, const char *line)
{
	u64 cpu;

	for (const char *word = line; word; word = skip_spaces(strchr(word, ' '))) {
		const char *fields, *end = scan_text(scan_number(scan_text(word, "["), &cpu), "]");

		if (end && end - word == sizeof("[000]") - 1 && word > line)
			return true;
		if (find_event(trace, word, &fields) &&
		    scan_text(fields + strcspn(fields, "= "), "="))
			return true;
	}
	return false;
}

static bool is_elision(const char *line)
{
	line += *line == '[' || *line == '<' || *line == '(';
	return starts_with(line, "...") || starts_with(line, ". . .") ||
	       starts_with(line, "\xe2\x80\xa6") || starts_with(line, "snip");
}

static void take_other_line(struct text_trace *trace, const char *line)
{
	if (!*line || take_frame(trace, line) || take_lost_line(trace, line) ||
	    take_header_line(trace, line) || take_wrapped_tail(trace, line))
		return;
	if (is_damaged_event(trace, line))
		trace->tally.damaged++;
	else if (trace->holding && is_elision(line))
		trace->since_event.elisions++;
	else if (trace->holding)
		trace->since_event.other_lines++;
}

bool text_trace_line(struct text_trace *trace, const char *line, size_t len)
{
	struct line_start start;
	struct event event;

	/* Padding too, so that equal events are equal bytes. */
	memset(&event, 0, sizeof(event));
	if (unlikely(!parse_line_start(line, len, &event, &start))) {
		take_other_line(trace, line);
		return false;
	}
	if (likely(start.timed))
		take_event_line(trace, &event, &start);
	else
		trace->tally.untimed++;
	return true;
}
