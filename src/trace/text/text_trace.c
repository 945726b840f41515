// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns lines into events. Each event is held until the next one starts, as the lines between
 * may be its stack frames or its wrapped tail, and only the next can show that its time is wrong.
 */
#include <corenoise/machine/markup.h>

#include "reader.h"
#include "trace/event_names.h"

/* A time this far past those of the lines on both sides is damage. */
#define WILD_LEAP_NS NS_PER_SEC
/* A trace that no mailer has wrapped in this many events is spared a copy of each line. */
#define WRAP_SAMPLE_EVENTS 1000

struct text_trace *text_trace_new(struct event_sink sink)
{
	struct text_trace *trace = xcalloc(1, sizeof(*trace));

	trace->sink = sink;
	for_each_tracepoint(point)
		if (point->parse)
			table_put(&trace->known, hash_text(point->name), (void *)point);
	return trace;
}

void text_trace_free(struct text_trace *trace)
{
	if (!trace)
		return;
	table_free(&trace->known);
	table_free_values(&trace->function_cpus);
	table_free_values(&trace->graph_cpus);
	free_cut_lines(trace);
	table_free(&trace->stacks);
	table_free(&trace->context.kinds);
	strbuf_free(&trace->body);
	strbuf_free(&trace->stack);
	free(trace->kept_lines);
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
		functions = intern_long(trace->stack.text);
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

/* Any number past the last CPU says that it is unknown. */
static void note_damage(struct text_trace *trace, u64 cpu)
{
	trace->tally.damaged++;
	if (cpu < MAX_CPUS)
		cpuset_add(&trace->tally.damaged_on, cpu);
	else
		trace->tally.damaged_anywhere = true;
}

static void settle_time(struct text_trace *trace, struct event *event, u64 next_time)
{
	u64 *cpu_time = &trace->cpu_time[event->cpu];

	if (unlikely(trace->last_time && event->time > next_time + WILD_LEAP_NS &&
		     next_time + WILD_LEAP_NS >= trace->last_time &&
		     event->time > trace->last_time + WILD_LEAP_NS)) {
		note_damage(trace, event->cpu);
		event->time = MAX(trace->last_time, *cpu_time);
	}
	if (unlikely(event->time < *cpu_time)) {
		trace->tally.backwards++;
		cpuset_add(&trace->tally.backwards_on, event->cpu);
		event->time = *cpu_time;
	}
	trace->last_time = *cpu_time = event->time;
}

static void release_pending(struct text_trace *trace, u64 next_time)
{
	struct event *event = &trace->pending;

	if (!trace->has_pending)
		return;
	trace->has_pending = false;
	settle_time(trace, event, next_time);
	if (unlikely(trace->is_unparsed))
		note_damage(trace, event->cpu);
	trace->is_unparsed = trace->takes_tail = false;
	if (unlikely(trace->stated.type)) {
		trace->stated.time = event->time;
		sink_put(&trace->sink, &trace->stated);
		trace->stated.type = EVENT_OTHER;
	}
	if (event->type == EVENT_STACK && !(event->stack.functions = take_stack(trace)))
		event->type = EVENT_OTHER;
	if (unlikely(trace->section.is_open) && event->type == EVENT_STACK)
		trace->section.stall.stall.stack = event->stack.functions;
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
	if (!trace->has_lost)
		return;
	trace->has_lost = false;
	trace->lost.time = MAX(time, trace->cpu_time[trace->lost.cpu]);
	trace->cpu_time[trace->lost.cpu] = trace->lost.time;
	sink_put(&trace->sink, &trace->lost);
}

static void release_all(struct text_trace *trace)
{
	release_pending(trace, trace->pending.time);
	release_lost(trace, trace->last_time);
}

void text_trace_finish(struct text_trace *trace)
{
	replay_cut_lines(trace);
	release_all(trace);
	finish_section(trace);
	release_all(trace);
}

static const struct tracepoint *look_up(const struct text_trace *trace, const char *name,
					size_t len)
{
	const struct tracepoint *known = table_get(&trace->known, hash_bytes(name, len));

	return known && !strncmp(known->name, name, len) && !known->name[len] ? known : NULL;
}

/* "NAME: FIELDS", or from perf "[PERIOD] SYSTEM:NAME: FIELDS". */
const struct tracepoint *find_event(const struct text_trace *trace, const char *name,
				    const char **fields)
{
	const char *end = strchrnul(name, ':');
	const struct tracepoint *known =
		*end && end[1] == ' ' ? look_up(trace, name, end - name) : NULL;
	u64 period;

	if (likely(known)) {
		*fields = skip_spaces(end + 1);
		return known;
	}
	if (is_digit(*name))
		name = skip_spaces(scan_number(name, &period) ?: name);
	end = name + strcspn(name, ": ");
	if (*end == ':' && end[1] > ' ') {
		name = end + 1;
		end = name + strcspn(name, ": ");
	}
	*fields = skip_spaces(end + (*end == ':'));
	return look_up(trace, name, end - name);
}

/* Sets the pending event to what the start of its line says. */
static void reset_pending(struct text_trace *trace, u64 time)
{
	const struct line_head *head = &trace->pending_head;
	struct event *event = &trace->pending;

	/* Padding too, so that equal events are equal bytes. */
	memset(event, 0, sizeof(*event));
	event->time = time;
	event->cpu = head->cpu;
	event->flags = head->flags;
	event->task = head->task;
	event->pid = head->pid;
	if (head->short_comm) {
		const struct event_task *full =
			&trace->full_names[head->task.tid % REMEMBERED_TASKS];

		if (full->tid == head->task.tid && starts_with(full->comm, head->task.comm))
			event->task = *full;
	}
}

/* If the fields are damaged, the pending event still shows who was running. */
static bool parse_fields(struct text_trace *trace, const struct tracepoint *known,
			 const char *fields)
{
	trace->pending.type = known->type;
	trace->context.name = known->name;
	if (likely(known->parse(&trace->context, fields, &trace->pending)))
		return true;
	reset_pending(trace, trace->pending.time);
	return false;
}

void parse_body(struct text_trace *trace, const char *body)
{
	struct text_context *context = &trace->context;
	const char *fields;
	const struct tracepoint *known = find_event(trace, body, &fields);

	trace->is_unparsed = known && !parse_fields(trace, known, fields);
	if (unlikely(trace->is_unparsed || trace->is_wrapped ||
		     trace->tally.events < WRAP_SAMPLE_EVENTS)) {
		trace->takes_tail = true;
		strbuf_truncate(&trace->body, 0);
		strbuf_puts(&trace->body, body);
	}
	if (known || read_stated_latency(body, &trace->pending))
		return;
	if (*body == '#') {
		parse_timerlat_sample(context, body, &trace->pending);
	} else if (is_digit(*body) && !parse_old_sched_tracer(context, body, &trace->pending)) {
		parse_osnoise_summary(context, body, &trace->pending);
	} else if (!is_digit(*body)) {
		take_function(trace, body);
	}
}

static void make_way(struct text_trace *trace, u64 time)
{
	release_pending(trace, time);
	release_lost(trace, time);
	trace->tally.elisions += trace->since_event.elisions;
	trace->tally.other_lines += trace->since_event.other_lines;
	trace->since_event.elisions = trace->since_event.other_lines = 0;
	trace->has_pending = true;
}

struct event *begin_event(struct text_trace *trace, const struct line_head *head, u64 time)
{
	make_way(trace, time);
	trace->context.nr_cpus = MAX(trace->context.nr_cpus, head->cpu + 1);
	trace->pending_head = *head;
	reset_pending(trace, time);
	return &trace->pending;
}

void repeat_event(struct text_trace *trace, const struct event *event, u64 time)
{
	make_way(trace, time);
	trace->context.nr_cpus = MAX(trace->context.nr_cpus, event->cpu + 1);
	trace->pending = *event;
	trace->pending.time = time;
}

static void take_event_line(struct text_trace *trace, const struct line_start *start)
{
	/* trace-cmd report --ts-diff */
	const char *gap = *start->body == '(' ? strchr(start->body, ')') : NULL;

	begin_event(trace, start->head, start->time);
	parse_body(trace, gap ? skip_spaces(gap + 1) : start->body);
	if (!trace->takes_tail && !start->head->short_comm)
		trace->whole_body = start->body;
}

/* "CPU:1 [LOST 702 EVENTS]" or "CPU:1 [702 EVENTS DROPPED]"; the number is optional. */
static bool take_lost_line(struct text_trace *trace, const char *line)
{
	u64 cpu, count;
	const char *at = scan_word(scan_number(find_field(line, "CPU:"), &cpu), "[");

	at = skip_spaces(scan_text(at, "LOST") ?: at);
	if (!scan_word(scan_number(at, &count) ?: at, "EVENTS") || cpu >= MAX_CPUS)
		return false;
	release_all(trace);
	trace->lost = (struct event){
		.type = EVENT_LOST, .cpu = cpu, .task.tid = NO_TID, .lost.count = count
	};
	trace->has_lost = trace->tally.has_header = true;
	return true;
}

/* "# latency: 1530 us, #7/7, CPU#2 | ...". A trace of events in that format says 0 us. */
static void take_stated_latency(struct text_trace *trace, const char *header)
{
	u64 us, cpu;
	const char *at = scan_number(skip_spaces(scan_word(header, "latency:")), &us);

	if (scan_number(find_field(at, "CPU#"), &cpu) && us && us <= UINT32_MAX && cpu < MAX_CPUS)
		trace->stated = (struct event){ .type = EVENT_STATED_LATENCY,
						.cpu = cpu,
						.flags = FLAG_SYNTHETIC,
						.task.tid = NO_TID,
						.span.duration = us * NS_PER_US };
}

static bool take_header_line(struct text_trace *trace, const char *line)
{
	const char *at = scan_word(line, "#"), *counts = find_field(at, "entries-in-buffer/");
	u64 kept, written, cpus;

	if (scan_word(at, "latency:")) {
		release_all(trace);
		finish_section(trace);
	}
	take_stated_latency(trace, at);
	take_section_header(trace, at);
	if (scan_number(find_field(at, "#P:") ?: scan_text(line, "cpus="), &cpus))
		trace->context.nr_cpus = MIN(cpus, (u64)MAX_CPUS);
	else if (!scan_word(at, "tracer:"))
		return at;
	counts = counts ? skip_spaces(strchr(counts, ' ')) : find_field(at, "#");
	if (scan_number(scan_text(scan_number(counts, &kept), "/"), &written) && written > kept)
		trace->tally.overwritten = written - kept;
	trace->tally.has_header = true;
	return true;
}

static bool take_frame(struct text_trace *trace, const char *line)
{
	const char *at = skip_spaces(scan_text(line, "=>")), *function;

	if (at && trace->has_pending && trace->pending.type == EVENT_STACK && !trace->stack_full) {
		scan_function(at, &function);
		trace->stack_full = !stack_add_frame(&trace->stack, function);
	}
	return at;
}

/* perf puts "ADDRESS FUNCTION (FILE)" under each event that has a call chain. */
static bool is_perf_frame(const char *line)
{
	u64 address;

	return scan_text(scan_hex(line, &address), " ") && ends_with(line, ")");
}

/* Only a work item's fields are not KEY=VALUE. */
static bool starts_with_field(const char *line)
{
	return matches("@(+([a-z_])=|?(work )?(struct )?(+([0-9a-fx]): )function)*",
		       label_printf("%s", line).text);
}

/* Mailers wrap long lines at a space. An event may parse without its last fields. */
static bool take_wrapped_tail(struct text_trace *trace, const char *line)
{
	const struct tracepoint *known;
	const char *fields;
	bool is_tail;

	if (!trace->takes_tail || trace->body.len > 2 * NAME_MAX_LEN)
		return false;
	is_tail = starts_with_field(line) || ends_with(strbuf_text(&trace->body), " function");
	strbuf_separate(&trace->body, " ");
	strbuf_puts(&trace->body, line);
	known = find_event(trace, trace->body.text, &fields);
	if (known && (is_tail || trace->is_unparsed)) {
		trace->is_unparsed = !parse_fields(trace, known, fields);
		is_tail |= !trace->is_unparsed;
	} else if (!known) {
		struct event before = trace->pending;

		if (read_stated_latency(trace->body.text, &trace->pending))
			is_tail |= before.type != trace->pending.type ||
				   before.span.duration != trace->pending.span.duration;
	}
	trace->is_wrapped |= is_tail;
	trace->takes_tail = is_tail || trace->is_unparsed;
	return is_tail;
}

/* It has a CPU column, or a known event's name before fields. */
static bool take_damaged_event(struct text_trace *trace, const char *line)
{
	u64 cpu;

	for (const char *word = line; word && word - line < LONGEST_START;
	     word = skip_spaces(strchr(word, ' '))) {
		const char *fields, *end = scan_text(scan_number(scan_text(word, "["), &cpu), "]");

		/* A task's id is in brackets too, but a time or flags never follow it. */
		if (end && cpu >= MAX_CPUS && cpu < 10 * MAX_CPUS && word > line &&
		    matches(" *([.a-zA-Z0-9]) *( )+([0-9]).+([0-9]): *",
			    label_printf("%s", end).text))
			trace->tally.cpu_past_limit = cpu;
		if (end && end - word == sizeof("[000]") - 1 && word > line) {
			note_damage(trace, cpu);
			return true;
		}
		if (find_event(trace, word, &fields) &&
		    scan_text(fields + strcspn(fields, "= "), "=")) {
			note_damage(trace, MAX_CPUS);
			return true;
		}
	}
	return false;
}

/* Not an event: a header, a loss, a stack frame, damage or prose. */
static void take_other_line(struct text_trace *trace, const char *line)
{
	if (!*line || take_frame(trace, line) || is_perf_frame(line) ||
	    take_lost_line(trace, line) || take_header_line(trace, line) ||
	    take_wrapped_tail(trace, line))
		return;
	if (!trace->has_pending && !trace->tally.events)
		keep_cut_line(trace, line);
	if (take_damaged_event(trace, line) || !trace->has_pending)
		return;
	if (markup_is_elision(line))
		trace->since_event.elisions++;
	else
		trace->since_event.other_lines++;
}

bool text_trace_line(struct text_trace *trace, const char *line, size_t len)
{
	struct line_start start;

	trace->whole_body = NULL;
	if (unlikely(!parse_line_start(&trace->heads, line, len, &start))) {
		if (take_graph_line(trace, NULL, line))
			return true;
		take_other_line(trace, line);
		return false;
	}
	if (unlikely(!start.timed)) {
		trace->tally.untimed++;
		cpuset_add(&trace->tally.damaged_on, start.head->cpu);
	} else if (likely(!scan_text(start.body, "funcgraph_e")) ||
		   !take_graph_line(trace, &start, start.body + strcspn(start.body, " "))) {
		take_event_line(trace, &start);
	}
	return true;
}
