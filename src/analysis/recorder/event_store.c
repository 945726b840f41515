// SPDX-License-Identifier: GPL-2.0-only
#include "event_store.h"

#define FEWEST_CHUNKS 8

typedef VEC(const struct chunk *) chunk_vec;

static struct chunk **recent_slot(const struct event_store *store, u64 number)
{
	return &store->recent[number & (store->nr_recent - 1)];
}

/* The chunk before this one, while it is among the recent ones. */
static struct chunk *previous(const struct event_store *store, const struct chunk *chunk)
{
	struct chunk *before = *recent_slot(store, chunk->number - 1);

	return before && before->number == chunk->number - 1 ? before : NULL;
}

static void open_chunk(struct event_store *store, struct chunk *chunk, u64 number, u64 last)
{
	chunk->number = number;
	chunk->weight = chunk->len = 0;
	chunk->first = chunk->until = UNMEASURED;
	chunk->last = last;
	chunk->from = number ? last + 1 : 0;
	store->current = *recent_slot(store, number) = chunk;
}

void event_store_init(struct event_store *store, size_t max_events)
{
	size_t count = MAX(max_events / CHUNK_EVENTS, (size_t)FEWEST_CHUNKS);

	*store = (struct event_store){ .chunks_used = 1, .nr_recent = 1 };
	while (store->nr_recent * 2 <= count / 4)
		store->nr_recent *= 2;
	store->chunks = xcalloc(count, sizeof(*store->chunks));
	store->recent = xcalloc(store->nr_recent, sizeof(*store->recent));
	top_n_init(&store->older, count - store->nr_recent);
	open_chunk(store, store->chunks, 0, 0);
}

/* CPUs are only nearly in order, so a chunk may reach back into the time of earlier ones. */
static void close_chunk(struct event_store *store)
{
	struct chunk *chunk = store->current;
	u64 first = chunk->first;

	if (chunk->from < store->favoured_to && chunk->last >= store->favoured_from)
		event_store_weigh(store, store->favoured_from, store->favoured_to, UNMEASURED);
	while ((chunk = previous(store, chunk)) && chunk->until > first)
		chunk->until = first;
	for (size_t i = 0; !chunk && i < store->older.len; i++) {
		struct chunk *older = store->older.entries[i].item;

		older->until = MIN(older->until, first);
	}
}

void event_store_next_chunk(struct event_store *store)
{
	u64 number = store->current->number + 1, last = store->current->last;
	struct chunk *chunk = *recent_slot(store, number);

	close_chunk(store);
	if (chunk)
		chunk = top_n_offer(&store->older, chunk, chunk->weight);
	if (chunk)
		store->dropped += chunk->len;
	open_chunk(store, chunk ?: &store->chunks[store->chunks_used++], number, last);
}

void event_store_weigh(struct event_store *store, u64 from, u64 to, u64 weight)
{
	for (struct chunk *chunk = store->current; chunk; chunk = previous(store, chunk)) {
		if (chunk->from <= to)
			chunk->weight = MAX(chunk->weight, weight);
		/* This one ended before it began: that is what led up to it. */
		if (chunk->last < from)
			break;
	}
}

static int by_number(const void *a, const void *b)
{
	return COMPARE((*(struct chunk *const *)a)->number, (*(struct chunk *const *)b)->number);
}

struct sort_key {
	u64 order;
	const struct event *event;
};

static int by_time(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	return COMPARE(a->event->time, b->event->time) ?: COMPARE(a->order, b->order);
}

static void copy_events(const chunk_vec *chunks, struct event_log *log)
{
	VEC(struct sort_key) keys __autofree = { 0 };
	u64 order = 0;

	vec_for_each(chunk, chunks)
		for (unsigned int i = 0; i < (*chunk)->len; i++)
			*vec_push(&keys) = (struct sort_key){ order++, &(*chunk)->events[i] };
	vec_sort(&keys, by_time);
	vec_for_each(key, &keys)
		*vec_push(&log->events) = *key->event;
}

static void cover(struct event_log *log, u64 from, u64 until, u64 window_ns)
{
	struct time_range range = {
		MAX(from, log->clock_start) - log->clock_start,
		MIN(MAX(until, log->clock_start) - log->clock_start, window_ns + 1),
	};

	if (range.from_ns < range.to_ns)
		*vec_push(&log->covered) = range;
}

void event_store_drain(struct event_store *store, struct event_log *log, u64 window_ns)
{
	chunk_vec chunks __autofree = { 0 };

	close_chunk(store);
	for (size_t i = 0; i < store->chunks_used; i++)
		*vec_push(&chunks) = &store->chunks[i];
	vec_sort(&chunks, by_number);
	for (size_t first = 0, last = 0; last < chunks.len; first = ++last) {
		while (last + 1 < chunks.len &&
		       chunks.items[last + 1]->number == chunks.items[last]->number + 1)
			last++;
		cover(log, chunks.items[first]->from, chunks.items[last]->until, window_ns);
	}
	copy_events(&chunks, log);
	log->events_dropped = store->dropped;
}

void event_store_free(struct event_store *store)
{
	free(store->chunks);
	free(store->recent);
	free(store->older.entries);
}
