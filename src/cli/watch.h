/* SPDX-License-Identifier: GPL-2.0-only */
/* One watch of this machine: what observe() and the watch_*.c files share. */
#ifndef CORENOISE_CLI_WATCH_H
#define CORENOISE_CLI_WATCH_H

#include <corenoise/base/table.h>
#include <corenoise/trace/reader.h>

#include "child.h"
#include "cli.h"
#include "cost.h"
#include "outlet.h"

struct watch {
	const struct options *options;
	struct evidence *evidence; /* until the end, its machine is the one from before */
	struct root *after;
	struct cpuset caller;  /* the affinity that corenoise was started with */
	struct cpuset protect; /* the cores to keep off */

	struct child command, load;
	int command_pid;
	struct table followed; /* COMMAND's threads, by tid */
	struct cpuset pinned;  /* where those are pinned */
	bool roaming;	       /* COMMAND's cores are not known yet, so all are watched */
	int_vec processes;     /* of the named victims */

	struct strbuf *script; /* in a dry run */
	struct tracing tracing;
	struct reader *reader;
	struct spinner *spinner;
	struct toll arming, disarming;
	bool patched, foreign_tids;
	int msr; /* the device that gives the count of SMIs, or -1 */
	u64 smis_before;

	struct pipeline *pipeline; /* NULL where there are only counters */
	struct event_sink sink;	   /* the pipeline's */
	struct intervals *intervals;

	u64 start, end; /* on the clock of watch_now(); the end is UNMEASURED until it is known */
	struct outlet lines; /* of --interval */
	bool progress_shown;
};

static inline bool watch_probes(const struct options *options)
{
	return options->probe || options->command == CMD_PROBE;
}

/* observe.c: adds the writes that observe() would make to the script. */
int rehearse(const struct options *options, struct strbuf *script, struct error *err);
void watch_move(struct watch *watch);

/* watch_engine.c */
int engine_check_options(const struct options *options, struct error *err);
int engine_start(struct watch *watch, struct error *err);
void engine_stop(struct watch *watch);
void engine_report_cost(const struct watch *watch);

/* watch_flow.c */
u64 watch_now(const struct watch *watch);
void flow_open(struct watch *watch);
void flow_start(struct watch *watch);
/* Analyses all up to this time, and sets how long to sleep. Fails if a spinner has. */
int flow_run(struct watch *watch, u64 until, u64 *sleep_ns, struct error *err);
/* The length so far of the gap that is open on a core, or 0. */
u64 flow_ongoing_ns(const struct watch *watch, int cpu, u64 time);
void flow_close(struct watch *watch);

/* watch_window.c */
void window_run(struct watch *watch);

/* watch_victims.c */
void victims_prepare(struct watch *watch);
/* The tids whose counters are sampled at the window's edges. */
void victims_list(const struct watch *watch, int_vec *tids);
bool victims_are_gone(const struct watch *watch);

/* watch_command.c */
void command_follow(struct watch *watch);
void command_settle_focus(struct watch *watch);

/* watch_probe.c */
int probe_choose_cores(struct watch *watch, struct error *err);
int probe_adopt_spinners(struct watch *watch, struct error *err);
void probe_window_opens(struct watch *watch);
void probe_window_closes(struct watch *watch);

/* watch_interval.c; each but the first accepts NULL. */
struct intervals *intervals_new(struct watch *watch);
struct event_sink intervals_tap(struct intervals *intervals);
void intervals_add(struct intervals *intervals, const struct episode *episode,
		   const struct cause *cause);
void intervals_open(struct intervals *intervals);
/* When the next lines are due, from the start of the window; UNMEASURED for never. */
u64 intervals_due(const struct intervals *intervals);
void intervals_print(struct intervals *intervals, u64 at_ns);
void intervals_free(struct intervals *intervals);

/* watch_progress.c */
void progress_show(struct watch *watch, u64 now);
void progress_clear(struct watch *watch);

#endif
