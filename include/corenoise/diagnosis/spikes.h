/* SPDX-License-Identifier: GPL-2.0-only */
/* The spikes that an application logged, and what explains each: the answer to --spikes. */
#ifndef CORENOISE_DIAGNOSIS_SPIKES_H
#define CORENOISE_DIAGNOSIS_SPIKES_H

#include <corenoise/diagnosis/report.h>

enum spike_verdict {
	SPIKE_NOT_RECORDED,
	SPIKE_NOT_KERNEL,
	SPIKE_PARTLY,
	SPIKE_EXPLAINED,
	NR_SPIKE_VERDICTS
};

extern const char *const spike_verdict_names[NR_SPIKE_VERDICTS];

struct spike {
	s64 at_ns;     /* the log's time, from the start of the window */
	u64 length_ns; /* or UNMEASURED */
	u32 line;
	u32 at_precision_ns, length_precision_ns; /* what their last digits are worth */

	s16 cpu; /* or NO_CPU */
	u8 verdict;
	u64 explained_ns;
	const struct finding *finding; /* that explains the most of it, or NULL */
};

typedef VEC(struct spike) spike_vec;

/* Which end of a spike its time marks. */
enum spike_anchor {
	ANCHOR_END,
	ANCHOR_START,
	ANCHOR_EITHER,
	NR_ANCHORS
};

extern const char *const spike_anchor_names[NR_ANCHORS];

/* What the lines of a log say. */
struct spike_log {
	spike_vec spikes;		   /* by line */
	u64 lines, untimed, routine;	   /* the last have a time, but nothing of a spike */
	u64 several_lengths, bare_numbers; /* spikes with those, where a length was sought */
	u64 ambiguous_marks;		   /* ...and with a length such as 6,200 */
	const char *clock;		   /* in words; of the first spike */
	bool zoneless;			   /* so it was read in the machine's zone */
	bool repeats_days;		   /* it has no dates, and passes midnight */
};

struct spike_cause {
	const struct finding *finding;
	u64 count, max_ns; /* of the spikes that it explains */
};

#define WORST_SPIKES 50

/* All of it lives in the report's pool. */
struct spikes {
	const char *headline;
	string_vec notes; /* how the log was read */
	spike_vec all;	  /* by line, with the shift applied */
	u64 lines;
	enum spike_anchor anchor;
	s64 shift_ns; /* added to the log's times: another zone, or a clock's offset */
	u64 counts[NR_SPIKE_VERDICTS];
	u64 outside;			 /* the window; they are among the not recorded */
	VEC(struct spike_cause) causes;	 /* most first */
	VEC(const struct spike *) worst; /* of those in the window */
};

/* Sets report->spikes, and takes the log's. */
void report_spikes(struct report *report, struct spike_log *log);

/* Its length or, without one, that of its gap. */
static inline u64 spike_size(const struct spike *spike)
{
	return spike->length_ns == UNMEASURED ? spike->explained_ns : spike->length_ns;
}

#endif
