/* SPDX-License-Identifier: GPL-2.0-only */
/* A loser tree: which of many streams holds the earliest event, in log2(streams) steps. */
#ifndef CORENOISE_TRACE_MERGE_TREE_H
#define CORENOISE_TRACE_MERGE_TREE_H

#include <corenoise/base/util.h>

/* The time of a stream that has nothing. */
#define NEVER (~0ULL)

struct merge_node {
	u64 time;
	size_t stream;
};

struct merge_tree {
	size_t streams;
	struct merge_node earliest;
	/* Node n has children 2n and 2n + 1; stream i is leaf streams + i. */
	struct merge_node *losers;
};

/* Asks every stream for its time. A tree starts as all zeroes, and keeps its number of streams. */
void merge_tree_build(struct merge_tree *tree, size_t streams,
		      u64 (*time_of)(void *context, size_t stream), void *context);
void merge_tree_free(struct merge_tree *tree);

/* The earliest stream has moved on to this time. Without branches, as no CPU could predict them. */
static inline void merge_tree_advance(struct merge_tree *tree, u64 time)
{
	size_t stream = tree->earliest.stream;

	for (size_t node = (tree->streams + stream) / 2; node; node /= 2) {
		struct merge_node *loser = &tree->losers[node];
		u64 swap = -(u64)(loser->time < time);
		u64 times = (loser->time ^ time) & swap;
		size_t streams = (loser->stream ^ stream) & swap;

		loser->time ^= times;
		loser->stream ^= streams;
		time ^= times;
		stream ^= streams;
	}
	tree->earliest = (struct merge_node){ time, stream };
}

#endif
