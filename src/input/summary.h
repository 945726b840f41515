/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading what other tools print at the end of a run, a cgroup's cpu.stat, and the kernel's log. */
#ifndef CORENOISE_INPUT_SUMMARY_H
#define CORENOISE_INPUT_SUMMARY_H

#include <corenoise/base/table.h>
#include <corenoise/diagnosis/evidence.h>

#define MAX_STATEMENTS (4 * (size_t)MAX_CPUS)
#define LONGEST_SUMMARY_LINE ((size_t)MAX_CPUS * 48)

/* How far a run had come when it printed a row. A screen that is redrawn only goes forward. */
struct progress {
	u64 id; /* of the thread or the run, or 0 */
	u64 samples;
};

/* Printed once, at the end of a run. */
#define AT_THE_END ((struct progress){ .samples = UNMEASURED })

/* The rows that have been about one statement's subject. */
struct restatements {
	struct progress now, before;
	u64 before_ns;
	struct statement worst;
};

struct rtla_column {
	u64 cpu;
	bool is_irq;
};

/* All zeroes is an empty one. */
struct summary {
	statement_vec statements;
	struct table index; /* to a statement's place, plus one, by what it is about */
	VEC(struct restatements) restated; /* in step with the statements */
	bool has_several_runs;
	bool is_tools_line; /* the last that was taken, as against a log's */
	bool has_smis;
	u64 smis;
	bool is_over_limit;
	bool follows_row; /* the last line was a row, and long enough to have been wrapped */
	bool is_wrapped;
	u64 cut_rows;
	bool lacks_footer; /* of a histogram */

	struct {
		struct cpuset cpus; /* that cyclictest's threads ran on, in order */
		bool is_smp, is_ns;
		bool knows_unit; /* from cyclictest's command or its warning, and not by guessing */
		bool guessed_ns, doubts_us;
		int_vec screen;	  /* the threads of this screen so far */
		bool is_realtime; /* oslat */
		size_t threads;	  /* of cyclictest's histogram, by its row of averages; or 0 */
		int_vec columns;  /* the CPUs of oslat or sysjitter */
		enum witness witness;
	} tool;
	struct {
		u64 window_ns, threshold_ns; /* 0 until they are seen */
		bool has_one_cpu;
		u64 cpu;
		u64 run, worst_ns;
		/* Of this run. */
		bool had_max, had_samples, samples_came_first, is_lesser;
	} hwlat;
	struct {
		enum witness witness; /* of the table that is being read; 0 outside one */
		u64 unit_ns, window_ns;
		VEC(struct rtla_column) columns; /* of a histogram */
	} rtla;
	struct rtla_analysis {
		bool is_open, in_blocking, from_idle;
		int cpu;
		struct statement best, part;
		u64 best_ns;
		struct table totals; /* of each source, which has a line for each time it ran */
		struct who blocker;
		struct strbuf stack;
	} analysis;
	struct {
		u64 periods, throttled;
		bool awaits_cpu; /* an RCU stall, which names it on a later line */
		size_t last;	 /* the place, plus one, of the stall that a backtrace may follow */
		bool is_its_backtrace;
	} log;
};

/* Takes a line from markup_next_line(). True if it was one of a summary's. */
bool summary_line(struct summary *summary, const char *line);
void summary_finish(struct summary *summary);
void summary_free(struct summary *summary);

/* What the readers share. */

void summary_add(struct summary *summary, struct statement statement);
/* The one about the same thing as this, which is added if there is none. */
struct statement *summary_find(struct summary *summary, struct statement wanted);
/* The same, but blank, for a new row. Of all its rows, the worst is kept in the end. */
struct statement *summary_restate(struct summary *summary, struct statement wanted,
				  struct progress progress);
/* For rows that add up: it is blank only at the first of a run. Runs count from 1. */
struct statement *summary_in_run(struct summary *summary, struct statement wanted, u64 run);
/* For each row of figures, so that the loss of some of them is noticed. */
void summary_note_row(struct summary *summary, const char *line, bool is_whole);
/* A decimal number times the unit. Returns what follows it, or NULL. */
const char *scan_figure(const char *at, u64 unit, u64 *value);
/* The same after the first place where the line has the label; UNMEASURED if there is none. */
u64 figure_after(const char *line, const char *label, u64 unit);
/* Sets the mechanism and the names, for a task that ran in a victim's place. */
void key_for_task(struct cause_key *key, struct who task);
/* "COMM:PID", with spaces around it; nobody if it is not that. */
struct who scan_who(const char *start, const char *end);

typedef bool summary_reader(struct summary *summary, const char *line);
summary_reader read_tool_line, read_rtla_table, read_rtla_analysis, read_log_line;
void finish_rtla_analysis(struct summary *summary);

#endif
