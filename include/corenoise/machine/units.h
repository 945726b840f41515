/* SPDX-License-Identifier: GPL-2.0-only */
/* What the path of a cgroup says of its threads. Paths are as in /proc/PID/cgroup. */
#ifndef CORENOISE_MACHINE_UNITS_H
#define CORENOISE_MACHINE_UNITS_H

#include <corenoise/machine/machine.h>

/* With a number, what --redact puts in place of a container's id or a pod's UID. */
#define CGROUP_ID_ALIAS "cgid-"

enum cgroup_kind {
	CGROUP_PLAIN, /* not worth naming */
	CGROUP_USER_MANAGER,
	CGROUP_SERVICE,
	CGROUP_SCOPE,
	CGROUP_CONTAINER,
	CGROUP_POD,
	NR_CGROUP_KINDS
};

extern const char *const cgroup_kind_names[NR_CGROUP_KINDS];

/* One component of a path. None of these is terminated. */
struct cgroup_part {
	const char *start, *end;
	const char *name, *name_end; /* what is left without the words that tell its kind */
	enum cgroup_kind kind;
	const char *runtime; /* "Docker"; NULL if the path does not say */
	bool is_id;
};

/* Moves to the next component, or from all zeroes to the first. False after the last. */
bool cgroup_next_part(const char *path, struct cgroup_part *part);
/* As systemctl, docker or kubectl spell it, with an id in full. To free(). */
char *cgroup_part_name(const struct cgroup_part *part) __allocates;

/* The service, scope, container or pod that a thread belongs to. */
struct cgroup_unit {
	enum cgroup_kind kind;
	const char *name, *cgroup;
	/* Each may be NULL. */
	const char *runtime;
	const char *container; /* the thread's, in a pod */
	const char *user;      /* whose systemd runs it */
};

/* In the pool; NULL if it belongs to nothing worth naming. */
const struct cgroup_unit *thread_unit(const struct thread *thread, struct pool *pool);

/* A cgroup and all below it. */
struct cgroup_tree {
	char *path;    /* to free() */
	int hierarchy; /* -1 for any */
};

/* From what a person typed. One that has no thread, or several that fit, say cannot_measure. */
int cgroup_find(const struct machine *machine, const char *typed, struct cgroup_tree *tree,
		struct error *err);
bool cgroup_holds(const struct cgroup_tree *tree, const struct thread *thread);

#endif
