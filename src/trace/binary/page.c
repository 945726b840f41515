// SPDX-License-Identifier: GPL-2.0-only
#include "page.h"

/* A page starts with a time and a commit word: the length of its data, and these marks. */
#define COMMIT_AT sizeof(u64)
#define COMMIT_LENGTH (BIT(27) - 1)
#define COMMIT_COUNT_FOLLOWS BIT(30)
#define COMMIT_EVENTS_LOST BIT(31)

#define SHORTEST_ENTRY 8

/* Checked ahead, since a wrong length may lead to much that looks like records before it shows. */
static bool lengths_fit(const struct decoder *decoder, const u8 *data, u64 len)
{
	u64 at = 0;

	while (at + SHORTEST_ENTRY <= len) {
		u64 size = page_entry_at(data + at, decoder).size;

		if (size < SHORTEST_ENTRY || size % 4)
			return false;
		at += size;
	}
	return at == len;
}

bool page_open(struct ring_page *page, const struct decoder *decoder, const u8 *bytes, size_t size)
{
	size_t word = decoder->long_size, start = COMMIT_AT + word;
	u64 commit, len, count_size;

	*page = (struct ring_page){ 0 };
	if (size < start)
		return false;
	commit = load_unsigned(bytes + COMMIT_AT, word, decoder->swap);
	len = commit & COMMIT_LENGTH;
	count_size = commit & COMMIT_COUNT_FOLLOWS ? word : 0;
	if (start + len + count_size > size || !lengths_fit(decoder, bytes + start, len))
		return false;
	page->next = bytes + start;
	page->end = page->next + len;
	page->time = load_unsigned(bytes, sizeof(u64), decoder->swap);
	page->follows_loss = commit & COMMIT_EVENTS_LOST;
	page->lost_count = load_unsigned(page->end, count_size, decoder->swap);
	page_advance(page, decoder);
	return true;
}
