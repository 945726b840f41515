/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recorder's events, in a fixed number of chunks. The latest quarter are always kept. The
 * others are ranked by the worst episode that each has a part in, and the lowest is reused.
 */
#ifndef CORENOISE_ANALYSIS_RECORDER_EVENT_STORE_H
#define CORENOISE_ANALYSIS_RECORDER_EVENT_STORE_H

#include <corenoise/analysis/event_log.h>

#include "top_n.h"

#define CHUNK_EVENTS 128

struct chunk {
	u64 number, weight;
	u64 first, last; /* its earliest time; and the latest in it or in any chunk before it */
	u64 from, until; /* no other chunk has an event in this range */
	unsigned int len;
	struct event events[CHUNK_EVENTS];
};

struct event_store {
	struct chunk *chunks, *current;
	size_t chunks_used;
	struct chunk **recent; /* a ring, indexed by number */
	size_t nr_recent;      /* a power of two */
	struct top_n older;
	u64 favoured_from, favoured_to;
	u64 dropped;
};

void event_store_init(struct event_store *store, size_t max_events);
void event_store_next_chunk(struct event_store *store);
/* Raises the weight of the recent chunks from just before this time on. */
void event_store_weigh(struct event_store *store, u64 from, u64 to, u64 weight);
/* Gives the log its events and covered ranges. */
void event_store_drain(struct event_store *store, struct event_log *log, u64 window_ns);
void event_store_free(struct event_store *store);

/* For an event that was held back, and so says nothing of how far the trace has come. */
static inline void event_store_add_late(struct event_store *store, const struct event *event)
{
	if (unlikely(store->current->len == CHUNK_EVENTS))
		event_store_next_chunk(store);
	store->current->events[store->current->len++] = *event;
}

static inline void event_store_add(struct event_store *store, const struct event *event)
{
	event_store_add_late(store, event);
	store->current->first = MIN(store->current->first, event->time);
	store->current->last = MAX(store->current->last, event->time);
}

/*
 * Lets through the watched CPUs' events, and of the others' only what is aimed at them: IPIs,
 * wakeups and work, each with the handlers that it was sent from.
 */
struct event_filter;

struct event_filter *event_filter_new(const struct cpuset *watched, struct event_store *store);
void event_filter_take(struct event_filter *filter, const struct event *event);
void event_filter_free(struct event_filter *filter);

#endif
