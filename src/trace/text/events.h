/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the text trace reader: the start of a line, and each event's parser. */
#ifndef CORENOISE_TRACE_TEXT_EVENTS_H
#define CORENOISE_TRACE_TEXT_EVENTS_H

#include <corenoise/base/table.h>

#include "scan.h"
#include "trace/tracepoints.h"

#define LONGEST_START 256
#define CACHED_HEADS 1024

/* What stands before the timestamp. */
struct line_head {
	struct event_task task;
	s32 pid;
	u16 cpu;
	u8 flags;
	bool irqs_off, preempt_off;
	bool short_comm; /* the layout may have cut the task's name */
	u8 len;
	char text[65];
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
/* The same for a line that has no timestamp, from its start to here. NULL if it is no head. */
const struct line_head *parse_line_head(struct head_cache *cache, const char *line,
					const char *end);
/* Sets what the column of flags says. */
void parse_flags(struct line_head *head, const char *flags, const char *end);

/* What the fields' parsers know beyond their own line. */
struct text_context {
	const char *name;		/* the event's */
	int nr_cpus;			/* at least so many exist */
	struct cpuset targets;		/* of an IPI that is sent to a mask */
	bool saw_newtask, saw_ipi_send; /* which make their older twins redundant */
	struct table kinds;		/* of handlers, by interned name */
};

/* irq.c */
field_parser parse_handler, parse_vector, parse_ipi, parse_softirq, parse_timer, parse_call,
	parse_send, parse_send_mask, parse_raise, parse_tick_stop, parse_tlb_flush;
/* sched.c */
field_parser parse_switch, parse_wake, parse_migrate, parse_fork, parse_new_task;
/* work.c */
field_parser parse_work, parse_work_queue, parse_block, parse_stack, parse_lost, parse_members;
/* osnoise.c */
field_parser parse_irq_noise, parse_softirq_noise, parse_thread_noise, parse_bare_span,
	parse_nmi_handler, parse_osnoise_record;
/* For the tracers whose lines have no event name. Each sets the type, or returns false. */
field_parser parse_old_sched_tracer, parse_osnoise_summary, parse_timerlat_sample;

#endif
