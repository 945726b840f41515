/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks one ring-buffer page. libtraceevent's kbuffer does too, but it trusts every length, so
 * that a bad one takes it out of the page or round in circles; it overlooks a loss on a page
 * that opens with a time; and its calls cost a fifth of a whole analysis.
 */
#ifndef CORENOISE_TRACE_BINARY_PAGE_H
#define CORENOISE_TRACE_BINARY_PAGE_H

#include <kbuffer.h>

#include "record.h"

/* An entry's header is a word of two bit fields: its type, and the time since the last. */
#define PAGE_TYPE_BITS 5
#define PAGE_DELTA_BITS 27
/* An absolute time has no room for these bits, so they stay as they were. */
#define PAGE_TIME_TOP (~0ULL << (32 + PAGE_DELTA_BITS))

/* All zeroes is an empty page. */
struct ring_page {
	const u8 *next, *end;
	struct bytes record; /* the current one; at is NULL after the last */
	u64 time;	     /* that record's */
	bool follows_loss;
	u64 lost_count; /* 0 if the kernel did not say */
};

struct page_entry {
	u32 type, delta;
	u32 word; /* after the header: a length, the top of a time, or a record's first */
	u64 size; /* with the header */
};

/* Goes to the first record. False, leaving the page empty, if any length in it is wrong. */
bool page_open(struct ring_page *page, const struct decoder *decoder, const u8 *bytes, size_t size);

/* Types from 1 up to padding are records of that many words; 0 is one that gives its length. */
static inline struct page_entry page_entry_at(const u8 *at, const struct decoder *decoder)
{
	u32 header = load_unsigned(at, 4, decoder->swap);
	struct page_entry entry = {
		.type = header % BIT(PAGE_TYPE_BITS),
		.delta = header >> PAGE_TYPE_BITS,
		.word = load_unsigned(at + 4, 4, decoder->swap),
	};

	if (unlikely(decoder->big_endian)) {
		entry.type = header >> PAGE_DELTA_BITS;
		entry.delta = header % BIT(PAGE_DELTA_BITS);
	}
	if (likely(entry.type && entry.type < KBUFFER_TYPE_PADDING))
		entry.size = 4 + 4 * entry.type;
	else
		entry.size = entry.type > KBUFFER_TYPE_PADDING ? 8 : 4ULL + entry.word;
	return entry;
}

static inline void page_advance(struct ring_page *page, const struct decoder *decoder)
{
	while (page->next != page->end) {
		const u8 *at = page->next;
		struct page_entry entry = page_entry_at(at, decoder);
		size_t skip = entry.type ? 4 : 8;

		page->next += entry.size;
		page->time += entry.delta;
		if (likely(entry.type < KBUFFER_TYPE_PADDING)) {
			page->record = (struct bytes){ at + skip, entry.size - skip };
			return;
		}
		if (entry.type == KBUFFER_TYPE_TIME_STAMP)
			page->time = ((page->time - entry.delta) & PAGE_TIME_TOP) + entry.delta;
		if (entry.type != KBUFFER_TYPE_PADDING)
			page->time += (u64)entry.word << PAGE_DELTA_BITS;
	}
	page->record.at = NULL;
}

#endif
