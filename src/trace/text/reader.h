/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the text trace reader, for the parts that make events of lines that are none. */
#ifndef CORENOISE_TRACE_TEXT_READER_H
#define CORENOISE_TRACE_TEXT_READER_H

#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/text_trace.h>

#include "events.h"

/* A traced function takes well under a microsecond. */
#define LEAST_STALL_NS (20 * NS_PER_US)
#define REMEMBERED_TASKS 4096

/* The one stretch that the irqsoff and preemptoff tracers report. */
struct section {
	bool is_open, is_preempt, in_interrupt;
	struct event_task task;
	struct event stall; /* with its longest step so far as the inner function */
	u64 longest_step;
	u64 wakeup_ns; /* in its place, the latency that a wakeup tracer reports */
};

struct text_trace {
	struct event_sink sink;
	struct text_context context;
	struct table known; /* struct tracepoint, by the hash of its name */
	struct text_tally tally;
	struct text_tally since_event; /* counts only if another event follows */

	struct event pending, lost;
	struct event stated; /* by the header, and put with the first event */
	struct line_head pending_head;
	bool has_pending, has_lost;
	bool is_unparsed; /* the pending event is a known one, but its fields are not */
	bool takes_tail, is_wrapped;
	struct strbuf body; /* of the pending event, if it takes a tail */
	struct strbuf stack;
	bool stack_full;
	struct table stacks;

	struct head_cache heads;
	struct kept_line *kept_lines;
	const char *whole_body; /* of the last line, if its event owes nothing to other lines */
	u64 last_time, cpu_time[MAX_CPUS];
	struct event_task full_names[REMEMBERED_TASKS];

	struct table function_cpus, graph_cpus; /* each reader's own state, by CPU */
	bool graph_has_entries;			/* which it lacks under tracing_thresh */
	struct section section;
	string_vec cut_lines;
};

/* text_trace.c */
/* Makes an EVENT_OTHER the pending event, for the caller to fill in. */
struct event *begin_event(struct text_trace *trace, const struct line_head *head, u64 time);
void repeat_event(struct text_trace *trace, const struct event *event, u64 time);
/* Fills the pending event in from "NAME: FIELDS". */
void parse_body(struct text_trace *trace, const char *body);
const struct tracepoint *find_event(const struct text_trace *trace, const char *name,
				    const char **fields);

/* functions.c */
void take_function(struct text_trace *trace, const char *body);
void take_section_header(struct text_trace *trace, const char *line);
void finish_section(struct text_trace *trace);
/* Whether its whole job is to wait; whether the CPU sleeps, or runs something else, inside it. */
bool function_spins(const char *name);
bool function_leaves_kernel(const char *name);

/* graph.c. The start is trace-cmd's, or NULL. Returns whether it is a line of function_graph. */
bool take_graph_line(struct text_trace *trace, const struct line_start *start, const char *line);
void finish_graph(struct text_trace *trace);

/* cut_lines.c */
void keep_cut_line(struct text_trace *trace, const char *line);
void replay_cut_lines(struct text_trace *trace);
void free_cut_lines(struct text_trace *trace);

#endif
