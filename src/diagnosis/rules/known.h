/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel's usual work items, threads, timers and cross-calls are for, and what quiets
 * them. */
#ifndef CORENOISE_DIAGNOSIS_RULES_KNOWN_H
#define CORENOISE_DIAGNOSIS_RULES_KNOWN_H

#include "rules.h"

enum known_kind {
	KNOWN_WORK,
	KNOWN_THREAD,
	KNOWN_TIMER,
	KNOWN_CALL,
	KNOWN_NMI
};

enum urgency {
	URGENCY_UNKNOWN,
	URGENCY_NONE,	 /* nobody minds how long this work item waits */
	URGENCY_AWAITED, /* a task is blocked until it has run */
};

struct known {
	enum known_kind kind;
	const char *prefix;
	const char *purpose; /* follows "it" */
	enum urgency urgency;
	/* Up to three fixes, in this order: a row of the tunables, a boot parameter, advice. */
	const char *path, *effect;
	const char *boot, *boot_value,
		*boot_effect; /* the value is NULL for rcu_nocbs' list of CPUs */
	const char *advice;
};

/* NULL if the table does not have it. */
const struct known *known_find(enum known_kind kind, const char *name);
/* ", which folds the..." to follow the name, or "". */
const char *known_clause(struct finding_ctx *ctx, const struct known *known);
void known_fix(struct finding_ctx *ctx, const struct known *known);

#endif
