// SPDX-License-Identifier: GPL-2.0-only
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "clock.h"

#define SHORTEST_BASELINE_NS (20 * NS_PER_MS)
#define READINGS 8
/* No rate that is measured over the shortest baseline is off by more than this fraction. */
#define MAX_RATE_ERROR 1e-3

static bool has_steady_counter(void)
{
#if defined(__x86_64__)
	unsigned int eax, ebx, ecx, edx;

	/* Hypervisors keep the TSC steady, but hide the "invariant" bit to allow migration. */
	if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & BIT(31))
		return true;
	return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && edx & BIT(8);
#elif defined(__aarch64__)
	return true;
#else
	return false;
#endif
}

/* The quickest of several, as an interrupt can fall in any one. */
struct clock_pair spin_clock_read(const struct spin_clock *clock)
{
	struct clock_pair best = { .uncertainty = ~0ULL };

	for (int i = 0; i < READINGS; i++) {
		u64 before = read_cycles(clock->has_counter), ns = clock_ns(CLOCK_MONOTONIC);
		u64 took = read_cycles(clock->has_counter) - before;

		if (took < best.uncertainty)
			best = (struct clock_pair){ clock->has_counter ? before + took / 2 : ns, ns,
						    took };
	}
	return best;
}

void spin_clock_follow(struct spin_clock *clock)
{
	struct clock_pair now = spin_clock_read(clock);

	if (now.ns - clock->anchor.ns < SHORTEST_BASELINE_NS)
		return;
	/* A counter that stood still or was reset, as by a suspend, says nothing of its rate. */
	if (now.cycles > clock->anchor.cycles)
		clock->ns_per_cycle = (double)(now.ns - clock->anchor.ns) /
				      (double)(now.cycles - clock->anchor.cycles);
	clock->anchor = now;
}

void spin_clock_calibrate(struct spin_clock *clock)
{
	struct timespec left = { .tv_nsec = SHORTEST_BASELINE_NS };

	*clock = (struct spin_clock){ .has_counter = has_steady_counter(), .ns_per_cycle = 1 };
	clock->anchor = spin_clock_read(clock);
	while (nanosleep(&left, &left))
		;
	spin_clock_follow(clock);
}

u64 spin_clock_ns(const struct spin_clock *clock, u64 cycles)
{
	return clock->anchor.ns +
	       (s64)((double)(s64)(cycles - clock->anchor.cycles) * clock->ns_per_cycle);
}

s64 spin_clock_skew(const struct spin_clock *clock, struct clock_pair theirs)
{
	s64 apart = (s64)((double)(s64)(theirs.ns - clock->anchor.ns) / clock->ns_per_cycle);
	s64 skew = (s64)(theirs.cycles - clock->anchor.cycles) - apart;
	double uncertainty = (double)(theirs.uncertainty + clock->anchor.uncertainty) +
			     llabs(apart) * MAX_RATE_ERROR;

	return (double)llabs(skew) > uncertainty ? skew : 0;
}
