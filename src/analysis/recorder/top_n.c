// SPDX-License-Identifier: GPL-2.0-only
#include "top_n.h"

void podium_init(struct podium *podium, size_t capacity)
{
	*podium = (struct podium){ xcalloc(capacity, sizeof(*podium->places)), 0, capacity };
}

void *podium_offer(struct podium *podium, void *item, u64 weight)
{
	struct place *places = podium->places;
	void *lightest = places[0].item;
	size_t at, child;

	if (!podium_admits(podium, weight))
		return item;
	if (podium->len < podium->capacity) {
		for (at = podium->len++; at && places[(at - 1) / 2].weight > weight;
		     at = (at - 1) / 2)
			places[at] = places[(at - 1) / 2];
		places[at] = (struct place){ weight, item };
		return NULL;
	}
	for (at = 0; (child = 2 * at + 1) < podium->len; at = child) {
		child += child + 1 < podium->len && places[child + 1].weight < places[child].weight;
		if (places[child].weight >= weight)
			break;
		places[at] = places[child];
	}
	places[at] = (struct place){ weight, item };
	return lightest;
}
