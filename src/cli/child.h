/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * COMMAND and the load. Each is forked early and held at a gate, so that it inherits nothing
 * of the tracing, and so that corenoise forks nothing in the window.
 */
#ifndef CORENOISE_CLI_CHILD_H
#define CORENOISE_CLI_CHILD_H

#include <corenoise/base/error.h>
#include <corenoise/base/vec.h>

/* How long a child has to heed SIGTERM. */
#define GRACE_MS 2000
#define STILL_RUNNING (-1)

/* All zeroes is no child, which every function accepts. */
struct child {
	int pid, gate;
};

/* As fork(), but in the child it returns only once released, with its output on standard error. */
int child_fork_held(struct child *child, const char *name, struct error *err);
void child_release(const struct child *child);
/* Waits at most GRACE_MS, and leaves a zombie, whose counters can still be read. */
bool child_await(const struct child *child);
bool child_has_exited(const struct child *child);
/* Returns its status as a shell would give it. */
int child_reap(struct child *child);
int shell_status(int wait_status);
/* The process and all below it, parents first. */
void list_family(int pid, int_vec *family);

int command_hold(struct child *command, char **argv, struct error *err);
/* Each ends what is left of the child, and returns its status, or STILL_RUNNING if it was. */
int command_end(struct child *command);
int load_hold(struct child *load, const char *shell_command, struct error *err);
int load_end(struct child *load);

#endif
