/* SPDX-License-Identifier: GPL-2.0-only */
/* The heaviest few of all the items ever offered, as a heap with the lightest on top. */
#ifndef CORENOISE_ANALYSIS_RECORDER_TOP_N_H
#define CORENOISE_ANALYSIS_RECORDER_TOP_N_H

#include <corenoise/base/util.h>

struct podium {
	struct place {
		u64 weight;
		void *item;
	} * places;
	size_t len, capacity;
};

static inline bool podium_admits(const struct podium *podium, u64 weight)
{
	return podium->len < podium->capacity || weight > podium->places[0].weight;
}

void podium_init(struct podium *podium, size_t capacity);
/* Returns the item that has no place now, which may be this one; NULL while there is room. */
void *podium_offer(struct podium *podium, void *item, u64 weight);

#endif
