// SPDX-License-Identifier: GPL-2.0-only
/* What a log does not say: which end of a spike it times, its zone, and its clock's offset. */
#include <math.h>

#include <corenoise/diagnosis/moment.h>

#include "parts.h"

#define SAMPLED_SPIKES 256
#define ZONE_STEP (15 * 60)
#define WESTMOST_ZONE (-12 * 3600)
#define EASTMOST_ZONE (14 * 3600)
/* A clock that keeps TAI, as PTP's does, is 37 s ahead. */
#define FARTHEST_OFFSET_NS ((s64)(60 * NS_PER_SEC))
#define VOTING_GAPS 64
#define SPIKES_EACH_SIDE 2048
#define LEAST_TOLERANCE_NS ((s64)(50 * NS_PER_US))
/* How often a log that has nothing to do with the gaps may seem to have an offset. */
#define MOST_CHANCE 0.001

struct fit {
	struct alignment alignment;
	size_t inside;		   /* the window */
	size_t sampled, explained; /* of those */
};

static int by_time(const void *left, const void *right)
{
	return COMPARE(((const struct spike *)left)->at_ns, ((const struct spike *)right)->at_ns);
}

static size_t count_before(const spike_vec *spikes, s64 at_ns)
{
	size_t low = 0, high = spikes->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (spikes->items[middle].at_ns < at_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct fit try_alignment(const struct gap_index *index, const spike_vec *spikes,
				struct alignment alignment)
{
	s64 window_ns = index->report->evidence->measurement->window_ns;
	size_t first = count_before(spikes, -alignment.shift_ns);
	struct fit fit = { alignment, count_before(spikes, window_ns - alignment.shift_ns) - first,
			   0, 0 };

	fit.sampled = MIN(fit.inside, (size_t)SAMPLED_SPIKES);
	for (size_t i = 0; i < fit.sampled; i++) {
		struct spike spike = spikes->items[first + i * fit.inside / fit.sampled];

		match_spike(index, alignment, &spike);
		fit.explained += spike.verdict == SPIKE_EXPLAINED;
	}
	return fit;
}

/* Either end explains more by chance alone, so it must explain many more. */
static struct fit try_shift(const struct gap_index *index, const spike_vec *spikes, s64 shift_ns)
{
	struct fit end = try_alignment(index, spikes, (struct alignment){ ANCHOR_END, shift_ns });
	struct fit start =
		try_alignment(index, spikes, (struct alignment){ ANCHOR_START, shift_ns });
	struct fit either =
		try_alignment(index, spikes, (struct alignment){ ANCHOR_EITHER, shift_ns });
	struct fit best = start.explained > end.explained ? start : end;

	return (either.explained - best.explained) * 8 > MAX(best.sampled, 2 * best.explained)
		       ? either
		       : best;
}

static bool is_much_better(const struct fit *fit, const struct fit *other)
{
	return fit->explained * MAX(other->sampled, (size_t)1) >
	       2 * other->explained * fit->sampled;
}

/* UTC is tried first, and needs no more than to be the only zone that reaches the window. */
static struct fit choose_zone(const struct gap_index *index, const spike_vec *spikes,
			      struct fit best)
{
	int own = index->report->evidence->utc_offset;

	for (int zone = WESTMOST_ZONE - ZONE_STEP; zone <= EASTMOST_ZONE; zone += ZONE_STEP) {
		bool is_utc = zone < WESTMOST_ZONE;
		struct fit fit =
			try_shift(index, spikes, (own - (is_utc ? 0 : zone)) * (s64)NS_PER_SEC);

		if (fit.explained * 2 > fit.sampled
			    ? is_much_better(&fit, &best)
			    : !best.inside && fit.inside &&
				      (is_utc || fit.inside * 2 > spikes->len))
			best = fit;
	}
	return best;
}

/* That this shift would lay one spike over one gap. */
struct vote {
	s64 shift_ns, misfit_ns;
	int gap;
};

struct ballot {
	VEC(struct vote) votes;
	int voters;
	s64 tolerance_ns;
	double density; /* of a gap's votes, in each nanosecond of shift; added up */
};

static int by_shift(const void *left, const void *right)
{
	return COMPARE(((const struct vote *)left)->shift_ns,
		       ((const struct vote *)right)->shift_ns);
}

static void cast_votes(struct ballot *ballot, const spike_vec *spikes, struct alignment base,
		       const struct blamed_gap *gap)
{
	s64 at = (base.anchor == ANCHOR_START ? gap->start : gap->end) - base.shift_ns;
	size_t middle = count_before(spikes, at), before = ballot->votes.len;
	size_t first = MAX(count_before(spikes, at - FARTHEST_OFFSET_NS),
			   middle - MIN(middle, (size_t)SPIKES_EACH_SIDE));
	size_t end = MIN(count_before(spikes, at + FARTHEST_OFFSET_NS), middle + SPIKES_EACH_SIDE);

	for (const struct spike *spike = spikes->items + first; spike < spikes->items + end;
	     spike++) {
		s64 misfit = spike->length_ns == UNMEASURED
				     ? 0
				     : llabs((s64)spike->length_ns - gap->lost);

		if (misfit > gap->lost / 3 + spike->length_precision_ns)
			continue;
		*vec_push(&ballot->votes) =
			(struct vote){ base.shift_ns + at - spike->at_ns, misfit, ballot->voters };
		ballot->tolerance_ns =
			MAX(ballot->tolerance_ns, (s64)spike->at_precision_ns + LEAST_TOLERANCE_NS);
	}
	if (ballot->votes.len == before)
		return;
	ballot->voters++;
	ballot->density += (double)(ballot->votes.len - before) /
			   (spikes->items[end - 1].at_ns - spikes->items[first].at_ns + 1);
}

static int most_lost_first(const void *left, const void *right)
{
	return COMPARE((*(const struct blamed_gap *const *)right)->lost,
		       (*(const struct blamed_gap *const *)left)->lost);
}

/* The longest gaps vote, as the application is surest to have logged those. */
static void hold_ballot(struct ballot *ballot, const struct gap_index *index,
			const spike_vec *spikes, struct alignment base)
{
	VEC(const struct blamed_gap *) longest __autofree = { 0 };
	const struct tier *tier = &index->tiers[NR_TIERS - 1];

	while (tier > index->tiers && tier->gaps.len < VOTING_GAPS)
		tier--;
	vec_for_each_ptr(gap, &tier->gaps)
		*vec_push(&longest) = gap;
	vec_sort(&longest, most_lost_first);
	for (size_t i = 0; i < MIN(longest.len, (size_t)VOTING_GAPS); i++) {
		cast_votes(ballot, spikes, base, longest.items[i]);
		/* A longer spike is logged with more scatter. */
		if (ballot->voters == 1)
			ballot->tolerance_ns =
				MAX(ballot->tolerance_ns,
				    MIN(longest.items[i]->lost / 16, (s64)NS_PER_MS));
	}
	vec_sort(&ballot->votes, by_shift);
}

/* Of so many gaps' agreeing on some shift, if each one's votes fell anywhere. */
static double chance_of(const struct ballot *ballot, int agreeing)
{
	double expected = ballot->density * ballot->tolerance_ns;

	return ballot->votes.len * exp((agreeing - 1) * log(expected) - lgamma(agreeing));
}

/* Noise with a period fits at every period's distance, but its lengths fit best at one. */
static bool count_votes(const struct ballot *ballot, s64 *shift_ns)
{
	const struct vote *votes = ballot->votes.items;
	int held[VOTING_GAPS] = { 0 }, agreeing = 0, most = 0;
	s64 misfit = 0, least_misfit = 0;

	for (size_t first = 0, last = 0; last < ballot->votes.len; last++) {
		agreeing += !held[votes[last].gap]++;
		misfit += votes[last].misfit_ns;
		for (; votes[last].shift_ns - votes[first].shift_ns > ballot->tolerance_ns;
		     first++) {
			agreeing -= !--held[votes[first].gap];
			misfit -= votes[first].misfit_ns;
		}
		if ((COMPARE(agreeing, most) ?: COMPARE(least_misfit, misfit)) <= 0)
			continue;
		most = agreeing;
		least_misfit = misfit;
		*shift_ns = votes[(first + last) / 2].shift_ns;
	}
	return most > 2 && chance_of(ballot, most) < MOST_CHANCE;
}

static struct fit find_offset(const struct gap_index *index, const spike_vec *spikes,
			      const struct fit *as_logged)
{
	struct fit best = *as_logged;

	for (enum spike_anchor anchor = ANCHOR_END; anchor < ANCHOR_EITHER; anchor++) {
		struct alignment alignment = { anchor, as_logged->alignment.shift_ns };
		struct ballot ballot = { 0 };
		struct fit fit;

		hold_ballot(&ballot, index, spikes, alignment);
		if (count_votes(&ballot, &alignment.shift_ns)) {
			fit = try_alignment(index, spikes, alignment);
			if (is_much_better(&fit, &best))
				best = fit;
		}
		vec_free(&ballot.votes);
	}
	return best;
}

struct alignment align_log(const struct gap_index *index, struct spike_log *log,
			   struct report *report)
{
	static const char *const ends[NR_ANCHORS] = { "its end", "its start", "either end" };
	int zone = report->evidence->utc_offset;
	struct fit zoned, best;
	s64 offset;

	if (!report->evidence->measurement || !log->spikes.len)
		return (struct alignment){ 0 };
	vec_sort(&log->spikes, by_time);
	zoned = try_shift(index, &log->spikes, 0);
	if (log->zoneless)
		zoned = choose_zone(index, &log->spikes, zoned);
	best = find_offset(index, &log->spikes, &zoned);
	offset = best.alignment.shift_ns - zoned.alignment.shift_ns;
	if (zoned.alignment.shift_ns)
		note("The times have no zone. They fit %s, and not the machine's %s.",
		     format_zone(zone - zoned.alignment.shift_ns / (s64)NS_PER_SEC).text,
		     format_zone(zone).text);
	else if (log->zoneless)
		note("The times have no zone, and are taken as the machine's, %s.",
		     format_zone(zone).text);
	if (offset)
		note("The log's clock has an offset: it is %s %s the machine's, which is allowed for.",
		     format_duration(llabs(offset)).text, offset < 0 ? "ahead of" : "behind");
	if (best.explained)
		note("The time of a spike fits %s.", ends[best.alignment.anchor]);
	return best.alignment;
}
