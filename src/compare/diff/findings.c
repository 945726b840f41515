// SPDX-License-Identifier: GPL-2.0-only
/* Pairing the findings of two runs. */
#include "parts.h"

/* A cause that is due this many times fails to show in one run out of twenty. */
#define SURE_TO_SHOW 3
#define UNLIKELY_TO_SHOW 0.5

static struct tally tally_of(const struct run *run, const struct finding *finding)
{
	if (!finding)
		return NO_TALLY;
	return (struct tally){ finding->count, finding->total_ns, finding->max_ns, run->window_ns };
}

const struct finding *change_finding(const struct finding_change *change)
{
	return change->after ?: change->before;
}

static const struct tally *change_tally(const struct finding_change *change)
{
	return change->after ? &change->after_tally : &change->before_tally;
}

static void compare_unpaired(struct diff *diff, struct finding_change *change)
{
	const struct run *run = change->before ? diff->before : diff->after;
	const struct run *other = other_side(diff, run);
	const struct finding *finding = change_finding(change);
	double rate = tally_rate(change_tally(change)), due = rate * other->window_ns / NS_PER_SEC;

	change->reason = why_finding_unseen(diff, run, finding);
	change->trend = change->reason ? TREND_UNKNOWN : change->before ? TREND_GONE : TREND_NEW;
	if (change->reason || rate <= 0 || other->window_ns == UNMEASURED || due >= SURE_TO_SHOW)
		return;
	/* A periodic cause is sure to show in a window longer than its period. */
	if (finding->period_ns < other->window_ns)
		return;
	if (due < UNLIKELY_TO_SHOW) {
		change->trend = TREND_UNKNOWN;
		change->reason = diff_text(diff, "the run %s was too short to expect it",
					   side_name(diff, other));
		return;
	}
	change->reason = "it is so rare that this may be chance";
	if (finding->severity == SEVERITY_INFO)
		change->trend = TREND_SAME;
}

static enum trend trend_of_pair(const struct finding_change *change)
{
	const struct finding *before = change->before, *after = change->after;
	enum trend trend = tally_trend(&change->before_tally, &change->after_tally);

	if (trend != TREND_UNKNOWN && trend != TREND_SAME)
		return trend;
	if (!cpuset_equal(&before->cpus, &after->cpus))
		return cpuset_subset(&after->cpus, &before->cpus) ? TREND_BETTER : TREND_WORSE;
	if (!after->setting)
		return trend;
	if (before->severity == after->severity)
		return TREND_SAME;
	return after->severity < before->severity ? TREND_BETTER : TREND_WORSE;
}

static void compare_pair(struct diff *diff, struct finding_change *change)
{
	const struct finding *before = change->before, *after = change->after;

	if (!cpuset_subset(&before->cpus, &after->cpus) &&
	    !cpuset_subset(&after->cpus, &before->cpus)) {
		change->trend = TREND_MOVED;
		return;
	}
	change->trend = trend_of_pair(change);
	if (change->trend == TREND_UNKNOWN)
		change->reason = "counts cannot be compared without the time that they took";
	else if (change->trend == TREND_BETTER)
		change->reason = why_finding_unseen(diff, diff->before, before);
	else if (change->trend == TREND_WORSE)
		change->reason = why_finding_unseen(diff, diff->after, after);
	if (change->reason)
		change->trend = TREND_UNKNOWN;
}

/* A setting that only one run recorded says nothing of how it was in the other. */
static bool may_be_worse(const struct finding_change *change)
{
	const struct finding *before = change->before, *after = change->after;

	if (change->trend != TREND_UNKNOWN || !after || !after->severity)
		return false;
	if (!before)
		return !after->setting;
	return after->severity > before->severity || trend_of_pair(change) == TREND_WORSE;
}

static bool same_key(struct diff *diff __unused, const struct finding *before,
		     const struct finding *after)
{
	return streq(before->key, after->key);
}

/* Thin evidence can show a cause without naming its subject. */
static bool same_cause(const struct finding *before, const struct finding *after)
{
	return streq(before->id, after->id) &&
	       (streq(before->subject, after->subject) || !*before->subject || !*after->subject);
}

static bool same_place(struct diff *diff __unused, const struct finding *before,
		       const struct finding *after)
{
	return same_cause(before, after) && cpuset_intersects(&before->cpus, &after->cpus);
}

static bool moved(struct diff *diff, const struct finding *before, const struct finding *after)
{
	return same_cause(before, after) && !why_finding_unseen(diff, diff->before, before) &&
	       !why_finding_unseen(diff, diff->after, after);
}

static void pair_up(struct diff *diff)
{
	static bool (*const tests[])(struct diff *, const struct finding *,
				     const struct finding *) = { same_key, same_place, moved };
	const struct run *after = diff->after;
	bool *taken = pool_zalloc(&diff->pool, after->findings.len + 1);

	vec_for_each_ptr(finding, &diff->before->findings)
		vec_push(&diff->findings)->before = finding;
	array_for_each(matches, tests) {
		vec_for_each(change, &diff->findings) {
			for (size_t i = 0; i < after->findings.len && !change->after; i++) {
				const struct finding *finding = after->findings.items[i];

				if (taken[i] || !(*matches)(diff, change->before, finding))
					continue;
				change->after = finding;
				taken[i] = true;
			}
		}
	}
	for (size_t i = 0; i < after->findings.len; i++)
		if (!taken[i])
			vec_push(&diff->findings)->after = after->findings.items[i];
}

static int gravest_first(const void *left, const void *right)
{
	const struct finding_change *a = left, *b = right;

	return COMPARE(b->severity > SEVERITY_INFO, a->severity > SEVERITY_INFO) ?: COMPARE(a->trend, b->trend) ?: COMPARE(b->severity, a->severity) ?:
	       COMPARE(tally_share(change_tally(b)), tally_share(change_tally(a))) ?:
	       strverscmp(change_finding(a)->key, change_finding(b)->key);
}

void diff_findings(struct diff *diff)
{
	pair_up(diff);
	vec_for_each(change, &diff->findings) {
		change->before_tally = tally_of(diff->before, change->before);
		change->after_tally = tally_of(diff->after, change->after);
		change->severity = change_finding(change)->severity;
		if (change->before && change->after) {
			change->severity = MAX(change->severity, change->before->severity);
			compare_pair(diff, change);
		} else {
			compare_unpaired(diff, change);
		}
		change->may_be_worse = may_be_worse(change);
	}
	vec_sort(&diff->findings, gravest_first);
}
