/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * COMMAND and the load. Each is forked early and waits on a socket, its gate, so that it inherits
 * nothing of the tracing, and so that corenoise forks nothing in the window.
 */
#ifndef CORENOISE_LIVE_CHILD_H
#define CORENOISE_LIVE_CHILD_H

#include <corenoise/live/live.h>

#define STILL_RUNNING (-1)

/* All zeroes is no child, which every function accepts. */
struct child {
	int pid, gate;
};

int command_hold(struct child *command, const struct live_config *config, struct error *err);
int load_hold(struct child *load, const char *shell_command, struct error *err);
void child_release(const struct child *child);
bool child_has_exited(const struct child *child);
/* Each ends what is left of the child. Returns its status as a shell gives it, or STILL_RUNNING. */
int command_end(struct child *command);
int load_end(struct child *load);
/* The process and all below it, parents first. */
void list_family(int pid, int_vec *family);

#endif
