/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading many hosts, one at a time: from files, from folders, and from a paste of several. */
#ifndef CORENOISE_INPUT_HOSTS_H
#define CORENOISE_INPUT_HOSTS_H

#include <corenoise/base/table.h>
#include <corenoise/input/input.h>

/* Just one of the last three is set. All of it is freed after the visit. */
struct loaded_host {
	const char *input;
	const char *name; /* that a paste gives it, or NULL */
	struct evidence *evidence;
	const struct run *run;
	const struct error *error;
};

struct host_walk {
	struct input_config config;
	string_vec own_files; /* that a folder may hold, and are no host's; any may be NULL */
	void (*visit)(void *context, const struct loaded_host *host);
	void *context;
};

/* Visits at least one host for each path, in the order of their names. */
void input_each_host(const struct host_walk *walk, const string_vec *paths);

/* What one host printed. */
struct host_part {
	const char *name;    /* NULL in a file of Ansible's that is named after its host */
	const char *failure; /* as the tool put it, or NULL */
	struct strbuf text;
};

/* All zeroes is an empty one. */
struct host_paste {
	VEC(struct host_part *) parts;
	struct table by_name;
	size_t bytes;
	struct pool pool;
};

/* Returns 1; or 0 if it is not from pdsh, Ansible or the like, and is still unread; or -1. */
int host_paste_read(struct host_paste *paste, struct stream *stream, struct error *err);
void host_paste_free(struct host_paste *paste);

#endif
