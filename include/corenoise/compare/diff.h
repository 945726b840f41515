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

struct run_core {
	int cpu;
	enum verdict verdict;
	const char *victim; /* or NULL */
	bool lossy;
	struct tally tally; /* of episodes; without times, of hard interrupts */
	const cJSON *json;
};

struct run_finding {
	const char *id, *key, *subject, *summary;
	enum severity severity;
	struct cpuset cpus;
	bool setting;
	struct tally tally;
	const cJSON *json;
};

/* What a run had to go on. */
enum sight {
	SEES_GAPS = 1,
	SEES_EVENTS = 2,
	SEES_INTERRUPTS = 4,
	SEES_SOFTIRQS = 8,
	SEES_SETTINGS = 16,
};

struct run {
	char *name;
	cJSON *json;
	unsigned int sight;
	bool since_boot;
	u64 window_ns;
	struct cpuset watched;
	VEC(struct run_core) cores; /* by number */
	VEC(struct run_finding) findings;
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
	const struct run_core *before, *after;
};

struct finding_change {
	enum trend trend;
	const char *reason;
	enum severity severity; /* the greater of the two */
	const struct run_finding *before, *after;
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
/* Forgets the other cores, and the findings that are only about them. */
void run_restrict(struct run *run, const struct cpuset *cpus);
const struct run_core *run_core(const struct run *run, int cpu);

/* Each is below 0 if it is unknown. */
double tally_rate(const struct tally *tally);
double tally_share(const struct tally *tally);
/* Worse or better only beyond what chance explains; unknown if they have no figure in common. */
enum trend tally_trend(const struct tally *before, const struct tally *after);

/* Borrows the runs. */
struct diff *diff_runs(const struct run *before, const struct run *after);
void diff_free(struct diff *diff);

/* The side that stands for a change: after, if there is one. */
const struct run_finding *change_finding(const struct finding_change *change);

#endif
