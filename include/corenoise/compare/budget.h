/* SPDX-License-Identifier: GPL-2.0-only */
/* Budgets, and judging a report against them. */
#ifndef CORENOISE_COMPARE_BUDGET_H
#define CORENOISE_COMPARE_BUDGET_H

#include <corenoise/compare/diff.h>

/* In rising order of precedence. */
enum result {
	RESULT_PASS,
	RESULT_UNKNOWN,
	RESULT_FAIL,
	NR_RESULTS
};

enum metric {
	METRIC_MAX_GAP,
	METRIC_MAX_NOISE,
	METRIC_MAX_RATE,
	METRIC_MAX_WAIT,
	METRIC_MAX_STALL,
	METRIC_FAIL_ON,
	METRIC_ISOLATED,
	METRIC_MIN_DURATION,
	METRIC_BASELINE_GAP,
	METRIC_BASELINE_NOISE,
	METRIC_BASELINE_RATE,
	METRIC_BASELINE_WAIT,
	METRIC_COVERAGE, /* there is one only where too little was seen */
	METRIC_COMMAND,	 /* ...and one only where COMMAND or the load failed */
	NR_METRICS
};

enum unit {
	UNIT_NONE,
	UNIT_NS,
	UNIT_PERCENT,
	UNIT_PER_SECOND,
	UNIT_SEVERITY,
	UNIT_BOOLEAN
};

struct metric_info {
	const char *name;
	enum unit unit;
};

extern const char *const result_names[NR_RESULTS];
extern const struct metric_info metrics[NR_METRICS];

/* One budget, on one core or on the whole run. */
struct judgement {
	enum metric metric;
	int cpu;	      /* or NO_CPU */
	const char *subject;  /* a work function or a finding's key, or NULL */
	double limit, actual; /* below 0 if unknown */
	enum result result;
	const char *reason;	       /* what is wrong, in a clause; NULL if it passed */
	const struct finding *finding; /* what is most to blame for a failure, or NULL */
};

/* A finding that a waiver took out of the judgement. */
struct waived {
	const struct finding *finding;
	const char *reason, *expires; /* the latter may be NULL */
};

/* All of it lives in the report's pool. */
struct check {
	enum result result;
	const char *line;		  /* "FAIL: ...", for a monitoring system */
	VEC(struct judgement) judgements; /* worst first */
	VEC(struct waived) waived;
	const struct finding *unjudged; /* the worst stall that no budget was set for, or NULL */
	u64 unjudged_ns;
	bool only_command_failed; /* and but for that, it would have passed */
	bool default_failed; /* all that failed is the severity, where only limits were given */
};

/* "20.0 us", "0.01%", "100/s", "critical"; "-" if it is unknown. */
struct label format_metric(enum metric metric, double value);

/* Any of these is below 0 if it is not set. */
struct limits {
	struct cpuset cpus; /* empty for every watched core */
	double max_gap_ns, max_noise_percent, max_rate, max_stall_ns;
};

#define NO_LIMITS         \
	((struct limits){ \
		.max_gap_ns = -1, .max_noise_percent = -1, .max_rate = -1, .max_stall_ns = -1 })

static inline bool limits_are_set(const struct limits *limits)
{
	return limits->max_gap_ns >= 0 || limits->max_noise_percent >= 0 || limits->max_rate >= 0 ||
	       limits->max_stall_ns >= 0;
}

struct waiver {
	const char *id, *key; /* one of them */
	const char *reason;
	const char *expires; /* its last day, as in 2027-01-31; or NULL */
};

/* How far past its baseline a core may go: so many times as much, and then this much more. */
struct tolerance {
	double factor, gap_ns, noise_percent, rate;
};

#define FAIL_ON_DEFAULT (-1)
#define FAIL_ON_NEVER NR_SEVERITIES

struct budget {
	VEC(struct limits) limits;	     /* a later one overrides an earlier one */
	double max_wait_ns, min_duration_ns; /* below 0 if not set */
	int fail_on;			     /* a severity, or one of the two above */
	struct cpuset isolated;
	string_vec works, expects;
	VEC(struct waiver) waivers;
	struct tolerance tolerance;
	struct pool pool;
};

#define BUDGET_VERSION 1
#define BUDGET_MAX_BYTES (1 << 20)

void budget_init(struct budget *budget);
void budget_free(struct budget *budget);
/* Reads the text of a budget file, which corenoise-budget(5) describes, into a fresh budget. */
int budget_parse(struct budget *budget, const char *text, size_t len, struct error *err);
int budget_parse_fail_on(const char *text, int *level, struct error *err);
/* The cores that its limits name; empty if one of them is for every watched core. */
struct cpuset budget_cpus(const struct budget *budget);

/* Sets report->check. The baseline may be NULL; today is a date like a waiver's. */
void check_report(struct report *report, const struct budget *budget, const struct run *baseline,
		  const char *today);
/* The same for a JSON report. The result holds only the check, and must be freed before the run. */
struct report *check_run(const struct run *run, const struct budget *budget, const char *today);
/* The same for an audit, to which only the level, the waivers and the isolated CPUs apply. */
void check_audit(struct report *report, const struct budget *budget, const char *today);
/* Sets report->check to say that there was nothing to judge, and why. */
void check_unmeasured(struct report *report, const char *reason);

#endif
