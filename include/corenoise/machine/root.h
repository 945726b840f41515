/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one way to /proc and /sys: the live system, a directory, or files held in memory.
 * Paths are absolute, as on the machine itself.
 */
#ifndef CORENOISE_MACHINE_ROOT_H
#define CORENOISE_MACHINE_ROOT_H

#include <corenoise/base/stream.h>
#include <corenoise/base/vec.h>

/* Where a root remembers what is no file on the machine, such as the target of a link. */
#define DERIVED "/derived"
#define LINK_SUFFIX ".link" /* the target of PATH is in DERIVED PATH LINK_SUFFIX */

struct root;

/*
 * Every root reads a file once, strips it of what must not leave the machine, and remembers it,
 * so that a capture holds exactly what the diagnosis saw. This one reads this machine.
 */
struct root *root_live(void);
/* For whoever wants the other files that a directory or an archive holds near its top. */
struct other_files {
	/* The name starts with a slash. False leaves the stream unread, but for a peek. */
	bool (*take)(struct other_files *others, const char *name, struct stream *stream);
	/* Set by the search: how many copies of a machine it found, and the name of the last. */
	size_t machines;
	char *top; /* to free() */
};

/* Both find the machine's root, however deep it lies. "others" may be NULL. */
struct root *root_open_directory(const char *path, struct other_files *others, struct error *err);
struct root *root_open_archive(struct stream *stream, struct other_files *others,
			       struct error *err);
/* Empty, to be filled by root_put(). */
struct root *root_new(void);
void root_free(struct root *root);

/* The content, NUL-terminated and owned by the root; NULL if it is absent or unreadable. */
const char *root_read(struct root *root, const char *path);
/* Asks the source anew. Success frees the old content; after a failure that stays remembered. */
const char *root_read_again(struct root *root, const char *path);
/* Whether it remembers such a file. */
bool root_has(const struct root *root, const char *path);
/* Where the path leads once its links are followed; NULL if it has none. */
const char *root_resolve(struct root *root, const char *path);
/* The permission bits, or -1 where they are unknown. */
int root_mode(struct root *root, const char *path);
/* Appends the names in a directory, which the root owns, in version order. */
void root_list(struct root *root, const char *path, string_vec *names);

/* Adds or replaces a file, stripped like any other. The mode may be -1. */
void root_put(struct root *root, const char *path, const char *content, int mode);
/* Visits each remembered file, in path order, until a visit returns other than 0. */
int root_walk(struct root *root,
	      int (*visit)(void *context, const char *path, const char *content, int mode),
	      void *context);

#endif
