/* SPDX-License-Identifier: GPL-2.0-only */
/* The episodes that are worth drawing, for the page and for Perfetto. */
#ifndef CORENOISE_OUTPUT_SHOWN_EPISODES_H
#define CORENOISE_OUTPUT_SHOWN_EPISODES_H

#include <corenoise/diagnosis/report.h>

struct shown_episode {
	const struct episode *episode;
	const struct finding *finding; /* or NULL */
	const struct work_wait *wait;  /* if the episode is a work item's wait; else NULL */
	bool leading;		       /* the worst of its finding */
};

struct shown_episodes {
	VEC(struct shown_episode) list; /* the leading ones first, then the longest */
	struct pool pool;
};

void shown_episodes_choose(struct shown_episodes *chosen, const struct report *report, size_t most);
void shown_episodes_free(struct shown_episodes *chosen);

/* "BLOCK softirq", "kworker/3:1: vmstat_update" */
struct label phrase_span(const struct span *span);
/* "fio (2210)", "IRQ 47 ahci"; empty if it is unknown. */
struct label phrase_sender(const struct origin *origin);

#endif
