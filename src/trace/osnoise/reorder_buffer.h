/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the osnoise stage keeps events until nothing more can turn up before them. */
#ifndef CORENOISE_TRACE_OSNOISE_REORDER_BUFFER_H
#define CORENOISE_TRACE_OSNOISE_REORDER_BUFFER_H

#include <corenoise/base/vec.h>
#include <corenoise/trace/event.h>

#include "trace/merge_tree.h"

struct held {
	struct event event;
	struct held *prev, *next;
	bool closes; /* it ends an interruption, so a later one's start cannot pass it */
};

struct held_list {
	struct held *head, *tail;
};

struct held_cpu {
	/* Brackets have a list of their own, as a spinner's do not come in step with the trace. */
	struct held_list events, brackets;
	u64 released; /* the time of the last event passed on */
	/* Events after this lie in a gap that is yet to be logged, and wait for it; else NEVER. */
	u64 parked_after;
};

/* All zeroes, and a sink, is an empty one. */
struct holding {
	struct event_sink next;
	VEC(struct held_cpu) cpus;
	struct held *spare;
	size_t len;
	u64 floor;  /* of times, as events up to it went by before holding began */
	u64 latest; /* of all times */
};

/* Valid until the next call for a higher CPU. */
struct held_cpu *holding_cpu(struct holding *holding, int cpu);

/* These move an event's time as far as it takes to keep its CPU's events in order. */
void hold(struct holding *holding, const struct event *event);
void hold_bracket(struct holding *holding, const struct event *event);
/* Puts these around the events between their times, and those just before in that context. */
void hold_around(struct holding *holding, const struct event *entry, const struct event *exit,
		 enum event_flag context);
/* Puts it last, drawing back events whose rounded times would have them after it. */
void hold_closing(struct holding *holding, const struct event *event);

/* Each passes events on, in order of time: if there are too many, if they are old, or all. */
void holding_make_room(struct holding *holding);
void holding_release_old(struct holding *holding, u64 now);
void holding_release_all(struct holding *holding, u64 until);
void holding_free(struct holding *holding);

#endif
