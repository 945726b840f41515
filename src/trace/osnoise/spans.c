// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>

#include "spans.h"

/* A record is logged just after it ends, and text rounds that time to a microsecond. */
#define ROUNDING_NS NS_PER_US
#define LOGGING_NS (2 * NS_PER_US)
/* The clocks drift apart, but the parts of one interruption should share one offset. */
#define OFFSET_LIFE_NS NS_PER_MS
#define MAX_EXTENTS 2048

static u8 depth_of(enum event_type type)
{
	switch (type) {
	case EVENT_NMI:
		return 4;
	case EVENT_IRQ_NOISE:
		return 3;
	case EVENT_SOFTIRQ_NOISE:
		return 2;
	default:
		return type == EVENT_THREAD_NOISE;
	}
}

static void take_offset(struct nesting *nesting, const struct extent *extent, u64 logged_at)
{
	u64 lag = logged_at - (extent->start + extent->gross);

	nesting->offset = lag + ROUNDING_NS <= ROUNDING_NS + LOGGING_NS ? 0 : lag;
	nesting->offset_at = extent->start;
}

/* The index of the first of the latest extents that lie inside this one. */
static size_t first_inside(const struct nesting *nesting, const struct extent *extent)
{
	size_t first = nesting->outermost.len;

	while (first && nesting->outermost.items[first - 1].start >= extent->start &&
	       nesting->outermost.items[first - 1].depth > extent->depth)
		first--;
	return first;
}

/* Replaces the extents from first up to last, which lie inside this one. */
static void replace(struct nesting *nesting, size_t first, size_t last, struct extent extent)
{
	size_t later = nesting->outermost.len - last;
	struct extent *items;

	vec_push(&nesting->outermost);
	items = nesting->outermost.items;
	memmove(items + first + 1, items + last, later * sizeof(*items));
	items[first] = extent;
	nesting->outermost.len = first + 1 + later;
}

static void forget_oldest(struct nesting *nesting, size_t count)
{
	struct extent *items = nesting->outermost.items;

	nesting->outermost.len -= count;
	memmove(items, items + count, nesting->outermost.len * sizeof(*items));
}

/* Timerlat gives no start: the latency ends as it is logged. */
static struct extent place_by_end(struct nesting *nesting, const struct event *record)
{
	size_t len = nesting->outermost.len;
	u64 end = MAX(record->time, len ? nesting->outermost.items[len - 1].end : 0);

	if (!depth_of(record->type))
		nesting->outermost.len = 0;
	return (struct extent){ .begin = end - MIN(end, record->span.duration), .end = end };
}

struct extent nesting_place(struct nesting *nesting, const struct event *record)
{
	struct extent extent = { .start = record->span.start,
				 .gross = record->span.duration,
				 .depth = depth_of(record->type) };
	const struct extent *items = nesting->outermost.items;
	size_t len = nesting->outermost.len, first = first_inside(nesting, &extent), last = first;
	bool is_gap = !extent.depth;

	if (!extent.start)
		return place_by_end(nesting, record);
	/* A gap is gross already, and can be logged after an interruption that followed it. */
	for (; last < len && (!is_gap || items[last].start - extent.start < extent.gross); last++)
		extent.gross += is_gap ? 0 : items[last].gross;
	if (first == len &&
	    (!nesting->offset_at || extent.start - nesting->offset_at > OFFSET_LIFE_NS))
		take_offset(nesting, &extent, record->time);

	extent.begin = extent.start +
		       (first < len ? items[first].begin - items[first].start : nesting->offset);
	/* No record can have begun after it was logged, or before the clock did. */
	if (extent.begin > record->time + ROUNDING_NS)
		extent.begin = record->time - MIN(record->time, extent.gross);
	/* Under timerlat, a thread's noise starts inside the timer's interrupt. */
	if (first)
		extent.begin = MAX(extent.begin, items[first - 1].end);
	extent.end = MAX(extent.begin, extent.begin + extent.gross);
	if (last > first)
		extent.end = MAX(extent.end, items[last - 1].end);

	replace(nesting, first, last, extent);
	/* Only handlers and threads can turn out to lie inside something else. */
	if (is_gap)
		forget_oldest(nesting, first);
	else if (nesting->outermost.len > MAX_EXTENTS)
		forget_oldest(nesting, MAX_EXTENTS / 2);
	return extent;
}

void nesting_reset(struct nesting *nesting)
{
	vec_free(&nesting->outermost);
	*nesting = (struct nesting){ 0 };
}
