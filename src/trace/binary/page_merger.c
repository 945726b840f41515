// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's ring-buffer pages, decoded and merged by time. */
#include "page.h"
#include "trace/merge_tree.h"

/* One CPU's records are decoded in runs, whose branches are far easier to predict than a mix. */
#define RUN_EVENTS 32

struct cpu_stream {
	event_run run;
	size_t next;	       /* in the run */
	struct ring_page page; /* at the next record to decode */
	u64 time;	       /* of the last record */
	int cpu;
	bool lost; /* events, before the next record */
	u64 lost_count;
};

struct page_merger {
	struct decoder *decoder;
	struct page_source source;
	struct merge_tree tree;
	size_t nr_streams;
	struct cpu_stream streams[];
};

static void note_loss(struct cpu_stream *stream, u64 count)
{
	stream->lost = true;
	stream->lost_count += count;
}

/* A damaged page counts as lost events. */
static void load_page(const struct decoder *decoder, struct cpu_stream *stream, const u8 *page,
		      size_t size)
{
	if (!page_open(&stream->page, decoder, page, size))
		note_loss(stream, 0);
	else if (stream->page.follows_loss)
		note_loss(stream, stream->page.lost_count);
}

static void add_loss(struct cpu_stream *stream)
{
	*vec_push(&stream->run) = (struct event){ .time = stream->time,
						  .cpu = stream->cpu,
						  .type = EVENT_LOST,
						  .task.tid = NO_TID,
						  .lost.count = stream->lost_count };
	stream->lost = false;
	stream->lost_count = 0;
}

static void decode_run(struct decoder *decoder, struct cpu_stream *stream)
{
	struct ring_page *page = &stream->page;

	for (; page->record.at && stream->run.len < RUN_EVENTS; page_advance(page, decoder)) {
		stream->time = MAX(stream->time, page->time);
		if (unlikely(stream->lost))
			add_loss(stream);
		if (unlikely(!decoder_append(decoder, stream->cpu, stream->time, page->record,
					     &stream->run)))
			note_loss(stream, 1);
	}
}

/* Turns pages until there is a new run, or there are no more for now. */
static void refill(struct page_merger *merger, struct cpu_stream *stream)
{
	const void *page;
	size_t size;

	stream->run.len = stream->next = 0;
	decode_run(merger->decoder, stream);
	while (!stream->run.len &&
	       (page = merger->source.next_page(merger->source.context, stream->cpu, &size))) {
		load_page(merger->decoder, stream, page, size);
		decode_run(merger->decoder, stream);
	}
	if (!stream->run.len && stream->lost)
		add_loss(stream);
}

static inline u64 next_time(void *context, size_t index)
{
	struct page_merger *merger = context;
	struct cpu_stream *stream = &merger->streams[index];

	if (unlikely(stream->next == stream->run.len))
		refill(merger, stream);
	return stream->run.len ? stream->run.items[stream->next].time : NEVER;
}

void page_merger_run(struct page_merger *merger, u64 until, const struct event_sink *sink)
{
	struct merge_tree *tree = &merger->tree;

	until = MIN(until, NEVER - 1);
	merge_tree_build(tree, merger->nr_streams, next_time, merger);
	while (tree->earliest.time <= until) {
		size_t index = tree->earliest.stream;
		struct cpu_stream *stream = &merger->streams[index];
		struct event event = stream->run.items[stream->next++];

		/* First, so that the tree is updated while the sink's loads are waiting. */
		merge_tree_advance(tree, next_time(merger, index));
		__builtin_prefetch(stream->run.items + stream->next + 1);
		sink_put(sink, &event);
	}
}

struct page_merger *page_merger_new(struct decoder *decoder, const struct cpuset *cpus,
				    struct page_source source)
{
	struct page_merger *merger =
		xcalloc(1, sizeof(*merger) + cpuset_count(cpus) * sizeof(struct cpu_stream));

	merger->decoder = decoder;
	merger->source = source;
	for_each_cpu(cpu, cpus)
		merger->streams[merger->nr_streams++].cpu = cpu;
	return merger;
}

void page_merger_free(struct page_merger *merger)
{
	if (!merger)
		return;
	for (size_t i = 0; i < merger->nr_streams; i++)
		vec_free(&merger->streams[i].run);
	merge_tree_free(&merger->tree);
	free(merger);
}
