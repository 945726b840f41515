/* SPDX-License-Identifier: GPL-2.0-only */
/* One run of live_watch(), or window of live_monitor(). A file below calls only later ones. */
#ifndef CORENOISE_LIVE_RUN_H
#define CORENOISE_LIVE_RUN_H

#include <corenoise/base/table.h>
#include <corenoise/trace/reader.h>

#include "host.h"

#define STILL_RUNNING (-1)
/* For the effects of arming to pass, and for the analysis to learn who is running. */
#define SETTLE_NS (50 * NS_PER_MS)
#define POLL_PERIOD_NS (100 * NS_PER_MS)

/* All zeroes is no child, which every function accepts. */
struct child {
	int pid, control;
};

struct live_run {
	const struct live_config *config;
	struct evidence *evidence; /* until the end, its machine is the one from before */
	struct root *after;
	struct cpuset caller;	/* the affinity that corenoise was started with */
	struct cpuset keep_off; /* the cores that corenoise and the load must not run on */

	struct child command, load;
	int command_pid;
	struct table followed; /* COMMAND's threads, by tid */
	struct cpuset pinned;  /* where those are pinned */
	bool cpus_unsettled;   /* COMMAND's cores are not known yet, so all are watched */
	int_vec processes;     /* of the named victims */

	struct strbuf *script; /* in a dry run */
	struct tracing tracing;
	struct reader *reader;
	struct spinner *spinner;
	struct ipi_cost arming, disarming;
	bool patched;	   /* kernel code was, by any attempt to arm */
	bool foreign_tids; /* the trace's are not those of our PID namespace */
	int msr;	   /* the device that gives the count of SMIs, or -1 */
	u64 smis_before;

	struct pipeline *pipeline; /* NULL where there are only counters */
	struct event_sink sink;	   /* the pipeline's */
	struct intervals *intervals;

	u64 start, end; /* on the clock of live_now(); the end is UNMEASURED until it is known */
};

static inline u64 live_now(const struct live_run *run)
{
	return run->reader ? reader_now(run->reader) : clock_ns(CLOCK_MONOTONIC);
}

/* When SIGUSR1 came, on the clock of live_now(), if it did since the last call; else 0. */
static inline u64 live_take_mark(const struct live_run *run)
{
	u64 mark = signals_take_mark();

	return mark ? live_now(run) - (clock_ns(CLOCK_MONOTONIC) - mark) : 0;
}

static inline void live_warn(const struct live_config *config, const char *text)
{
	if (config->callbacks.warn)
		config->callbacks.warn(config->callbacks.context, text);
}

/* live.c */
void live_run_init(struct live_run *run, const struct live_config *config,
		   struct evidence *evidence);
/* Chooses the cores and the victims, moves off them, and starts the engine. */
int live_run_prepare(struct live_run *run, struct error *err);
/* Makes the evidence whole, once the window is closed. */
void live_run_settle(struct live_run *run);
void live_run_free(struct live_run *run);

/* engine.c */
int engine_check_config(const struct live_config *config, struct error *err);
int engine_start(struct live_run *run, struct error *err);
/* Adds the blind spots of the trace so far. */
void engine_report_reading(const struct live_run *run, struct evidence *evidence);
void engine_stop(struct live_run *run);
void engine_report_cost(const struct live_run *run);

/* arming.c */
struct arming arming_for(const struct live_run *run);

/* window.c */
void evidence_set_start(struct evidence *evidence, u64 ns_since_1970);
/* Of a time on the clock of live_now(). */
u64 window_time_of_day(const struct live_run *run, u64 time);
/* Reads the counters, into one of the two roots. */
void window_sample(struct live_run *run, struct root *root);
void window_run(struct live_run *run);

/* flow.c */
void flow_open(struct live_run *run);
void flow_yield(const struct live_run *run);
/* reader_run(), which stops yielding if it is behind. Returns how long it is safe to sleep. */
u64 flow_read(struct reader *reader, u64 until, const struct event_sink *sink);
/* Analyses all up to this time, and sets how long to sleep. Fails if a spinner has. */
int flow_run(struct live_run *run, u64 until, u64 *sleep_ns, struct error *err);
void flow_close(struct live_run *run);

/* interval.c; each but the first accepts NULL. */
struct intervals *intervals_new(const struct live_run *run);
struct event_sink intervals_tap(struct intervals *intervals);
void intervals_add(struct intervals *intervals, const struct episode *episode,
		   const struct cause *cause);
void intervals_open(struct intervals *intervals);
/* When the next one ends, from the start of the window; UNMEASURED for never. */
u64 intervals_due(const struct intervals *intervals);
void intervals_report(struct intervals *intervals, u64 at_ns);
void intervals_free(struct intervals *intervals);

/* probe.c */
int probe_choose_cores(struct live_run *run, struct error *err);
int probe_adopt_spinners(struct live_run *run, struct error *err);
void probe_window_opens(struct live_run *run);
void probe_window_closes(struct live_run *run);

/* victims.c */
void victims_prepare(struct live_run *run);
/* The tids whose counters are sampled at the window's edges. */
void victims_list(const struct live_run *run, int_vec *tids);
/* Notes the victims' processes, for the next to tell when all have exited. */
void victims_track_processes(struct live_run *run);
bool victims_are_gone(const struct live_run *run);
void victims_match_by_name(struct live_run *run);
/* The length so far of the gap that is open on a victim's core, or 0. */
u64 victims_ongoing_ns(const struct live_run *run, int cpu, u64 time);
void command_follow(struct live_run *run);
void command_settle_focus(struct live_run *run);

/* child.c */
int command_hold(struct child *command, const struct live_config *config, struct error *err);
int load_hold(struct child *load, const char *shell_command, struct error *err);
void child_release(const struct child *child);
bool child_has_exited(const struct child *child);
/* Each ends what is left of the child. Returns its status as a shell gives it, or STILL_RUNNING. */
int command_end(struct child *command);
int load_end(struct child *load);
/* The process and all below it, parents first. */
void list_family(int pid, int_vec *family);

#endif
