/* SPDX-License-Identifier: GPL-2.0-only */
/* A tree of losers: which of many lanes holds the earliest event, in log2(lanes) steps. */
#ifndef CORENOISE_TRACE_MERGE_TREE_H
#define CORENOISE_TRACE_MERGE_TREE_H

#include <corenoise/base/util.h>

/* The time of a lane that has nothing. */
#define NEVER (~0ULL)

struct entrant {
	u64 time;
	size_t lane;
};

struct tournament {
	size_t lanes;
	struct entrant winner;
	struct entrant *losers; /* node n has children 2n and 2n + 1; lane i is leaf lanes + i */
};

/* Plays every match afresh. The tournament starts as all zeroes, and keeps its number of lanes. */
void tournament_play(struct tournament *tournament, size_t lanes,
		     u64 (*time_of)(void *context, size_t lane), void *context);
void tournament_free(struct tournament *tournament);

/* The winner's lane has moved on to this time. Without branches, as no CPU could predict them. */
static inline void tournament_advance(struct tournament *tournament, u64 time)
{
	size_t lane = tournament->winner.lane;

	for (size_t node = (tournament->lanes + lane) / 2; node; node /= 2) {
		struct entrant *rival = &tournament->losers[node];
		u64 beaten = -(u64)(rival->time < time);
		u64 times = (rival->time ^ time) & beaten;
		size_t lanes = (rival->lane ^ lane) & beaten;

		rival->time ^= times;
		rival->lane ^= lanes;
		time ^= times;
		lane ^= lanes;
	}
	tournament->winner = (struct entrant){ time, lane };
}

#endif
