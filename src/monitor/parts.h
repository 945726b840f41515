/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a monitor. */
#ifndef CORENOISE_MONITOR_PARTS_H
#define CORENOISE_MONITOR_PARTS_H

#include <corenoise/base/table.h>
#include <corenoise/monitor/monitor.h>

/* store.c: the directory of captures. A file's name says all that is known of it. */

struct stored {
	char name[96];
	u64 gap_ns, bytes;
	bool is_mark;
};

struct store {
	const struct monitor_config *config;
	VEC(struct stored) files;
};

int store_open(struct store *store, const struct monitor_config *config, struct error *err);
struct stored store_name(u64 ns_since_1970, u64 gap_ns, bool is_mark);
/* Returns 1 if it was saved, 0 if those that are kept are worse, or -1. */
int store_add(struct store *store, struct stored file, const struct report *report,
	      struct error *err);

/* totals.c: what only ever grows, for Prometheus. */

enum monitor_counter {
	COUNT_SPIKES,
	COUNT_MARKS,
	COUNT_CAPTURES,
	COUNT_FAILED_WRITES,
	NR_MONITOR_COUNTERS
};

struct totals {
	u64 started_at, updated_at;
	u64 counters[NR_MONITOR_COUNTERS];
	struct table by_labels; /* of the series */
	VEC(struct labelled_totals *) cores, findings;
};

void totals_add(struct totals *totals, const struct report *report);
void totals_render(struct strbuf *out, const struct totals *totals);
void totals_free(struct totals *totals);

#endif
