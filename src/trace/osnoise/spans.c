// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>

#include "spans.h"

/* A record is logged just after it ends, and text rounds that time to a microsecond. */
#define ROUNDING_NS NS_PER_US
#define LOGGING_NS (2 * NS_PER_US)
/* The clocks drift apart, but the parts of one interruption should share one offset. */
#define OFFSET_LIFE_NS NS_PER_MS
/* Twice what NTP may slew: the clocks part by one nanosecond in this many at most. */
#define DRIFT_PARTS 1000
#define MAX_HISTORY 2048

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

/* A record can be logged late, behind an SMI or a hypervisor, so its lag is only a bound. */
static void take_offset(struct span_history *history, const struct osnoise_span *span,
			u64 logged_at)
{
	u64 lag = logged_at - (span->start + span->gross);
	u64 most = history->offset + (span->start - history->offset_at) / DRIFT_PARTS;

	if (history->offset_at && (s64)(lag - most) > (s64)LOGGING_NS)
		lag = most;
	history->offset = lag + ROUNDING_NS <= ROUNDING_NS + LOGGING_NS ? 0 : lag;
	history->offset_at = span->start;
}

/* The index of the first of the latest spans that lie inside this one. */
static size_t first_inside(const struct span_history *history, const struct osnoise_span *span)
{
	size_t first = history->outermost.len;

	while (first && history->outermost.items[first - 1].start >= span->start &&
	       history->outermost.items[first - 1].depth > span->depth)
		first--;
	return first;
}

/* Replaces the spans from first up to last, which lie inside this one. */
static void replace(struct span_history *history, size_t first, size_t last,
		    struct osnoise_span span)
{
	size_t later = history->outermost.len - last;
	struct osnoise_span *items;

	vec_push(&history->outermost);
	items = history->outermost.items;
	memmove(items + first + 1, items + last, later * sizeof(*items));
	items[first] = span;
	history->outermost.len = first + 1 + later;
}

static void forget_oldest(struct span_history *history, size_t count)
{
	struct osnoise_span *items = history->outermost.items;

	history->outermost.len -= count;
	memmove(items, items + count, history->outermost.len * sizeof(*items));
}

/* Timerlat gives no start: the latency ends as it is logged. */
static struct osnoise_span place_by_end(struct span_history *history, const struct event *record)
{
	size_t len = history->outermost.len;
	u64 end = MAX(record->time, len ? history->outermost.items[len - 1].end : 0);

	if (!depth_of(record->type))
		history->outermost.len = 0;
	return (struct osnoise_span){ .begin = end - MIN(end, record->span.duration), .end = end };
}

struct osnoise_span span_place(struct span_history *history, const struct event *record)
{
	struct osnoise_span span = { .start = record->span.start,
				     .gross = record->span.duration,
				     .depth = depth_of(record->type) };
	const struct osnoise_span *items = history->outermost.items;
	size_t len = history->outermost.len, first = first_inside(history, &span), last = first;
	bool is_gap = !span.depth;

	if (!span.start)
		return place_by_end(history, record);
	/* A gap is gross already, and can be logged after an interruption that followed it. */
	for (; last < len && (!is_gap || items[last].start - span.start < span.gross); last++)
		span.gross += is_gap ? 0 : items[last].gross;
	if (first == len &&
	    (!history->offset_at || span.start - history->offset_at > OFFSET_LIFE_NS))
		take_offset(history, &span, record->time);

	span.begin = span.start +
		     (first < len ? items[first].begin - items[first].start : history->offset);
	/* No record can have begun after it was logged, or before the clock did. */
	if (span.begin > record->time + ROUNDING_NS)
		span.begin = record->time - MIN(record->time, span.gross);
	/* Under timerlat, a thread's noise starts inside the timer's interrupt. */
	if (first)
		span.begin = MAX(span.begin, items[first - 1].end);
	span.end = MAX(span.begin, span.begin + span.gross);
	if (last > first)
		span.end = MAX(span.end, items[last - 1].end);

	replace(history, first, last, span);
	/* Only handlers and threads can turn out to lie inside something else. */
	if (is_gap)
		forget_oldest(history, first);
	else if (history->outermost.len > MAX_HISTORY)
		forget_oldest(history, MAX_HISTORY / 2);
	return span;
}

void span_history_reset(struct span_history *history)
{
	vec_free(&history->outermost);
	*history = (struct span_history){ 0 };
}
