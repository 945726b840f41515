// SPDX-License-Identifier: GPL-2.0-only
/* Starts and stops the spinners, and turns what they saw into events. */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "loop.h"
#include <corenoise/base/subprocess.h>

#define LEASE_NS (10 * NS_PER_SEC)
#define STATE_TIMEOUT_NS (10 * NS_PER_SEC)
#define QUIT_TIMEOUT_NS (100 * NS_PER_MS)

struct spin_core {
	int cpu;
	pid_t pid;
	struct spin_shared *shared;
	s64 skew;
	u64 lost_told, lapses_told;
};

struct spinner {
	struct spin_clock clock;
	struct cpuset home; /* the caller's CPUs */
	VEC(struct spin_core) cores;
	u64 leased_at, drained_at;
	bool stopped;
};

/* It is left unreaped, so that its number stays its own. */
static bool is_alive(const struct spin_core *core)
{
	siginfo_t info = { 0 };

	return !waitid(P_PID, core->pid, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid;
}

static bool await_state(const struct spin_core *core, enum spin_state state, u64 deadline)
{
	while (core->shared->state < state && is_alive(core) &&
	       clock_ns(CLOCK_MONOTONIC) < deadline)
		nanosleep(&(struct timespec){ .tv_nsec = 200 * NS_PER_US }, NULL);
	return core->shared->state == state;
}

static int await_all(struct spinner *spinner, enum spin_state state, struct error *err)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + STATE_TIMEOUT_NS;

	vec_for_each(core, &spinner->cores) {
		if (await_state(core, state, deadline)) {
			spin_clock_follow(&spinner->clock);
			if (state == SPIN_READY)
				core->skew = spin_clock_skew(&spinner->clock, core->shared->clocks);
		} else if (core->shared->state == SPIN_FAILED) {
			return fail_to_measure(err, "the spinner for CPU %d cannot %s: %s; %s",
					       core->cpu, core->shared->failed_step,
					       strerror(core->shared->error),
					       core->shared->error == EPERM
						       ? "run as root, or without that priority"
						       : "is that CPU online, and in our cpuset?");
		} else {
			return fail_to_measure(
				err,
				"the spinner never got to run on CPU %d; if a real-time task holds it, use corenoise scan",
				core->cpu);
		}
	}
	return 0;
}

static int add_core(struct spinner *spinner, int cpu, const struct spin_config *config,
		    struct error *err)
{
	struct spin_shared *shared = subprocess_share(sizeof(*shared));
	pid_t pid = shared ? subprocess_fork() : -1;

	if (pid < 0) {
		error_set(err, true, "cannot start a spinner for CPU %d: %s", cpu, strerror(errno));
		if (shared)
			munmap(shared, sizeof(*shared));
		return -1;
	}
	if (!pid)
		spin_process(shared, cpu, config, &spinner->clock);
	/* Later children have no business with this ring. */
	madvise(shared, sizeof(*shared), MADV_DONTFORK);
	*vec_push(&spinner->cores) = (struct spin_core){ .cpu = cpu, .pid = pid, .shared = shared };
	return 0;
}

struct spinner *spinner_new(const struct spin_config *config, struct error *err)
{
	struct spinner *spinner = xcalloc(1, sizeof(*spinner));

	spinner->home = affinity_of(0);
	if (config->fifo_priority && cpuset_intersects(&config->cpus, &spinner->home)) {
		error_set(
			err, true,
			"a real-time spinner on %s would starve corenoise itself; leave a CPU free",
			format_cpus(&config->cpus).text);
		goto failed;
	}
	spin_clock_calibrate(&spinner->clock);
	for_each_cpu(cpu, &config->cpus)
		if (add_core(spinner, cpu, config, err))
			goto failed;
	if (!await_all(spinner, SPIN_READY, err))
		return spinner;
failed:
	spinner_free(spinner);
	return NULL;
}

/* Seldom, since each renewal costs the loop a cache miss. */
static void renew_leases(struct spinner *spinner)
{
	struct clock_pair now = spin_clock_read(&spinner->clock);

	if (spinner->leased_at && now.ns - spinner->leased_at < LEASE_NS / 4)
		return;
	spinner->leased_at = now.ns;
	vec_for_each(core, &spinner->cores) {
		core->shared->lease =
			now.cycles + core->skew + (u64)(LEASE_NS / spinner->clock.ns_per_cycle);
		spin_wake(core->shared);
	}
}

