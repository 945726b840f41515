/* SPDX-License-Identifier: GPL-2.0-only */
/* Files in memory, by absolute path. The top directory is "". All zeroes is an empty tree. */
#ifndef CORENOISE_MACHINE_ROOT_TREE_H
#define CORENOISE_MACHINE_ROOT_TREE_H

#include <corenoise/base/table.h>
#include <corenoise/base/vec.h>

struct node {
	char *content; /* NULL unless it is a file */
	char *link;    /* where it leads */
	int mode;
	bool exists;	    /* its directory lists it */
	bool asked, listed; /* the root has been to its source for the content, or the names */
	string_vec names;
	char path[];
};

struct tree {
	struct table nodes;
	size_t bytes; /* what the nodes take, without their contents */
};

struct node *tree_find(const struct tree *tree, const char *path);
/* Finds the node, or makes one that does not exist yet. */
struct node *tree_node(struct tree *tree, const char *path);
/* The same, and makes it and the directories above it exist. */
struct node *tree_create(struct tree *tree, const char *path);
void tree_free(struct tree *tree);

#endif
