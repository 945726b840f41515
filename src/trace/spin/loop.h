/* SPDX-License-Identifier: GPL-2.0-only */
/* The process that spins on one core, and the memory that it shares with corenoise. */
#ifndef CORENOISE_TRACE_SPIN_LOOP_H
#define CORENOISE_TRACE_SPIN_LOOP_H

#include <stdatomic.h>

#include <corenoise/trace/spin.h>

#include "clock.h"

#define RING_GAPS 16384
/* Adjacent lines are fetched in pairs. */
#define OWN_CACHE_LINE __attribute__((aligned(128)))

enum spin_state {
	SPIN_STARTING,
	SPIN_READY,
	SPIN_SPINNING,
	SPIN_DONE,
	SPIN_FAILED,
};

struct spin_gap {
	u64 from, to; /* cycles */
};

struct spin_shared {
	/*
	 * Written by corenoise. The loop runs only until the lease, in cycles, runs out: so a core
	 * comes free by itself if corenoise is stopped or stuck.
	 */
	_Atomic u64 lease OWN_CACHE_LINE;
	_Atomic u32 orders; /* a futex; it counts the changes to the lease and to quit */
	_Atomic bool quit;
	_Atomic u64 taken OWN_CACHE_LINE;

	/* Written by the spinner. */
	_Atomic u64 given OWN_CACHE_LINE, lost, lapses;
	_Atomic u32 state OWN_CACHE_LINE;
	int error;		 /* with SPIN_FAILED: an errno... */
	const char *failed_step; /* ...and a literal, which has the same address in both */
	bool locked;
	struct clock_pair clocks;
	u64 threshold;	  /* cycles */
	u64 turns, spent; /* of the loop, gaps apart; the latter in cycles */
	struct spin_gap ring[RING_GAPS] OWN_CACHE_LINE;
};

/* The whole life of the forked process. */
_Noreturn void spin_process(struct spin_shared *shared, int cpu, const struct spin_config *config,
			    const struct spin_clock *clock);
/* Has it look at its lease and at quit again, if it sleeps. */
void spin_wake(struct spin_shared *shared);

#endif
