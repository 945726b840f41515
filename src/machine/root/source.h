/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a root gets the files that it does not remember yet. */
#ifndef CORENOISE_MACHINE_ROOT_SOURCE_H
#define CORENOISE_MACHINE_ROOT_SOURCE_H

#include <corenoise/base/pool.h>
#include <corenoise/machine/root.h>

/* Room for /proc/interrupts at 2,048 CPUs and 10,000 IRQs. */
#define MAX_FILE_SIZE (256ULL << 20)

/*
 * The root follows links itself, so that none leads out of a directory or an archive. Only the
 * last part of a path given here can be one. Strings that come back are the caller's, or NULL.
 */
struct root_source {
	char *(*read)(struct root_source *source, const char *path, int *mode);
	char *(*read_link)(struct root_source *source, const char *path);
	void (*list)(struct root_source *source, const char *path, string_vec *names,
		     struct pool *pool);
	void (*close)(struct root_source *source);
	bool follows_links; /* and may be trusted to: it is the live system */
};

/* Takes over the source. */
struct root *root_from_source(struct root_source *source);
/* A file of the source, to free(), which is neither stripped nor remembered; or NULL. */
char *root_peek(struct root *root, const char *path);
/* sos.c: puts in the root what a sosreport's commands say of the files that it lacks. */
void put_command_output(struct root *root);
bool path_is_command_output(const char *path);
/* What libcpupower and the C library say in place of a file. False if the path is not theirs. */
bool library_read(const char *path, char **content);

/* Takes over the content, and returns it without what must not leave the machine. */
char *scrub(const char *path, char *content);
/* Whether a reader could ask for this member of an archive, through whatever links. */
bool path_is_wanted(const char *path);
bool path_is_in_system(const char *path);
/* Where a person would put a file of their own, beside a dump or without one. */
bool path_is_near_top(const char *path);
bool name_is_archive(const char *name);

/* Paths that show where a machine's root is, up to a NULL. */
extern const char *const root_markers[];
/* The one place, or NULL if there are none or several. */
const char *only_machine(const char *input, const string_vec *places, struct error *err);

#endif
