/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps from a log's spikes to their answer. */
#ifndef CORENOISE_DIAGNOSIS_SPIKES_PARTS_H
#define CORENOISE_DIAGNOSIS_SPIKES_PARTS_H

#include <corenoise/diagnosis/spikes.h>

#define NR_TIERS 12

/* A gap as a spike sees it. */
struct blamed_gap {
	s64 start, end, lost;
	int cpu;
	u32 finding; /* its place among the report's */
};

struct gap_index {
	const struct report *report;
	VEC(struct blamed_gap) gaps;
	/* By their ends. The first has all; the least of each later one is four times longer. */
	struct tier {
		VEC(const struct blamed_gap *) gaps;
		u64 floor_ns;
	} tiers[NR_TIERS];
	size_t most_visits;	  /* to gaps, for one spike */
	u64 *by_cpu, *by_finding; /* all zeroes between spikes */
	bool is_blind;		  /* the evidence cannot clear the kernel of any spike */
};

/* One way to take the log's times. */
struct alignment {
	enum spike_anchor anchor;
	s64 shift_ns;
};

/* On how the log was read. */
#define note(...) (*vec_push(&report->spikes->notes) = report_text(report, __VA_ARGS__))

/* match.c */
void gap_index_init(struct gap_index *index, const struct report *report, size_t nr_spikes);
void gap_index_free(struct gap_index *index);
/* Fills in the spike's verdict and what goes with it. */
void match_spike(const struct gap_index *index, struct alignment alignment, struct spike *spike);

/* align.c; it sorts the spikes by time, and adds what it found to the notes. */
struct alignment align_log(const struct gap_index *index, struct spike_log *log,
			   struct report *report);

static inline bool is_inside(const struct evidence *evidence, s64 at_ns)
{
	return evidence->measurement && at_ns >= 0 &&
	       (u64)at_ns <= evidence->measurement->window_ns;
}

#endif
