// SPDX-License-Identifier: GPL-2.0-only
/* Placing, pacing and counting, for all roles. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stage.h"

volatile sig_atomic_t stopping;

static atomic_ullong steps;
static u64 started_at, cpu_time_at_start;
static sem_t sibling_placed;

long must(long result, const char *what)
{
	if (result < 0 && !(errno == EINTR && stopping))
		err(1, "%s", what);
	return result;
}

int must_open(const char *path, int flags)
{
	return must(open(path, flags | O_NOCTTY), path);
}

void pin(int tid, const struct cpuset *cpus)
{
	cpu_set_t mask;

	if (cpuset_empty(cpus))
		return;
	CPU_ZERO(&mask);
	for_each_cpu(cpu, cpus)
		CPU_SET(cpu, &mask);
	must(sched_setaffinity(tid, sizeof(mask), &mask), "sched_setaffinity");
}

void busy_for(u64 ns)
{
	u64 end = clock_ns(CLOCK_MONOTONIC) + ns;

	while (!stopping && clock_ns(CLOCK_MONOTONIC) < end)
		;
}

void sleep_until(u64 time)
{
	struct timespec until = { time / NS_PER_SEC, time % NS_PER_SEC };

	if (!stopping)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

void repeat(step_fn *step)
{
	u64 next = clock_ns(CLOCK_MONOTONIC);

	while (!stopping) {
		step();
		steps++;
		if (!settings.rate)
			continue;
		/* Steps that were missed are dropped, not made up for in a burst. */
		next = MAX(next + NS_PER_SEC / settings.rate, clock_ns(CLOCK_MONOTONIC));
		sleep_until(next);
	}
}

static void *sibling_main(void *body)
{
	prctl(PR_SET_NAME, settings.sibling_name);
	pin(0, cpuset_empty(&settings.sibling_cpus) ? &settings.cpus : &settings.sibling_cpus);
	sem_post(&sibling_placed);
	((step_fn *)body)();
	return NULL;
}

void start_sibling(step_fn *body)
{
	sigset_t all, old;
	pthread_t thread;

	/* The signal to stop has to interrupt the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	sem_init(&sibling_placed, 0, 0);
	errno = pthread_create(&thread, NULL, sibling_main, body);
	if (errno)
		err(1, "pthread_create");
	sem_wait(&sibling_placed);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void take_policy(void)
{
	/* struct sched_attr, which only some C libraries declare. */
	struct {
		u32 size, policy;
		u64 flags;
		s32 nice;
		u32 priority;
		u64 runtime, deadline, period;
	} attr = { sizeof(attr), settings.policy, .nice = settings.nice,
		   .priority = settings.priority };

	if (settings.runtime) {
		attr.runtime = settings.runtime;
		attr.deadline = attr.period = settings.period;
	}
	must(syscall(SYS_sched_setattr, 0, &attr, 0), "sched_setattr");
}

void take_place(void)
{
	/* Deadline bandwidth is counted in one root domain, and a move out of that leaks it. */
	if (settings.runtime)
		pin(0, &settings.cpus);
	/* Otherwise the policy is first, or a real-time task already there would keep this out. */
	take_policy();
	pin(0, &settings.cpus);
	started_at = clock_ns(CLOCK_MONOTONIC);
	cpu_time_at_start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (settings.ready_fd >= 0) {
		must(write(settings.ready_fd, "\n", 1), "--ready");
		close(settings.ready_fd);
	}
}

void print_totals(void)
{
	u64 cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_time_at_start;
	u64 elapsed = clock_ns(CLOCK_MONOTONIC) - started_at;

	printf("steps %llu\nshare %.4f\n", (u64)steps, (double)cpu_time / elapsed);
}
