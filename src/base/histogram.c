// SPDX-License-Identifier: GPL-2.0-only
/* Each decade has 35 buckets: 11 to 20 by ones, to 50 by twos, to 100 by fives. */
#include <corenoise/base/duration.h>
#include <corenoise/base/histogram.h>

#define STEPS 35
#define LAST_BUCKET (HISTOGRAM_BUCKETS - 1)

int histogram_bucket(u64 ns)
{
	int first = 1;
	u64 lead;

	if (ns <= 100)
		return 0;
	/* Limits are inclusive, so count from ns - 1. */
	for (lead = (ns - 1) / 10; lead >= 100; lead /= 10)
		first += STEPS;
	if (first >= LAST_BUCKET)
		return LAST_BUCKET;
	return first + (lead < 20 ? lead - 10 : lead < 50 ? lead / 2 : 15 + lead / 5);
}

u64 histogram_limit(int bucket)
{
	int step = (bucket - 1) % STEPS;
	u64 limit;

	if (!bucket)
		return 100;
	if (bucket == LAST_BUCKET)
		return 1000000 * NS_PER_SEC - 1;
	limit = step < 10 ? step + 11 : step < 25 ? (step + 1) * 2 : (step - 14) * 5;
	for (int decade = 0; decade <= (bucket - 1) / STEPS; decade++)
		limit *= 10;
	return limit;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
		into->counts[i] += from->counts[i];
}

u64 histogram_count(const struct histogram *histogram)
{
	u64 total = 0;

	array_for_each(count, histogram->counts)
		total += *count;
	return total;
}

u64 histogram_percentile(const struct histogram *histogram, unsigned int percent, u64 max_ns)
{
	u64 rank = (histogram_count(histogram) * percent + 99) / 100, seen = 0;

	for (int i = 0; rank && i < HISTOGRAM_BUCKETS; i++) {
		seen += histogram->counts[i];
		if (seen >= rank)
			return MIN(histogram_limit(i), max_ns);
	}
	return 0;
}

static bool ends_bar(int bucket)
{
	u64 lead = histogram_limit(bucket);

	if (lead < NS_PER_US)
		return false;
	while (lead % 10 == 0)
		lead /= 10;
	return lead == 1 || lead == 2 || lead == 5 || bucket == LAST_BUCKET;
}

void histogram_fold(const struct histogram *histogram, struct histogram_bars *bars)
{
	u64 count = 0;

	bars->len = 0;
	for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
		count += histogram->counts[i];
		if (ends_bar(i) && (count || bars->len)) {
			bars->items[bars->len++] =
				(struct histogram_bar){ histogram_limit(i), count };
			count = 0;
		}
	}
	while (bars->len && !bars->items[bars->len - 1].count)
		bars->len--;
}
