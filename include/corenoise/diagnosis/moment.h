/* SPDX-License-Identifier: GPL-2.0-only */
/* What happened at one moment: the answer to --at, --stop-on-gap and SIGUSR1. */
#ifndef CORENOISE_DIAGNOSIS_MOMENT_H
#define CORENOISE_DIAGNOSIS_MOMENT_H

#include <corenoise/diagnosis/report.h>

/* A time as the user typed it. */
struct instant {
	enum {
		INSTANT_OFFSET,	     /* from the start of the window */
		INSTANT_TRACE_CLOCK, /* a trace's own timestamp */
		INSTANT_TIME_OF_DAY, /* since midnight */
		INSTANT_DAY_OF_YEAR, /* the same, on that month's day */
		INSTANT_DATE,	     /* since 1970 */
	} kind;
	u64 ns;
	u64 precision_ns; /* what its last digit is worth */
	bool has_zone;	  /* otherwise it is in the recorded machine's */
	int utc_offset;
	int month, day;
};

enum moment_trigger {
	MOMENT_ASKED,
	MOMENT_GAP,
	MOMENT_MARK,
	NR_MOMENT_TRIGGERS
};

enum moment_answer {
	MOMENT_NOT_RECORDED,
	MOMENT_QUIET,
	MOMENT_INTERRUPTED,
	NR_MOMENT_ANSWERS
};

struct moment_core {
	int cpu;
	enum moment_answer answer;
	u64 max_ns;	  /* nothing then was longer; UNMEASURED if that cannot be said */
	const char *text; /* what follows "CPU 7: " */
};

/* One line of the timeline. */
struct moment_step {
	s64 offset_ns; /* from the start of the episode */
	u64 length_ns; /* UNMEASURED for an event, which has none */
	int cpu, depth;
	const char *text;
	const char *origin; /* who sent, raised, woke or queued it; or NULL */
	const char *stack;  /* of that origin, or NULL */
};

/* All of it lives in the report's pool. */
struct moment {
	enum moment_trigger trigger;
	enum moment_answer answer;
	const char *headline;
	const char *note; /* a longer gap close by, or what the answer cannot rule out; or NULL */
	struct time_range range; /* what was searched; empty if it lies outside the window */
	struct moment_core *cores;
	size_t nr_cores;
	const struct episode *episode; /* the worst in that range, or NULL */
	const struct finding *finding; /* that it belongs to, or NULL */
	struct moment_step *steps;     /* what led up to it, then the episode itself */
	size_t nr_steps;
	bool is_stall;	     /* the episode is */
	struct moment *next; /* that was asked for, or NULL */
};

int instant_parse(struct instant *instant, const char *text, struct error *err);
/*
 * Reads the time that starts at this digit of a line, with any date just before it.
 * Returns where it ends, or NULL. A bare number is a time, too.
 */
const char *instant_scan(struct instant *instant, const char *line, const char *at);
/* Of an INSTANT_TRACE_CLOCK, which is any bare number. */
bool instant_is_unix_time(const struct instant *instant, const struct evidence *evidence);
/* Where the instant lies from the start of the window, which may be far outside it. */
int instant_locate(const struct instant *instant, const struct evidence *evidence, s64 *offset_ns,
		   struct error *err);
/* Where to look, given the precision. It counts from the same zero as the instant. */
struct time_range instant_range(const struct instant *instant);

/* As a wall clock showed it, to these many decimals; else by the trace's own clock. */
struct label format_instant(const struct evidence *evidence, s64 offset_ns, int decimals);

/* "UTC+01:00" */
struct label format_zone(int utc_offset);

/* Each puts a moment first in report->moment; the last only if a gap or a mark ended the run. */
int report_moment_between(struct report *report, const struct instant *from,
			  const struct instant *to, struct error *err);
int report_moment_at(struct report *report, const struct instant *instant, struct error *err);
void report_final_moment(struct report *report);

#endif
