/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the osnoise stage keeps events until nothing more can turn up before them. */
#ifndef CORENOISE_TRACE_OSNOISE_REORDER_BUFFER_H
#define CORENOISE_TRACE_OSNOISE_REORDER_BUFFER_H

#include <corenoise/trace/event.h>

#include "trace/merge_tree.h"

struct pending_event {
	struct event event;
	struct pending_event *prev, *next;
	bool is_exit; /* it ends an interruption, so a later one's start cannot pass it */
};

struct pending_list {
	struct pending_event *head, *tail;
};

struct reorder_cpu {
	/* GAP_BEGIN and GAP_END have their own list: a spinner's are not in step with the trace. */
	struct pending_list events, gap_edges;
	u64 released; /* the time of the last event passed on */
	/* Events after this lie in a gap that is yet to be logged, and wait for it; else NEVER. */
	u64 open_gap_after;
};

/* All zeroes, and a sink, is an empty one. */
struct reorder_buffer {
	struct event_sink next;
	VEC(struct reorder_cpu) cpus;
	struct pending_event *spare;
	size_t len;
	u64 floor;  /* of times, as events up to it went by before buffering began */
	u64 latest; /* of all times */
};

/* Valid until the next call for a higher CPU. */
struct reorder_cpu *reorder_cpu(struct reorder_buffer *buffer, int cpu);

/* These move an event's time as far as it takes to keep its CPU's events in order. */
void reorder_add(struct reorder_buffer *buffer, const struct event *event);
void reorder_add_gap_edge(struct reorder_buffer *buffer, const struct event *event);
/* Puts these around the events between their times, and those just before in that context. */
void reorder_add_around(struct reorder_buffer *buffer, const struct event *entry,
			const struct event *exit, enum event_flag context);
/* Puts it last, drawing back events whose rounded times would have them after it. */
void reorder_add_exit(struct reorder_buffer *buffer, const struct event *event);

/* Each passes events on, in order of time: if there are too many, if they are old, or all. */
void reorder_make_room(struct reorder_buffer *buffer);
void reorder_release_old(struct reorder_buffer *buffer, u64 now);
void reorder_release_all(struct reorder_buffer *buffer, u64 until);
void reorder_free(struct reorder_buffer *buffer);

#endif
