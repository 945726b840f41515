/* SPDX-License-Identifier: GPL-2.0-only */
/* A forked process that does one job for corenoise and cannot outlive it. */
#ifndef CORENOISE_BASE_SUBPROCESS_H
#define CORENOISE_BASE_SUBPROCESS_H

#include <sys/types.h>

#include <corenoise/base/util.h>

/*
 * As fork(), but the child has none of the parent's signal handlers, is deaf to signals sent to
 * the whole process group, and leaves no core dump. It must end with _exit().
 */
pid_t subprocess_fork(void);
/* Zeroed memory that subprocesses forked later share. NULL on failure; munmap() frees it. */
void *subprocess_share(size_t size);
/* Kills it if it still lives, and gives its wait status. */
int subprocess_end(pid_t pid);

#endif
