/* SPDX-License-Identifier: GPL-2.0-only */
/* Budgets, and judging a report against them. */
#ifndef CORENOISE_DIAGNOSIS_BUDGET_H
#define CORENOISE_DIAGNOSIS_BUDGET_H

#include <corenoise/base/json.h>
#include <corenoise/diagnosis/report.h>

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
	METRIC_FAIL_ON,
	METRIC_ISOLATED,
	METRIC_MIN_DURATION,
	METRIC_BASELINE_GAP,
	METRIC_BASELINE_NOISE,
	METRIC_BASELINE_RATE,
	METRIC_BASELINE_WAIT,
	METRIC_COVERAGE, /* there is one only where too little was seen */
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
};

/* "20.0 us", "0.01%", "100/s", "critical"; "-" if it is unknown. */
struct label format_metric(enum metric metric, double value);

#endif
