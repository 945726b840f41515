// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's ring-buffer pages, decoded and merged by time. */
#include <stdlib.h>

#include "page.h"
#include "trace/merge_tree.h"

/* One CPU's records are decoded in runs, whose branches are far easier to predict than a mix. */
#define RUN_EVENTS 32

struct lane {
	event_run run;
	size_t next;	  /* in the run */
	struct page page; /* at the next record to decode */
	u64 time;	  /* of the last record */
	int cpu;
	bool lost; /* events, before the next record */
	u64 lost_count;
};

struct page_merger {
	struct decoder *decoder;
	struct page_source source;
	struct tournament tournament;
	size_t nr_lanes;
	struct lane lanes[];
};

static void note_loss(struct lane *lane, u64 count)
{
	lane->lost = true;
	lane->lost_count += count;
}

/* A damaged page counts as lost events. */
static void load_page(const struct decoder *decoder, struct lane *lane, const u8 *page, size_t size)
{
	if (!page_open(&lane->page, decoder, page, size))
		note_loss(lane, 0);
	else if (lane->page.follows_loss)
		note_loss(lane, lane->page.lost_count);
}

static void add_loss(struct lane *lane)
{
	*vec_push(&lane->run) = (struct event){ .time = lane->time,
						.cpu = lane->cpu,
						.type = EVENT_LOST,
						.task.tid = NO_TID,
						.lost.count = lane->lost_count };
	lane->lost = false;
	lane->lost_count = 0;
}

static void decode_run(struct decoder *decoder, struct lane *lane)
{
	struct page *page = &lane->page;

	for (; page->record.at && lane->run.len < RUN_EVENTS; page_advance(page, decoder)) {
		lane->time = MAX(lane->time, page->time);
		if (unlikely(lane->lost))
			add_loss(lane);
		if (unlikely(!decoder_append(decoder, lane->cpu, lane->time, page->record,
					     &lane->run)))
			note_loss(lane, 1);
	}
}

/* Turns pages until there is a new run, or there are no more for now. */
static void refill(struct page_merger *merger, struct lane *lane)
{
	const void *page;
	size_t size;

	lane->run.len = lane->next = 0;
	decode_run(merger->decoder, lane);
	while (!lane->run.len &&
	       (page = merger->source.next_page(merger->source.context, lane->cpu, &size))) {
		load_page(merger->decoder, lane, page, size);
		decode_run(merger->decoder, lane);
	}
	if (!lane->run.len && lane->lost)
		add_loss(lane);
}

static inline u64 next_time(void *context, size_t index)
{
	struct page_merger *merger = context;
	struct lane *lane = &merger->lanes[index];

	if (unlikely(lane->next == lane->run.len))
		refill(merger, lane);
	return lane->run.len ? lane->run.items[lane->next].time : NEVER;
}

void page_merger_run(struct page_merger *merger, u64 until, const struct event_sink *sink)
{
	struct tournament *tournament = &merger->tournament;

	until = MIN(until, NEVER - 1);
	tournament_play(tournament, merger->nr_lanes, next_time, merger);
	while (tournament->winner.time <= until) {
		size_t index = tournament->winner.lane;
		struct lane *lane = &merger->lanes[index];
		struct event event = lane->run.items[lane->next++];

		/* First, so that the next match is played while the sink's loads are waiting. */
		tournament_advance(tournament, next_time(merger, index));
		__builtin_prefetch(lane->run.items + lane->next + 1);
		sink_put(sink, &event);
	}
}

struct page_merger *page_merger_new(struct decoder *decoder, const struct cpuset *cpus,
				    struct page_source source)
{
	struct page_merger *merger =
		xcalloc(1, sizeof(*merger) + cpuset_count(cpus) * sizeof(struct lane));

	merger->decoder = decoder;
	merger->source = source;
	for_each_cpu(cpu, cpus)
		merger->lanes[merger->nr_lanes++].cpu = cpu;
	return merger;
}

void page_merger_free(struct page_merger *merger)
{
	if (!merger)
		return;
	for (size_t i = 0; i < merger->nr_lanes; i++)
		vec_free(&merger->lanes[i].run);
	tournament_free(&merger->tournament);
	free(merger);
}
