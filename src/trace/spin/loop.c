// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "loop.h"

#define DEFAULT_THRESHOLD_NS NS_PER_US
#define WARM_UP_TURNS 1000
/* On a slow clock, a gap must be this many of the quickest turns to be told from a slow turn. */
#define TURNS_IN_A_GAP 20

#define load(object) atomic_load_explicit(object, memory_order_relaxed)

static void give_gap(struct spin_shared *shared, u64 from, u64 to)
{
	u64 given = load(&shared->given);

	if (given - atomic_load_explicit(&shared->taken, memory_order_acquire) >= RING_GAPS) {
		atomic_store_explicit(&shared->lost, load(&shared->lost) + 1, memory_order_relaxed);
		return;
	}
	shared->ring[given % RING_GAPS] = (struct spin_gap){ from, to };
	atomic_store_explicit(&shared->given, given + 1, memory_order_release);
}

/* Inlined once for each clock, so that a turn is one reading and two comparisons. */
static inline __attribute__((always_inline)) void spin(struct spin_shared *shared, bool has_counter)
{
	const s64 threshold = shared->threshold;
	u64 first = read_cycles(has_counter), now = first, turns = 0, in_gaps = 0;

	do {
		u64 last = now;

		now = read_cycles(has_counter);
		turns++;
		if (unlikely((s64)(now - last) > threshold)) {
			give_gap(shared, last, now);
			in_gaps += now - last;
		}
	} while (likely(now < load(&shared->lease)));
	/* If it was held off the CPU between that reading and the end, that is a gap too. */
	if ((s64)(read_cycles(has_counter) - now) > threshold)
		give_gap(shared, now, read_cycles(has_counter));
	shared->turns += turns;
	shared->spent += now - first - in_gaps;
}

static u64 pick_threshold(const struct spin_config *config, const struct spin_clock *clock)
{
	u64 quickest = ~0ULL;

	if (config->threshold_ns)
		return (u64)((double)config->threshold_ns / clock->ns_per_cycle);
	for (int i = 0; i < WARM_UP_TURNS; i++) {
		u64 before = read_cycles(clock->has_counter);

		quickest = MIN(quickest, read_cycles(clock->has_counter) - before);
	}
	return MAX((u64)(DEFAULT_THRESHOLD_NS / clock->ns_per_cycle), quickest * TURNS_IN_A_GAP);
}

/* Returns the step that failed, or NULL. */
static const char *settle(struct spin_shared *shared, int cpu, const struct spin_config *config)
{
	struct sched_param priority = { .sched_priority = config->fifo_priority };
	struct cpuset only = cpuset_of(cpu);

	prctl(PR_SET_NAME, label_printf(SPINNER_PREFIX "%d", cpu).text);
	/* An open trace pipe would keep corenoise from removing its instance. */
	closefrom(0);
	if (set_affinity(0, &only))
		return "pin itself there";
	errno = EINVAL;
	if (sched_getcpu() != cpu)
		return "get there";
	/* Written from here, so that the ring is on this core's node and never faults. */
	memset(shared->ring, 0, sizeof(shared->ring));
	/* Locking on fault copies nothing; where the limit is low, the ring alone may fit. */
	shared->locked = !mlockall(MCL_CURRENT | MCL_ONFAULT) || !mlock(shared, sizeof(*shared));
	if (sched_setscheduler(0, config->fifo_priority ? SCHED_FIFO : SCHED_OTHER, &priority) &&
	    config->fifo_priority)
		return "take real-time priority";
	return NULL;
}

/* False when it is time to quit. */
static bool await_lease(struct spin_shared *shared, bool has_counter)
{
	for (;;) {
		u32 orders = shared->orders;

		if (shared->quit)
			return false;
		if (read_cycles(has_counter) < shared->lease)
			return true;
		syscall(SYS_futex, &shared->orders, FUTEX_WAIT, orders, NULL, NULL, 0);
	}
}

void spin_wake(struct spin_shared *shared)
{
	shared->orders++;
	syscall(SYS_futex, &shared->orders, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void spin_process(struct spin_shared *shared, int cpu, const struct spin_config *config,
		  const struct spin_clock *clock)
{
	shared->failed_step = settle(shared, cpu, config);
	if (shared->failed_step) {
		shared->error = errno;
		shared->state = SPIN_FAILED;
		_exit(1);
	}
	shared->threshold = pick_threshold(config, clock);
	shared->clocks = spin_clock_read(clock);
	shared->state = SPIN_READY;
	while (await_lease(shared, clock->has_counter)) {
		shared->state = SPIN_SPINNING;
		if (clock->has_counter)
			spin(shared, true);
		else
			spin(shared, false);
		shared->lapses += !shared->quit;
	}
	shared->state = SPIN_DONE;
	_exit(0);
}
