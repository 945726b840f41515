/* SPDX-License-Identifier: GPL-2.0-only */
/* The system calls of the architecture that corenoise was built for. */
#ifndef CORENOISE_TRACE_SYSCALLS_H
#define CORENOISE_TRACE_SYSCALLS_H

#include <corenoise/base/util.h>

/* Interned; NULL if the number is unknown. */
const char *syscall_name(int number);
/* -1 if there is no such call here. */
int syscall_number(const char *name);
/* From its first three arguments. */
bool syscall_takes_lock(int number, const u64 *args);

#endif
