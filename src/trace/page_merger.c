// SPDX-License-Identifier: GPL-2.0-only
/* Ring-buffer pages: checked here, walked by libtraceevent's kbuffer, merged by time. */
#include <kbuffer.h>

#include <corenoise/base/vec.h>

#include "record.h"
#include "tournament.h"

/* A page starts with a time and a commit word: the length of its data, and these marks. */
#define COMMIT_AT sizeof(u64)
#define COMMIT_LENGTH (BIT(27) - 1)
#define COMMIT_COUNT_FOLLOWS BIT(30)
#define COMMIT_EVENTS_LOST BIT(31)

/* One CPU's records are decoded in runs, whose branches are far easier to predict than a mix. */
#define RUN_EVENTS 32

struct lane {
	VEC(struct event) run;
	size_t next; /* in the run */
	struct kbuffer *kbuffer;
	const void *record; /* the next to decode, or NULL */
	u64 time;	    /* that record's, or the last one's */
	int cpu;
	bool lost; /* events, before that record */
	u64 lost_count;
};

struct page_merger {
	struct decoder *decoder;
	struct page_source source;
	struct tournament tournament;
	size_t nr_lanes;
	struct lane lanes[];
};

/* kbuffer trusts every length, and a bad one would take it out of the page or round in circles. */
static bool lengths_fit(const struct decoder *decoder, const u8 *data, u64 len)
{
	u64 at = 0;

	while (at + 8 <= len) {
		u32 header = load_unsigned(data + at, 4, decoder->swap);
		u32 type = decoder->big_endian ? header >> 27 : header & 31, length = type * 4;

		if (unlikely(!type || type == KBUFFER_TYPE_PADDING)) {
			length = load_unsigned(data + at + 4, 4, decoder->swap);
			if (length < 4 || length % 4)
				return false;
		} else if (unlikely(type > KBUFFER_TYPE_PADDING)) {
			length = 4;
		}
		at += 4ULL + length;
	}
	return at == len;
}

static void note_loss(struct lane *lane, u64 count)
{
	lane->lost = true;
	lane->lost_count += count;
}

/* A damaged page counts as lost events. */
static void load_page(const struct decoder *decoder, struct lane *lane, const u8 *page, size_t size)
{
	size_t word = decoder->long_size, start = COMMIT_AT + word;
	u64 commit, len, count_size, time;

	if (size < start)
		return note_loss(lane, 0);
	commit = load_unsigned(page + COMMIT_AT, word, decoder->swap);
	len = commit & COMMIT_LENGTH;
	count_size = commit & COMMIT_COUNT_FOLLOWS ? word : 0;
	if (start + len + count_size > size || !lengths_fit(decoder, page + start, len))
		return note_loss(lane, 0);
	/* kbuffer_missed_events() would overlook the mark on a page that opens with a time. */
	if (commit & COMMIT_EVENTS_LOST)
		note_loss(lane, load_unsigned(page + start + len, count_size, decoder->swap));
	kbuffer_load_subbuffer(lane->kbuffer, (void *)page);
	lane->record = kbuffer_read_event(lane->kbuffer, &time);
	if (lane->record)
		lane->time = MAX(lane->time, time);
}

static void add_to_run(void *context, const struct event *event)
{
	struct lane *lane = context;

	if (likely(lane->run.len < lane->run.capacity))
		lane->run.items[lane->run.len++] = *event;
	else
		*vec_push(&lane->run) = *event;
}

static void add_loss(struct lane *lane)
{
	add_to_run(lane, &(struct event){ .time = lane->time,
					  .cpu = lane->cpu,
					  .type = EVENT_LOST,
					  .task.tid = NO_TID,
					  .lost.count = lane->lost_count });
	lane->lost = false;
	lane->lost_count = 0;
}

static void decode_run(struct decoder *decoder, struct lane *lane)
{
	struct event_sink sink = { add_to_run, lane };
	u64 time;

	while (lane->record && lane->run.len < RUN_EVENTS) {
		if (unlikely(lane->lost))
			add_loss(lane);
		if (unlikely(!decoder_record(decoder, lane->cpu, lane->time, lane->record,
					     kbuffer_event_size(lane->kbuffer), &sink)))
			note_loss(lane, 1);
		lane->record = kbuffer_next_event(lane->kbuffer, &time);
		if (likely(lane->record))
			lane->time = MAX(lane->time, time);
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
	for_each_cpu(cpu, cpus) {
		struct lane *lane = &merger->lanes[merger->nr_lanes++];

		lane->cpu = cpu;
		lane->kbuffer = kbuffer_alloc(
			decoder->long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
			decoder->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
		if (!lane->kbuffer)
			abort(); /* out of memory, as in xmalloc() */
	}
	return merger;
}

void page_merger_free(struct page_merger *merger)
{
	if (!merger)
		return;
	for (size_t i = 0; i < merger->nr_lanes; i++) {
		kbuffer_free(merger->lanes[i].kbuffer);
		vec_free(&merger->lanes[i].run);
	}
	tournament_free(&merger->tournament);
	free(merger);
}
