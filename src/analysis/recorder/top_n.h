/* SPDX-License-Identifier: GPL-2.0-only */
/* The heaviest few of all the items ever offered, as a heap with the lightest on top. */
#ifndef CORENOISE_ANALYSIS_RECORDER_TOP_N_H
#define CORENOISE_ANALYSIS_RECORDER_TOP_N_H

#include <corenoise/base/util.h>

struct top_n {
	struct top_n_entry {
		u64 weight;
		void *item;
	} * entries;
	size_t len, capacity;
};

static inline bool top_n_admits(const struct top_n *top, u64 weight)
{
	return top->len < top->capacity || weight > top->entries[0].weight;
}

void top_n_init(struct top_n *top, size_t capacity);
/* Returns the item that is left out now, which may be this one; NULL while there is room. */
void *top_n_offer(struct top_n *top, void *item, u64 weight);

#endif
