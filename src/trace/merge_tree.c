// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "merge_tree.h"

static struct entrant play(struct tournament *tournament, size_t node,
			   u64 (*time_of)(void *context, size_t lane), void *context)
{
	struct entrant left, right;

	if (node >= tournament->lanes) {
		size_t lane = node - tournament->lanes;

		return (struct entrant){ time_of(context, lane), lane };
	}
	left = play(tournament, 2 * node, time_of, context);
	right = play(tournament, 2 * node + 1, time_of, context);
	tournament->losers[node] = right.time < left.time ? left : right;
	return right.time < left.time ? right : left;
}

void tournament_play(struct tournament *tournament, size_t lanes,
		     u64 (*time_of)(void *context, size_t lane), void *context)
{
	tournament->lanes = lanes;
	tournament->winner.time = NEVER;
	if (!lanes)
		return;
	if (!tournament->losers)
		tournament->losers = xcalloc(lanes, sizeof(*tournament->losers));
	tournament->winner = play(tournament, 1, time_of, context);
}

void tournament_free(struct tournament *tournament)
{
	free(tournament->losers);
	*tournament = (struct tournament){ 0 };
}
