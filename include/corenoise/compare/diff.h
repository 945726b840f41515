/* SPDX-License-Identifier: GPL-2.0-only */
/* Comparing two runs. Both are read from their JSON reports, whatever the inputs were. */
#ifndef CORENOISE_COMPARE_DIFF_H
#define CORENOISE_COMPARE_DIFF_H

#include <corenoise/base/json.h>
#include <corenoise/diagnosis/report.h>

/* How much noise there was. Any of it may be UNMEASURED. */
struct tally {
	u64 count, total_ns, max_ns;
	u64 window_ns; /* for totals since boot, the uptime */
};

/* What a run had to go on. */
enum capability {
	SEES_GAPS = 1,
	SEES_EVENTS = 2,
	SEES_INTERRUPTS = 4,
	SEES_SOFTIRQS = 8,
	SEES_SETTINGS = 16,
};

struct run {
	char *name;
	cJSON *json;
	/* As much as is compared or shown, read back from the JSON, which holds their strings. */
	struct report *report;
	struct evidence evidence;
	const char *engine; /* a later corenoise may have more than enum engine */
	unsigned int capabilities;
	bool since_boot;
	u64 window_ns;
	/* The part of the report that is compared. */
	struct cpuset watched;
	VEC(const struct finding *) findings;
};

/* In the order in which they are shown. */
enum trend {
	TREND_WORSE,
	TREND_NEW,
	TREND_MOVED,
	TREND_BETTER,
	TREND_GONE,
	TREND_UNKNOWN,
	TREND_SAME,
	NR_TRENDS
};

enum outcome {
	OUTCOME_UNKNOWN,
	OUTCOME_SAME,
	OUTCOME_BETTER,
	OUTCOME_WORSE,
	OUTCOME_MIXED,
	NR_OUTCOMES
};

extern const char *const trend_names[NR_TRENDS];
extern const char *const outcome_names[NR_OUTCOMES];

/* In these two, one side may be NULL. The reason is a clause, or NULL if the figures say it all. */
struct core_change {
	int cpu;
	enum trend trend;
	const char *reason;
	const struct core_report *before, *after;
	struct tally before_tally, after_tally; /* of episodes; without times, of hard interrupts */
};

struct finding_change {
	enum trend trend;
	const char *reason;
	enum severity severity; /* the greater of the two */
	bool may_be_worse;	/* its trend is unknown, but the run after shows more of it */
	const struct finding *before, *after;
	struct tally before_tally, after_tally;
};

struct setting_change {
	const char *kind; /* kernel, cpus, boot, file, irq or task */
	const char *name, *before, *after;
};

struct diff {
	const struct run *before, *after;
	enum outcome outcome;
	const char *headline;
	VEC(struct core_change) cores;	     /* by number */
	VEC(struct finding_change) findings; /* by trend, with mere info last */
	VEC(struct setting_change) settings;
	string_vec caveats;
	struct pool pool;
};

/* Takes over the tree, even if it is refused for not being a report. */
struct run *run_from_json(const char *name, cJSON *json, struct error *err);
void run_free(struct run *run);
/* Leaves out the other cores, and the findings that are only about them. */
void run_restrict(struct run *run, const struct cpuset *cpus);
/* NULL if it was not watched, or is left out. */
const struct core_report *run_core(const struct run *run, int cpu);

/* Each is below 0 if it is unknown. */
double tally_rate(const struct tally *tally);
double tally_share(const struct tally *tally);
/* Worse or better only beyond what chance explains; unknown if they have no figure in common. */
enum trend tally_trend(const struct tally *before, const struct tally *after);

/* Borrows the runs. */
struct diff *diff_runs(const struct run *before, const struct run *after);
void diff_free(struct diff *diff);

/* The side that stands for a change: after, if there is one. */
const struct finding *change_finding(const struct finding_change *change);

#endif
