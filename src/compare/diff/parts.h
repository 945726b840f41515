/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of diff_runs(), in order, and what they share. */
#ifndef CORENOISE_COMPARE_DIFF_PARTS_H
#define CORENOISE_COMPARE_DIFF_PARTS_H

#include <corenoise/compare/diff.h>

#define NO_TALLY ((struct tally){ UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED })
#define diff_text(diff, ...) pool_printf(&(diff)->pool, __VA_ARGS__)

void diff_findings(struct diff *diff);
void diff_settings(struct diff *diff);
void diff_finish(struct diff *diff);

/* "before" or "after" */
static inline const char *side_name(const struct diff *diff, const struct run *run)
{
	return run == diff->before ? "before" : "after";
}

static inline const struct run *other_side(const struct diff *diff, const struct run *run)
{
	return run == diff->before ? diff->after : diff->before;
}

/* Why less noise on a core in this run than in the other proves nothing; NULL if it does. */
const char *why_core_unseen(struct diff *diff, const struct run *run, int cpu);
/* Why the other run may have missed all or some of a finding of this one; or NULL. */
const char *why_finding_unseen(struct diff *diff, const struct run *run,
			       const struct finding *finding);

#endif
