// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/text.h>

#include "tree.h"

/* A path whose hash is taken lives at the next free key. */
static struct node *probe(const struct tree *tree, const char *path, u64 *key)
{
	struct node *node;

	for (*key = hash_text(path); (node = table_get(&tree->nodes, *key)); ++*key)
		if (streq(node->path, path))
			break;
	return node;
}

struct node *tree_find(const struct tree *tree, const char *path)
{
	u64 key;

	return probe(tree, path, &key);
}

struct node *tree_node(struct tree *tree, const char *path)
{
	size_t path_size = strlen(path) + 1;
	u64 key;
	struct node *node = probe(tree, path, &key);

	if (node)
		return node;
	node = xcalloc(1, sizeof(*node) + path_size);
	node->mode = -1;
	memcpy(node->path, path, path_size);
	table_put(&tree->nodes, key, node);
	tree->bytes += sizeof(*node) + path_size;
	return node;
}

struct node *tree_create(struct tree *tree, const char *path)
{
	struct node *created = tree_node(tree, path), *node = created;
	const char *slash;

	while (!node->exists && (slash = strrchr(node->path, '/'))) {
		char *directory __autofree = xstrndup(node->path, slash - node->path);

		node->exists = true;
		node = tree_node(tree, directory);
		*vec_push(&node->names) = slash + 1;
	}
	return created;
}

void tree_free(struct tree *tree)
{
	table_for_each(slot, &tree->nodes) {
		struct node *node = slot->value;

		free(node->content);
		free(node->link);
		vec_free(&node->names);
	}
	table_free_values(&tree->nodes);
}
