/* SPDX-License-Identifier: GPL-2.0-only */
/* What the roles of the staging program share. */
#ifndef STAGE_H
#define STAGE_H

#include <signal.h>

#include <corenoise/base/cpuset.h>
#include <corenoise/base/duration.h>

#define PAGE 4096

struct settings {
	const char *name;
	struct cpuset cpus;
	int policy;
	int priority;
	int nice;
	u64 runtime; /* in each period, under SCHED_DEADLINE */
	u64 lifetime;
	int ready_fd;
	const char *log, *spikes;

	long rate;
	int burst;
	u64 busy;
	u64 period;
	u64 deadline;
	struct cpuset target_cpus;
	int pid;
	const char *device;
	const char *step, *value;
	const char *map;
	bool fault;
	bool yield;
	bool cpu_timer;

	const char *sibling;
	const char *sibling_name;
	struct cpuset sibling_cpus;
};

typedef void step_fn(void);

extern struct settings settings;
extern volatile sig_atomic_t stopping;

/* Exits if a call failed, unless the signal to stop interrupted it. */
long must(long result, const char *what);
int must_open(const char *path, int flags);
void pin(int tid, const struct cpuset *cpus);
void busy_for(u64 ns);
void sleep_until(u64 time);
/* Takes the step --rate times a second until it is time to stop. */
void repeat(step_fn *step);
/* Starts a second thread, and returns once that is in its place. */
void start_sibling(step_fn *body);
/* Takes up the CPUs and the policy, and says so on --ready. A role calls it once it is set up. */
void take_place(void);
void print_totals(void);

/* log.c */
void log_open(void);
void log_span(u64 from, u64 to, int cpu);
/* What the caller does between two calls is a gap too. */
void spin_and_log_gaps(u64 ns);
void copy_log(void);

/* steps.c */
volatile char *touch_new_page(void);
void catch_signal(int number);
step_fn *find_step(const char *name);
/* The second thread that --sibling asks for, if any. */
void start_named_sibling(void);
void role_act(void);

/* tasks.c */
void role_spin(void);
void role_duty(void);
void role_sleeper(void);
void role_mover(void);

/* app.c */
void role_app(void);

/* devices.c */
void role_udp(void);
void role_pty(void);
void role_serial(void);
void role_disk(void);

/* kernel.c */
void role_stat_refresh(void);
void role_lru_drain(void);
void role_perf_sample(void);
void role_perf_tick(void);
void role_nmi(void);

#endif
