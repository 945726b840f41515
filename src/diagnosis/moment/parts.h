/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps from a time to a moment. */
#ifndef CORENOISE_DIAGNOSIS_MOMENT_PARTS_H
#define CORENOISE_DIAGNOSIS_MOMENT_PARTS_H

#include <corenoise/diagnosis/moment.h>

/* What is known of one core in a range of time. */
struct moment_hit {
	struct kept_episode worst; /* of those that are known; no episode if there is none */
	const struct gap *listed;  /* the longest in the list of gaps; NULL without a log */
	u64 bound_ns;		   /* no episode was longer, known or not */
	bool lossy;		   /* ...unless among events that were lost */
	bool untimed;		   /* nothing says when things happened on this core */
};

/* One for each of the measurement's cores, in the report's pool. */
struct moment_hit *find_hits(struct report *report, struct time_range range);
/* The worst episode in the range that was kept, on any core; or NULL. */
const struct episode *worst_kept(const struct evidence *evidence, struct time_range range);

/* The stack, which may be NULL, is that of the cause's origin. */
void moment_add_steps(struct report *report, struct moment *moment, const struct cause_key *cause,
		      const char *stack);

#endif
