/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of check_report() share. */
#ifndef CORENOISE_COMPARE_CHECK_JUDGE_H
#define CORENOISE_COMPARE_CHECK_JUDGE_H

#include <corenoise/compare/budget.h>

/* A window may fall this much short of the length that was asked for. */
#define WINDOW_SLACK 0.99

struct judge {
	struct report *report;
	const struct evidence *evidence;
	const struct budget *budget;
	const struct run *baseline; /* or NULL */
	const struct run *saved;    /* the JSON report that the report was read from, or NULL */
	struct check *check;
};

/* A core's figures, less what is expected or waived. Each is below 0 if it was not measured. */
struct core_totals {
	int cpu;
	double noise_ns, max_ns, episodes;
	enum severity severity;
	const char *blind; /* why the figures are only a lower bound, or NULL */
};

/* Of one work function, or of all; or of a core's victims. */
struct longest_wait {
	double max_ns;
	const struct finding *finding;
	const char *blind;
};

/* judge.c: it needs the report and the budget, and fills in the rest. */
void judge_report(struct judge *judge, const char *today);

/* saved.c: why the figures of such a core are only a lower bound, or NULL. */
const char *judge_saved_shortfall(const struct run *run, const struct core_report *core);

/* core_totals.c */
void judge_apply_waivers(struct judge *judge, const char *today);
bool judge_waives_id(const struct judge *judge, const char *id, const char *today);
/* False of what is expected or waived. */
bool judge_is_graded(const struct judge *judge, const struct finding *finding);
struct core_totals judge_totals(const struct judge *judge, const struct core_report *core);
/* The function may be NULL. */
struct longest_wait judge_longest_wait(const struct judge *judge, const char *function);
struct longest_wait judge_longest_stall(const struct judge *judge, const struct core_report *core);
/* The finding that did most to a core's figure in this metric, or NULL. */
const struct finding *judge_blame(const struct judge *judge, enum metric metric, int cpu);

/*
 * verdict.c: records a judgement from its metric, cpu, subject, limit and actual value. A breach
 * fails; otherwise it is unknown if there is a reason why it is blind.
 */
void judge_record(struct judge *judge, struct judgement judgement, bool breach, const char *blind);
/* Sorts the judgements, and gives the check its result and its line. */
void judge_finish(struct judge *judge);

/* baseline.c */
void judge_against_baseline(struct judge *judge, const struct core_totals *now);
void judge_wait_against_baseline(struct judge *judge, const char *function);

#endif
