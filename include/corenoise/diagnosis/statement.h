/* SPDX-License-Identifier: GPL-2.0-only */
/* What another tool, a log or a counter says of a latency, with no events to measure it by. */
#ifndef CORENOISE_DIAGNOSIS_STATEMENT_H
#define CORENOISE_DIAGNOSIS_STATEMENT_H

#include <corenoise/analysis/measurement.h>

enum witness {
	WITNESS_CYCLICTEST,
	WITNESS_OSLAT,
	WITNESS_SYSJITTER,
	WITNESS_HWLATDETECT,
	WITNESS_TIMERLAT,
	WITNESS_OSNOISE,
	WITNESS_HWNOISE,
	WITNESS_CPU_STAT,
	WITNESS_KERNEL_LOG,
	WITNESS_CUT_TRACE, /* one whose times or CPUs were cut off */
	NR_WITNESSES
};

/* Captures hold these. */
extern const char *const witness_names[NR_WITNESSES];

/* Any figure may be UNMEASURED, and the key's CPU may be NO_CPU. */
struct statement {
	enum witness witness;
	struct cause_key key;
	struct who victim;
	const char *stack;
	int thread; /* cyclictest's number for it, or -1 */
	u64 count, total_ns, max_ns;
	u64 window_ns;
	u64 usual_ns;	     /* the average */
	u64 irq_ns;	     /* timerlat's worst latency up to the timer's interrupt */
	u64 periods;	     /* of a quota */
	u64 smis;	     /* that the tool counted on the CPU */
	u64 threshold_ns;    /* under which the tool reports nothing */
	bool is_realtime;    /* the tool's own thread */
	unsigned int absent; /* BIT() of each enum source_kind that the tool counted none of */
};

typedef VEC(struct statement) statement_vec;

static inline struct statement statement_of(enum witness witness, enum mechanism mechanism, int cpu)
{
	return (struct statement){
		.witness = witness,
		.key = { .mechanism = mechanism, .cpu = cpu, .irq = -1 },
		.thread = -1,
		.count = UNMEASURED,
		.total_ns = UNMEASURED,
		.max_ns = UNMEASURED,
		.window_ns = UNMEASURED,
		.usual_ns = UNMEASURED,
		.irq_ns = UNMEASURED,
		.periods = UNMEASURED,
		.smis = UNMEASURED,
		.threshold_ns = UNMEASURED,
	};
}

#endif
