/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the text trace reader: the start of a line, and each event's spellings. */
#ifndef CORENOISE_TRACE_TEXT_EVENTS_H
#define CORENOISE_TRACE_TEXT_EVENTS_H

#include <corenoise/base/table.h>

#include "scan.h"

#define LONGEST_START 256
#define CACHED_HEADS 1024

/* What stands before the timestamp. */
struct line_head {
	struct event_task task;
	s32 pid;
	u16 cpu;
	u8 flags;
	bool short_comm; /* the layout may have cut the task's name */
	u8 len;
	char text[67];
};

/* All zeroes is an empty one. */
struct head_cache {
	struct line_head heads[CACHED_HEADS];
};

struct line_start {
	const struct line_head *head;
	u64 time;
	bool timed;	  /* false under a clock such as x86-tsc or counter */
	const char *body; /* what follows the timestamp */
};

/* False if it is no event line. */
bool parse_line_start(struct head_cache *cache, const char *line, size_t len,
		      struct line_start *start);

/* What the fields' parsers know beyond their own line. */
struct text_context {
	const char *name;		/* the event's */
	int nr_cpus;			/* at least so many exist */
	struct cpuset targets;		/* of an IPI that is sent to a mask */
	bool saw_newtask, saw_ipi_send; /* which make their older twins redundant */
	struct table kinds;		/* of handlers, by interned name */
};

/* The event already has its type, which the parser may change. False if the line is damaged. */
typedef bool field_parser(struct text_context *context, const char *at, struct event *event);

/* Each list ends with a NULL name. */
struct text_event {
	const char *name;
	enum event_type type;
	field_parser *parse; /* NULL if no field matters */
};

extern const struct text_event text_sched_events[], text_irq_events[], text_work_events[],
	text_osnoise_events[];

/* For the tracers whose lines have no event name. Each sets the type, or returns false. */
field_parser parse_old_sched_tracer, parse_osnoise_summary, parse_timerlat_sample;

#endif
