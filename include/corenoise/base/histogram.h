/* SPDX-License-Identifier: GPL-2.0-only */
/* A histogram of durations from 100 ns to 100 s, in round buckets at most 10% wide. */
#ifndef CORENOISE_BASE_HISTOGRAM_H
#define CORENOISE_BASE_HISTOGRAM_H

#include <corenoise/base/util.h>

#define HISTOGRAM_BUCKETS (9 * 35 + 2)

struct histogram {
	u64 counts[HISTOGRAM_BUCKETS];
};

/* The buckets folded to the series 1 us, 2 us, 5 us, 10 us..., for display. */
struct histogram_bars {
	struct histogram_bar {
		u64 le_ns, count;
	} items[HISTOGRAM_BUCKETS];
	size_t len;
};

int histogram_bucket(u64 ns);
/* The longest duration that a bucket holds. The last holds all above 100 s, and says 10^15 - 1. */
u64 histogram_limit(int bucket);

static inline void histogram_add(struct histogram *histogram, u64 ns)
{
	histogram->counts[histogram_bucket(ns)]++;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
u64 histogram_count(const struct histogram *histogram);
/* The limit of the bucket that holds this percentile, but no more than max_ns. */
u64 histogram_percentile(const struct histogram *histogram, unsigned int percent, u64 max_ns);
/* From the first bar that is not empty to the last. */
void histogram_fold(const struct histogram *histogram, struct histogram_bars *bars);

#endif
