/* SPDX-License-Identifier: GPL-2.0-only */
/* Which cores are watched, and on whose behalf. */
#ifndef CORENOISE_ANALYSIS_FOCUS_H
#define CORENOISE_ANALYSIS_FOCUS_H

#include <corenoise/machine/machine.h>
#include <corenoise/trace/event.h>

/* What the user asked for. It borrows its strings. */
struct request {
	const char *cpu_list; /* -c, unparsed, since "N" depends on the machine */
	int_vec pids;
	string_vec tasks, cgroups, works, expects;
	bool follow_children; /* a victim's new processes are victims too, as COMMAND's are */
	bool of_saved_run;    /* so a CPU that is not there is one that was not measured */
};

static inline bool request_names_victims(const struct request *request)
{
	return request->pids.len || request->tasks.len || request->cgroups.len;
}

/* A thread, as reports name it. */
struct who {
	const char *comm; /* interned; NULL if there is nobody, or no name is known */
	int tid;	  /* 0 if there is nobody */
	int pid;	  /* 0 where only the thread is known */
};

static inline struct who who_of(const struct thread *thread)
{
	return (struct who){ thread->comm, thread->tid, thread->pid };
}

static inline bool same_process(const struct who *a, const struct who *b)
{
	return a->tid && (a->tid == b->tid || (a->pid && a->pid == b->pid));
}

struct victim {
	struct who who;
	int group; /* threads of one victim share it; never 0 */
	int cpu;   /* where it is pinned, or NO_CPU */
};

struct focus {
	struct cpuset cpus;
	struct cpuset strict; /* those that are graded by the limits for isolated cores */
	VEC(struct victim) victims;
	/* If none is named, until focus_settle(): all that may be a victim, best first. */
	VEC(struct victim) pinned;
	bool victims_named;    /* by an option or COMMAND, so their new threads are victims too */
	bool lone_trace;       /* a trace, and nothing about the machine's isolation */
	bool follows_children; /* a victim's new processes are victims too */
	bool by_cgroup;	       /* that is for --cgroup alone: there is no COMMAND */
	bool from_prescan;     /* a saved trace: /proc was not read as it began */
	string_vec tasks, works, expects; /* interned */
};

static inline bool focus_has_command(const struct focus *focus)
{
	return focus->follows_children && !focus->by_cgroup;
}

/* Who ran where, from a first look at a saved trace. */
struct prescan;
struct measurement;

struct prescan *prescan_new(void);
struct event_sink prescan_sink(struct prescan *prescan);
const struct trace_facts *prescan_facts(const struct prescan *prescan);
void prescan_free(struct prescan *prescan);

/*
 * Applies the defaults for -c, -p and --task. With a prescan the trace's threads are the
 * candidates, otherwise the machine's. An absent victim is an error that says cannot_measure.
 */
int focus_choose(struct focus *focus, const struct request *request, const struct machine *machine,
		 const struct prescan *prescan, struct error *err);
/* Chooses afresh, from the machine's threads, the victims that nobody named. */
void focus_choose_victims(struct focus *focus, const struct machine *machine);
/* After a window, keeps the pinned threads that the measurement, or else the counters, chose. */
void focus_settle(struct focus *focus, const struct machine *machine,
		  const struct measurement *measurement);
/* The group of the victims that --task names so, or 0. */
int focus_group_of_name(const struct focus *focus, const char *comm);
/* Equal for the threads of one process, and for all that one --cgroup names. */
int focus_program_of(const struct focus *focus, struct who who);
struct victim *focus_victim(const struct focus *focus, int tid); /* or NULL */
/* The first victim that is pinned to the CPU, or nobody. */
struct who focus_victim_on(const struct focus *focus, int cpu);
void focus_free(struct focus *focus);

#endif
