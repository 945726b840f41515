/* SPDX-License-Identifier: GPL-2.0-only */
/* The spinner's cycle counter, and its readings as CLOCK_MONOTONIC. */
#ifndef CORENOISE_TRACE_SPIN_CLOCK_H
#define CORENOISE_TRACE_SPIN_CLOCK_H

#include <corenoise/base/duration.h>

/* Both clocks, read together. */
struct clock_pair {
	u64 cycles, ns;
	u64 uncertainty; /* in cycles: how long the reading took */
};

struct spin_clock {
	bool has_counter; /* otherwise a cycle is a nanosecond of CLOCK_MONOTONIC */
	struct clock_pair anchor;
	double ns_per_cycle;
};

static inline __attribute__((always_inline)) u64 read_cycles(bool has_counter)
{
#if defined(__x86_64__)
	if (has_counter)
		return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	u64 cycles;

	if (has_counter) {
		__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(cycles));
		return cycles;
	}
#endif
	(void)has_counter;
	return clock_ns(CLOCK_MONOTONIC);
}

struct clock_pair spin_clock_read(const struct spin_clock *clock);
/* Takes 20 ms. */
void spin_clock_calibrate(struct spin_clock *clock);
/* NTP keeps changing CLOCK_MONOTONIC's rate, so only readings near the last call convert well. */
void spin_clock_follow(struct spin_clock *clock);
u64 spin_clock_ns(const struct spin_clock *clock, u64 cycles);
/* How many cycles the counter of the CPU that took this pair is ahead of ours; 0 if in doubt. */
s64 spin_clock_skew(const struct spin_clock *clock, struct clock_pair theirs);

#endif
