/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From this machine to evidence. Every call here acts on the whole process: it moves it off the
 * cores that matter, and those that change tracing catch signals so as to put it back.
 */
#ifndef CORENOISE_LIVE_LIVE_H
#define CORENOISE_LIVE_LIVE_H

#include <corenoise/analysis/pipeline.h>
#include <corenoise/diagnosis/evidence.h>

#define LIVE_DEFAULT_DURATION_NS (10 * NS_PER_SEC)

struct tracing;

struct live_progress {
	const struct cpuset *cpus;
	s64 elapsed_ns; /* below 0 until the window opens */
	u64 length_ns;	/* of the window, or UNMEASURED */
};

/* One core in one interval. What the engine cannot tell is UNMEASURED. */
struct interval_core {
	int cpu;
	u64 noise_ns, max_ns, episodes, losses;
	u64 interrupts, ticks, ipis, softirqs;
	const char *mostly; /* a mechanism, "ongoing" or NULL; never a task or a device */
};

struct interval {
	u64 at_ns, length_ns; /* it ends then, from the start of the window */
	bool timed;	      /* by a trace or spinners, and not merely counted */
	VEC(struct interval_core) cores;
};

/* Any may be NULL. The first two are called while tracing is on, so they must not block. */
struct live_callbacks {
	/* About ten times a second. */
	void (*progress)(void *context, const struct live_progress *progress);
	void (*interval)(void *context, const struct interval *interval);
	/* What cannot wait for a report. It may be called in a forked child. */
	void (*warn)(void *context, const char *text);
	void *context;
};

/* Start from LIVE_CONFIG_INIT: a number that is not given is UNMEASURED. It borrows its strings. */
struct live_config {
	struct request request;
	char **command;	  /* the victim to run, with its arguments; or NULL */
	const char *load; /* a shell command to run on the housekeeping cores; or NULL */
	u64 duration_ns, warmup_ns, interval_ns, stop_on_gap_ns;
	enum engine engine; /* ENGINE_NONE is auto */
	bool deep, stacks;
	bool syscalls;	   /* trace them and page faults, as --deep does among more */
	bool probe, force; /* occupy the cores; and do so even if a task is pinned there */
	u64 fifo_priority; /* of the probe */
	struct recording recording;
	struct live_callbacks callbacks;
};

#define LIVE_CONFIG_INIT                                     \
	((struct live_config){ .duration_ns = UNMEASURED,    \
			       .warmup_ns = UNMEASURED,      \
			       .interval_ns = UNMEASURED,    \
			       .stop_on_gap_ns = UNMEASURED, \
			       .fifo_priority = UNMEASURED })

/* These two fill freshly initialised evidence. Free it even after a failure. */
int live_watch(const struct live_config *config, struct evidence *evidence, struct error *err);
/*
 * Arms once, and gives one window after another to the function, with no time between them. Each
 * ends soon after a gap or stall over stop_on_gap_ns, or SIGUSR1; only the last is its moment.
 */
int live_monitor(const struct live_config *config,
		 void (*take)(void *context, struct evidence *window), void *context,
		 struct error *err);
/* The machine as it is now, with no window. */
int live_snapshot(const struct request *request, struct evidence *evidence, struct error *err);
/* Adds to the script each write that live_watch() would make. */
int live_dry_run(const struct live_config *config, struct strbuf *script, struct error *err);

/*
 * These two open the tracing, which then holds their notes; close it even after a failure.
 * With a script nothing is written. *ipis is the cost to a core, or UNMEASURED if it was free.
 */
int live_arm(struct tracing *tracing, bool deep, struct strbuf *script, u64 *ipis,
	     struct error *err);
/* Returns 1 if tracing was armed, 0 if not, or -1. */
int live_disarm(struct tracing *tracing, struct error *err);

/* A signal to stop only ends the window. If one came, this dies of it; so call it last. */
void live_raise_stop_signal(void);

#endif