int spinner_start(struct spinner *spinner, struct error *err)
{
	spinner->drained_at = clock_ns(CLOCK_MONOTONIC);
	renew_leases(spinner);
	return await_all(spinner, SPIN_SPINNING, err);
}

/* A lapsed lease is a loss as well: nobody was watching. */
static void tell_losses(struct spin_core *core, u64 time, const struct event_sink *sink)
{
	u64 lost = core->shared->lost, lapses = core->shared->lapses;
	struct event event = { .time = time,
			       .cpu = core->cpu,
			       .type = EVENT_LOST,
			       .task.tid = NO_TID,
			       .lost.count = lost - core->lost_told };

	if (lost != core->lost_told || lapses != core->lapses_told)
		sink_put(sink, &event);
	core->lost_told = lost;
	core->lapses_told = lapses;
}

static void tell_gaps(const struct spin_core *core, const struct spin_clock *clock,
		      const struct event_sink *sink)
{
	struct event event = { .cpu = core->cpu,
			       .type = EVENT_GAP,
			       .task.tid = core->pid,
			       .pid = core->pid,
			       .span.number = -1 };
	u64 given = core->shared->given;

	copy_text(event.task.comm, COMM_LEN, label_printf(SPINNER_PREFIX "%d", core->cpu).text);
	for (u64 next = core->shared->taken; next < given; next++) {
		const struct spin_gap *gap = &core->shared->ring[next % RING_GAPS];

		event.span.start = spin_clock_ns(clock, gap->from - core->skew);
		event.time = spin_clock_ns(clock, gap->to - core->skew);
		event.span.duration = event.time - event.span.start;
		sink_put(sink, &event);
	}
	core->shared->taken = given;
}

static int check_core(const struct spin_core *core, struct error *err)
{
	struct cpuset wanted = cpuset_of(core->cpu), allowed = affinity_of(core->pid);

	if (!is_alive(core))
		return fail_to_measure(err, "the spinner on CPU %d was killed", core->cpu);
	if (!cpuset_equal(&allowed, &wanted))
		return fail_to_measure(err, "the spinner on CPU %d was moved to %s", core->cpu,
				       format_cpus(&allowed).text);
	return 0;
}

int spinner_drain(struct spinner *spinner, const struct event_sink *sink, struct error *err)
{
	u64 since = spinner->drained_at;

	spinner->drained_at = clock_ns(CLOCK_MONOTONIC);
	spin_clock_follow(&spinner->clock);
	vec_for_each(core, &spinner->cores) {
		/* What a spinner saw after it was moved is not about its core. */
		if (!spinner->stopped && check_core(core, err))
			return -1;
		tell_losses(core, since, sink);
		tell_gaps(core, &spinner->clock, sink);
	}
	if (spinner->leased_at && !spinner->stopped)
		renew_leases(spinner);
	return 0;
}

void spinner_stop(struct spinner *spinner)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + QUIT_TIMEOUT_NS;

	if (spinner->stopped)
		return;
	spinner->stopped = true;
	vec_for_each(core, &spinner->cores) {
		core->shared->quit = true;
		core->shared->lease = 0;
		spin_wake(core->shared);
	}
	/* Held off its core, a spinner could neither log the gap that it is in, nor die. */
	vec_for_each(core, &spinner->cores) {
		await_state(core, SPIN_DONE, deadline);
		if (is_alive(core))
			set_affinity(core->pid, &spinner->home);
	}
	vec_for_each(core, &spinner->cores) {
		await_state(core, SPIN_DONE, deadline + STATE_TIMEOUT_NS);
		subprocess_end(core->pid);
	}
}

struct spin_stats spinner_stats(const struct spinner *spinner, int cpu)
{
	struct spin_stats stats = { .resolution_ns = UNMEASURED };
	double scale = spinner->clock.ns_per_cycle;

	vec_for_each(core, &spinner->cores) {
		const struct spin_shared *shared = core->shared;

		if (core->cpu != cpu)
			continue;
		stats.pid = core->pid;
		stats.locked = shared->locked;
		stats.threshold_ns = llround((double)shared->threshold * scale);
		stats.lost_gaps = shared->lost;
		if (spinner->stopped && shared->turns)
			stats.resolution_ns = llround(shared->spent * scale / shared->turns);
	}
	return stats;
}

void spinner_free(struct spinner *spinner)
{
	if (!spinner)
		return;
	spinner_stop(spinner);
	vec_for_each(core, &spinner->cores)
		munmap(core->shared, sizeof(*core->shared));
	vec_free(&spinner->cores);
	free(spinner);
}
