// SPDX-License-Identifier: GPL-2.0-only
/* A trace whose every line has lost its time or its CPU. Its order still shows causes. */
#include "reader.h"

#define MAX_CUT_LINES 100000
#define LEAST_CUT_LINES 2

/* Where "NAME: FIELDS" starts, or NULL. */
static const char *find_body(const struct text_trace *trace, const char *line)
{
	const char *fields;

	for (const char *word = line; word && word - line < LONGEST_START;
	     word = skip_spaces(strchr(word, ' ')))
		if (!is_digit(*word) && find_event(trace, word, &fields) && *fields &&
		    memchr(word, ':', fields - word))
			return word;
	return NULL;
}

void keep_cut_line(struct text_trace *trace, const char *line)
{
	if (trace->cut_lines.len < MAX_CUT_LINES && strnlen(line, STACK_MAX_LEN) < STACK_MAX_LEN &&
	    find_body(trace, line))
		*vec_push(&trace->cut_lines) = xstrdup(line);
}

void free_cut_lines(struct text_trace *trace)
{
	vec_for_each_ptr(line, &trace->cut_lines)
		free((char *)line);
	vec_free(&trace->cut_lines);
}

/* Without a CPU, the first word may still be the task. */
static struct line_head head_of(struct text_trace *trace, const char *line, const char *body,
				bool *has_cpu)
{
	const struct line_head *head = parse_line_head(&trace->heads, line, body);
	struct label start =
		label_printf("%.*s [0]", (int)MIN(strcspn(line, " "), (size_t)(body - line)), line);

	*has_cpu = head;
	if (!head && strchr(start.text, '-'))
		head = parse_line_head(&trace->heads, start.text, strchr(start.text, '\0'));
	return head ? *head : (struct line_head){ .task.tid = NO_TID };
}

static int cpu_by_name(const char *comm)
{
	u64 cpu;

	if (!matches("@(kworker|swapper|ksoftirqd|migration|rcuc|ktimers)/[0-9]*", comm))
		return NO_CPU;
	scan_number(strchr(comm, '/') + 1, &cpu);
	return cpu < MAX_CPUS ? (int)cpu : NO_CPU;
}

/* On one CPU, each switch is away from the task that the last one was to. */
static int find_cpu(struct text_trace *trace)
{
	int cpu = NO_CPU, running = NO_TID;

	vec_for_each_ptr(line, &trace->cut_lines) {
		const char *body = find_body(trace, line), *fields;
		const struct tracepoint *known = find_event(trace, body, &fields);
		struct event event = { 0 };
		bool has_cpu;

		head_of(trace, line, body, &has_cpu);
		if (has_cpu || known->parse != parse_switch ||
		    !parse_switch(&trace->context, fields, &event))
			continue;
		trace->tally.mixes_cpus |= running != NO_TID && running != event.task.tid;
		running = event.sched_switch.next.tid;
		cpu = MAX(cpu, cpu_by_name(event.task.comm));
		cpu = MAX(cpu, cpu_by_name(event.sched_switch.next.comm));
	}
	return cpu;
}

void replay_cut_lines(struct text_trace *trace)
{
	struct text_tally *tally = &trace->tally;
	u64 time = 0;
	int cpu;

	if (tally->events || tally->cpu_past_limit || trace->has_pending ||
	    trace->cut_lines.len < LEAST_CUT_LINES)
		return;
	cpu = find_cpu(trace);
	if (tally->mixes_cpus)
		return;
	*tally = (struct text_tally){ .lacks_columns = true };
	vec_for_each_ptr(line, &trace->cut_lines) {
		const char *body = find_body(trace, line);
		bool has_cpu;
		struct line_head head = head_of(trace, line, body, &has_cpu);
		struct event *event;

		head.cpu = has_cpu ? head.cpu : MAX(cpu, 0);
		tally->lacks_cpu |= !has_cpu && cpu == NO_CPU;
		event = begin_event(trace, &head, time += NS_PER_US);
		parse_body(trace, body);
		/* These hold times of their own, which no longer fit. */
		if (event->type >= EVENT_KERNEL_STALL || event->type == EVENT_NMI)
			event->type = EVENT_OTHER;
		if (tally->lacks_cpu &&
		    (event->type == EVENT_WAKING || event->type == EVENT_WAKEUP))
			event->wake.target = 0;
	}
	free_cut_lines(trace);
}
