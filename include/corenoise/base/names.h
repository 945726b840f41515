/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Interned names: equal text gives the same pointer, which lives as long as the process.
 * Not for use from a second thread.
 */
#ifndef CORENOISE_BASE_NAMES_H
#define CORENOISE_BASE_NAMES_H

#include <corenoise/base/util.h>

/* What a full table gives instead, so that no input can grow memory without bound. */
#define NAME_OVERFLOW "(too many names)"
#define NAME_MAX_LEN 255
#define STACK_MAX_LEN 1023

/* For the kernel's names: functions, IRQs, devices. NULL stays NULL. */
const char *intern(const char *text);
const char *intern_len(const char *text, size_t len);
/* For what may be a whole stack, up to STACK_MAX_LEN. Those have a budget of their own too. */
const char *intern_long(const char *text);
/* For task names, which have a budget of their own, so that churn cannot crowd out the rest. */
const char *intern_comm(const char *comm);
/* Fills those budgets again, so that one machine's names do not crowd out the next one's. */
void intern_renew(void);

#endif
