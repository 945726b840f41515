// SPDX-License-Identifier: GPL-2.0-only
#include "top_n.h"

void top_n_init(struct top_n *top, size_t capacity)
{
	*top = (struct top_n){ xcalloc(capacity, sizeof(*top->entries)), 0, capacity };
}

void *top_n_offer(struct top_n *top, void *item, u64 weight)
{
	struct top_n_entry *entries = top->entries;
	void *lightest = entries[0].item;
	size_t at, child;

	if (!top_n_admits(top, weight))
		return item;
	if (top->len < top->capacity) {
		for (at = top->len++; at && entries[(at - 1) / 2].weight > weight;
		     at = (at - 1) / 2)
			entries[at] = entries[(at - 1) / 2];
		entries[at] = (struct top_n_entry){ weight, item };
		return NULL;
	}
	for (at = 0; (child = 2 * at + 1) < top->len; at = child) {
		child += child + 1 < top->len && entries[child + 1].weight < entries[child].weight;
		if (entries[child].weight >= weight)
			break;
		entries[at] = entries[child];
	}
	entries[at] = (struct top_n_entry){ weight, item };
	return lightest;
}
