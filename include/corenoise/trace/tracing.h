/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * This machine's tracefs: arming an instance of our own, and leaving all as it was found.
 * A process has one of these open at a time.
 */
#ifndef CORENOISE_TRACE_TRACING_H
#define CORENOISE_TRACE_TRACING_H

#include <corenoise/trace/event.h>

#define ARMED_INSTANCE "corenoise-armed"

struct counters;
struct tracefs_instance;

/* The osnoise tracer's thread samples for this long at a time. */
#define OSNOISE_PERIOD_US 1000000

enum osnoise_mode {
	OSNOISE_OFF,
	OSNOISE_PASSIVE,
	OSNOISE_WORKLOAD, /* a busy kernel thread on each watched CPU */
};

struct arming {
	bool deep;
	bool syscalls; /* of the deep events, only those of system calls and page faults */
	bool stacks; /* of those who aim something at a watched CPU; removing this waits for RCU */
	bool victims_spin; /* so a stack can be taken on the way to any wakeup */
	bool irq_movers;   /* log who sets the affinity of an IRQ, which takes a kprobe */
	bool lasting;	   /* the instance outlives this process, for later scans to use */
	enum osnoise_mode osnoise;
	/* Whose stack is taken as they fall asleep: by name, and from this id up unless it is 0. */
	string_vec sleepers;
	int first_sleeper;
	struct cpuset watched;
	struct cpuset safe; /* no real-time task can hold these, so their buffers may be resized */
	const struct counters *interrupts; /* since boot, or NULL; read only while arming */
};

struct tracing {
	const char *directory;
	struct tracefs_instance *top;
	struct tracefs_instance *instance; /* in a dry run it may be the top, read in its stead */
	const char *instance_directory;
	struct strbuf *script; /* a dry run adds each write here, and makes none */
	string_vec notes;      /* what was done to the machine that the user should know */

	struct arming arming;
	struct trace_facts facts;
	bool reused;	 /* the instance is the lasting one */
	bool patched;	 /* kernel code was patched, which sends IPIs to every CPU */
	bool lacks_deep; /* deep events were wanted, and the lasting instance has none */
	bool mono_clock;
	string_vec kprobes; /* the names of those that it has defined */
	int kprobe_error;   /* why the kprobes that this kernel needs could not be defined, or 0 */
	struct pool pool;
};

struct armed_status {
	bool armed, deep, in_use;
	string_vec events; /* "sched:sched_switch"; they live as long as the tracing */
	u64 buffer_kb;
	int leftovers; /* instances of runs that were killed */
};

bool tracing_is_mounted(void);
/*
 * Mounts tracefs if need be. The directory and the script are usually NULL. libtracefs creates
 * instances only in the mounted tracefs, so another directory needs a script or an armed instance.
 */
int tracing_open(struct tracing *tracing, const char *directory, struct strbuf *script,
		 struct error *err);
/* Cleans up after runs that were killed. */
int tracing_sweep(struct tracing *tracing, struct error *err);
bool tracing_is_armed(struct tracing *tracing);
/* Leaves recording off. After a failure, tracing_undo() takes back the part that was done. */
int tracing_arm(struct tracing *tracing, const struct arming *arming, struct error *err);
int tracing_record(struct tracing *tracing, bool on, struct error *err);
/* Takes back every change, last first. */
int tracing_undo(struct tracing *tracing, struct error *err);
/* Instead of that: leaves the instance, for later scans or for a later sweep. */
void tracing_leave(void);
/* tracing_undo(), from a signal handler that is about to end the process. */
void tracing_undo_from_signal(void);
void tracing_close(struct tracing *tracing);

/* The caller frees the vector of events. */
void tracing_status(struct tracing *tracing, struct armed_status *status);
/* Removes the lasting instance. Returns 1 if there was one, 0 if not, or -1. */
int tracing_disarm(struct tracing *tracing, struct error *err);

#endif
