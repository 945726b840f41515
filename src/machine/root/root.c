// SPDX-License-Identifier: GPL-2.0-only
/* Remembering what was read, and following links without leaving the root. */
#include <corenoise/base/text.h>

#include "source.h"
#include "tree.h"

#define MAX_LINKS 16
#define MAX_PATH_LEN 4096

struct root {
	struct root_source *source; /* NULL once sealed */
	struct tree files;
	struct tree directories; /* each one's link is its real path */
};

struct root *root_new(void)
{
	return xcalloc(1, sizeof(struct root));
}

struct root *root_from_source(struct root_source *source)
{
	struct root *root = root_new();

	root->source = source;
	if (!source->follows_links)
		put_command_output(root);
	return root;
}

/* From now on, answers only from what it remembers. */
static void root_seal(struct root *root)
{
	if (root->source)
		root->source->close(root->source);
	root->source = NULL;
}

void root_free(struct root *root)
{
	if (!root)
		return;
	root_seal(root);
	tree_free(&root->files);
	tree_free(&root->directories);
	free(root);
}

static char *follow(struct root *root, const char *path, int *links_left);

/* The path with no link left in its directory, to free(); NULL if the links go in circles. */
static char *follow_directory(struct root *root, const char *path, int *links_left)
{
	const char *slash = strrchr(path, '/'), *real;
	struct node *directory;
	char *name __autofree = NULL;

	if (!slash)
		return xstrdup("");
	if (strlen(path) > MAX_PATH_LEN)
		return NULL;
	name = xstrndup(path, slash - path);
	directory = tree_node(&root->directories, name);
	if (!directory->link) {
		char *followed = follow(root, name, links_left);

		free(directory->link);
		directory->link = followed;
	}
	real = directory->link;
	if (!real)
		return NULL;
	if (streq(slash, "/.."))
		return xstrndup(real, *real ? strrchr(real, '/') - real : 0);
	return xasprintf("%s%s", real, streq(slash, "/.") || streq(slash, "/") ? "" : slash);
}

/* The same, with no link left at all. */
static char *follow(struct root *root, const char *path, int *links_left)
{
	char *real = follow_directory(root, path, links_left), *next __autofree = NULL;
	char *target __autofree =
		real && *real ? root->source->read_link(root->source, real) : NULL;

	if (!target)
		return real;
	*strrchr(real, '/') = '\0';
	next = *target == '/' ? xstrdup(target) : xasprintf("%s/%s", real, target);
	free(real);
	return --*links_left > 0 ? follow(root, next, links_left) : NULL;
}

static char *source_path(struct root *root, const char *path)
{
	return root->source->follows_links ? xstrdup(path)
					   : follow(root, path, &(int){ MAX_LINKS });
}

static char *read_source(struct root *root, const char *path, int *mode)
{
	char *real __autofree = source_path(root, path);

	return real ? root->source->read(root->source, real, mode) : NULL;
}

char *root_peek(struct root *root, const char *path)
{
	return read_source(root, path, &(int){ -1 });
}

static const char *remember(struct root *root, const char *path, char *content, int mode)
{
	struct node *node = tree_create(&root->files, path);

	free(node->content);
	node->content = scrub(path, content);
	node->mode = mode;
	node->asked = true;
	return node->content;
}

void root_put(struct root *root, const char *path, const char *content, int mode)
{
	char *link __autofree = starts_with(path, DERIVED "/") && ends_with(path, LINK_SUFFIX)
					? xstrdup(path + strlen(DERIVED))
					: NULL;

	remember(root, path, xstrdup(content), mode);
	/* In a capture, this record may be all that is left to show the link in its directory. */
	if (link) {
		*strrchr(link, '.') = '\0';
		tree_create(&root->files, link);
	}
}

const char *root_read_again(struct root *root, const char *path)
{
	char *content;
	int mode = -1;

	if (!root->source)
		return root_read(root, path);
	tree_node(&root->files, path)->asked = true;
	content = read_source(root, path, &mode);
	return content ? remember(root, path, content, mode) : NULL;
}

const char *root_read(struct root *root, const char *path)
{
	const struct node *node = tree_find(&root->files, path);

	if (node && node->asked)
		return node->content;
	return root->source ? root_read_again(root, path) : NULL;
}

bool root_has(const struct root *root, const char *path)
{
	const struct node *node = tree_find(&root->files, path);

	return node && node->content;
}

int root_mode(struct root *root, const char *path)
{
	return root_read(root, path) ? tree_find(&root->files, path)->mode : -1;
}

const char *root_resolve(struct root *root, const char *path)
{
	char *record __autofree = xasprintf(DERIVED "%s" LINK_SUFFIX, path), *real;
	struct node *node = tree_node(&root->files, record);

	if (!node->asked && root->source) {
		node->asked = true;
		real = follow(root, path, &(int){ MAX_LINKS });
		if (real && !streq(real, path))
			root_put(root, record, real, -1);
		free(real);
	}
	return node->content;
}

static void list_source(struct root *root, const char *path)
{
	char *real __autofree = source_path(root, path);
	struct pool pool __cleanup(pool_free) = { 0 };
	string_vec names __autofree = { 0 };

	if (real)
		root->source->list(root->source, real, &names, &pool);
	vec_for_each_ptr(name, &names)
		tree_create(&root->files, pool_printf(&pool, "%s/%s", path, name));
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void root_list(struct root *root, const char *path, string_vec *names)
{
	struct node *node = tree_node(&root->files, streq(path, "/") ? "" : path);

	if (!node->listed && root->source)
		list_source(root, node->path);
	node->listed = true;
	vec_sort(&node->names, by_version);
	vec_for_each_ptr(name, &node->names)
		*vec_push(names) = name;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct node *const *)a)->path, (*(struct node *const *)b)->path);
}

int root_walk(struct root *root,
	      int (*visit)(void *context, const char *path, const char *content, int mode),
	      void *context)
{
	VEC(struct node *) files __autofree = { 0 };
	int result = 0;

	table_for_each(slot, &root->files.nodes)
		if (((struct node *)slot->value)->content)
			*vec_push(&files) = slot->value;
	vec_sort(&files, by_path);
	vec_for_each(file, &files) {
		result = visit(context, (*file)->path, (*file)->content, (*file)->mode);
		if (result)
			break;
	}
	return result;
}
