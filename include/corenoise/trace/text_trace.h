/* SPDX-License-Identifier: GPL-2.0-only */
/* Events from the text that ftrace, trace-cmd, perf script and systrace print. */
#ifndef CORENOISE_TRACE_TEXT_TRACE_H
#define CORENOISE_TRACE_TEXT_TRACE_H

#include <corenoise/trace/event.h>

/* What the lines were. Those that are not events count only where they lie between events. */
struct text_tally {
	u64 events;
	u64 damaged;	    /* event lines whose fields, or whose start, could not be read */
	u64 elisions;	    /* "..." */
	u64 other_lines;    /* prose, or the rest of an event that spans lines */
	u64 backwards;	    /* events dated before their CPU's previous one */
	u64 untimed;	    /* event lines whose clock counts something other than time */
	u64 cpu_past_limit; /* that a line names; else 0 */
	u64 overwritten;    /* by the ring buffer before it was read, as the header says */
	/* Where the damaged and the backward lines are; one whose CPU cannot be read may be
	 * anywhere. */
	struct cpuset damaged_on, backwards_on;
	bool damaged_anywhere;
	/* With a column cut off, the events come with made-up times, and maybe on CPU 0. */
	bool lacks_columns, lacks_cpu;
	bool mixes_cpus;  /* ...so none come at all */
	bool lacks_clock; /* function_graph without timestamps: its times are sums of durations */
	bool has_header;  /* it is a trace, even if it has no events */
};

struct text_trace;

struct text_trace *text_trace_new(struct event_sink sink);
void text_trace_free(struct text_trace *trace);
/* Takes a line from markup_next_line(). True if it is an event line. */
bool text_trace_line(struct text_trace *trace, const char *line, size_t len);
/* Says that the last line taken was this one as the file has it, but for what led it. */
void text_trace_keep_line(struct text_trace *trace, const char *line, size_t len);
/* Takes a line as the file has it, if it repeats one that was kept. It needs no NUL. */
bool text_trace_repeat(struct text_trace *trace, const char *line, size_t len);
/* The sink runs a line behind; this gives it the rest. */
void text_trace_finish(struct text_trace *trace);
const struct text_tally *text_trace_tally(const struct text_trace *trace);

#endif
