/* SPDX-License-Identifier: GPL-2.0-only */
/* The state that event lines, in text_trace.c, share with the rest, in non_event_lines.c. */
#ifndef CORENOISE_TRACE_TEXT_READER_H
#define CORENOISE_TRACE_TEXT_READER_H

#include <corenoise/trace/text_trace.h>

#include "events.h"

#define REMEMBERED_TASKS 4096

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
	const struct tracepoint *unparsed; /* what the pending event would be, but for its fields */
	struct strbuf fields;		   /* ...which are these */
	struct strbuf stack;
	bool stack_full;
	struct table stacks;

	struct head_cache heads;
	u64 last_time, cpu_time[MAX_CPUS];
	struct event_task full_names[REMEMBERED_TASKS];
};

const struct tracepoint *text_find_event(const struct text_trace *trace, const char *name,
					 const char **fields);
bool text_parse_fields(struct text_trace *trace, const struct tracepoint *known,
		       const char *fields);
void text_note_damage(struct text_trace *trace, u64 cpu);
void text_take_other_line(struct text_trace *trace, const char *line);

#endif
