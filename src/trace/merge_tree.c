// SPDX-License-Identifier: GPL-2.0-only
#include "merge_tree.h"

static struct merge_node build(struct merge_tree *tree, size_t node,
			       u64 (*time_of)(void *context, size_t stream), void *context)
{
	struct merge_node left, right;

	if (node >= tree->streams) {
		size_t stream = node - tree->streams;

		return (struct merge_node){ time_of(context, stream), stream };
	}
	left = build(tree, 2 * node, time_of, context);
	right = build(tree, 2 * node + 1, time_of, context);
	tree->losers[node] = right.time < left.time ? left : right;
	return right.time < left.time ? right : left;
}

void merge_tree_build(struct merge_tree *tree, size_t streams,
		      u64 (*time_of)(void *context, size_t stream), void *context)
{
	tree->streams = streams;
	tree->earliest.time = NEVER;
	if (!streams)
		return;
	if (!tree->losers)
		tree->losers = xcalloc(streams, sizeof(*tree->losers));
	tree->earliest = build(tree, 1, time_of, context);
}

void merge_tree_free(struct merge_tree *tree)
{
	free(tree->losers);
	*tree = (struct merge_tree){ 0 };
}
