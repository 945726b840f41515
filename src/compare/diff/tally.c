// SPDX-License-Identifier: GPL-2.0-only
/* Telling a change from chance. corenoise-diff(1) states these limits too. */
#include <math.h>

#include <corenoise/compare/diff.h>

#define LEAST_FACTOR 1.5
#define LEAST_DEVIATIONS 3
/* The longest gap, and the mean of a few, vary far more from run to run than a rate does. */
#define LEAST_TAIL_FACTOR 3
#define FEW 20
/* Differences too small to act on, whatever their ratio. */
#define LEAST_SHARE 1e-5
#define LEAST_GAP_NS (10 * NS_PER_US)

double tally_rate(const struct tally *tally)
{
	return per_second(tally->count, tally->window_ns);
}

double tally_share(const struct tally *tally)
{
	return tally->total_ns == UNMEASURED || figure(tally->window_ns) <= 0
		       ? -1
		       : (double)tally->total_ns / tally->window_ns;
}

/* If the rate were steady, the windows would share out the events binomially. */
static bool rate_rose(const struct tally *from, const struct tally *to)
{
	double events = (double)from->count + to->count;
	double odds = to->window_ns / ((double)from->window_ns + to->window_ns);

	if (tally_rate(from) < 0 || tally_rate(to) <= LEAST_FACTOR * tally_rate(from))
		return false;
	return to->count - events * odds - 0.5 >
	       LEAST_DEVIATIONS * sqrt(events * odds * (1 - odds));
}

static bool mean_rose(const struct tally *from, const struct tally *to)
{
	double factor = MIN(from->count, to->count) < FEW ? LEAST_TAIL_FACTOR : LEAST_FACTOR;

	if (from->count == UNMEASURED || to->count == UNMEASURED)
		return true;
	return (double)to->total_ns / (to->count ?: 1) >
	       factor * from->total_ns / (from->count ?: 1);
}

static bool share_rose(const struct tally *from, const struct tally *to)
{
	double low = tally_share(from), high = tally_share(to);

	return low >= 0 && high > LEAST_FACTOR * low && high - low > LEAST_SHARE &&
	       (rate_rose(from, to) || mean_rose(from, to));
}

static bool max_rose(const struct tally *from, const struct tally *to)
{
	if (from->max_ns == UNMEASURED || to->max_ns == UNMEASURED)
		return false;
	/* A longer run finds longer gaps. */
	if (to->window_ns != UNMEASURED && to->window_ns / LEAST_TAIL_FACTOR > from->window_ns)
		return false;
	return to->max_ns / LEAST_TAIL_FACTOR > from->max_ns &&
	       to->max_ns - from->max_ns > LEAST_GAP_NS;
}

static bool have_a_figure_in_common(const struct tally *a, const struct tally *b)
{
	return (tally_rate(a) >= 0 && tally_rate(b) >= 0) ||
	       (tally_share(a) >= 0 && tally_share(b) >= 0) ||
	       (a->max_ns != UNMEASURED && b->max_ns != UNMEASURED);
}

enum trend tally_trend(const struct tally *before, const struct tally *after)
{
	/* Where the measures disagree, the first of these decides. */
	static bool (*const rose[])(const struct tally *, const struct tally *) = {
		share_rose,
		max_rose,
		rate_rose,
	};

	array_for_each(measure, rose) {
		if ((*measure)(before, after))
			return TREND_WORSE;
		if ((*measure)(after, before))
			return TREND_BETTER;
	}
	return have_a_figure_in_common(before, after) ? TREND_SAME : TREND_UNKNOWN;
}
