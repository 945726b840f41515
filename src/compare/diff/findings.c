// SPDX-License-Identifier: GPL-2.0-only
/* Pairing the findings of two runs. An absence counts only where the cause would have shown. */
#include "parts.h"

#define SEES_COUNTS (SEES_INTERRUPTS | SEES_SOFTIRQS)
/* A cause that is due this many times fails to show in one run out of twenty. */
#define SURE_TO_SHOW 3
#define UNLIKELY_TO_SHOW 0.5

/* Why the other run lacked the means to see a finding of this one; NULL if it had them. */
static const char *doubt_means(struct diff *diff, const struct run *run,
			       const struct run_finding *finding)
{
	const struct run *other = other_side(diff, run);
	const char *side = side_name(diff, other);
	unsigned int lacks = run->sight & ~other->sight;

	if (finding->setting) {
		if (lacks & SEES_SETTINGS)
			return diff_text(diff, "the settings were not recorded %s", side);
		return !run->cores.len == !other->cores.len ? NULL : "only one input is an audit";
	}
	if (lacks & (SEES_GAPS | SEES_EVENTS))
		return diff_text(diff, "there was no trace %s", side);
	if (lacks & SEES_COUNTS && !(other->sight & SEES_EVENTS))
		return diff_text(diff, "/proc/%s was not recorded %s",
				 lacks & SEES_INTERRUPTS ? "interrupts" : "softirqs", side);
	if (run->since_boot != other->since_boot)
		return "only one input has totals since boot";
	if (streq(finding->id, "hardware-gap") && blind_spot_of(other, "firmware"))
		return diff_text(diff, "no probe ran %s", side);
	if (streq(finding->id, "kworker-wait") && blind_spot_of(other, "work-not-seen"))
		return diff_text(diff, "the work was not queued %s", side);
	return NULL;
}

/* Why the other run may have missed all or some of a finding of this one; NULL if it cannot have.
 */
static const char *doubt(struct diff *diff, const struct run *run,
			 const struct run_finding *finding)
{
	const char *reason = doubt_means(diff, run, finding);

	/* Some causes, such as waiting work, are found on any CPU, watched or not. */
	for_each_cpu(cpu, &finding->cpus)
		if (!reason && cpuset_has(&run->watched, cpu))
			reason = doubt_core(diff, other_side(diff, run), cpu);
	return reason;
}

static void judge_lone(struct diff *diff, struct finding_change *change)
{
	const struct run *run = change->before ? diff->before : diff->after;
	const struct run *other = other_side(diff, run);
	const struct run_finding *finding = change_finding(change);
	double rate = tally_rate(&finding->tally), due = rate * other->window_ns / NS_PER_SEC;

	change->reason = doubt(diff, run, finding);
	change->trend = change->reason ? TREND_UNKNOWN : change->before ? TREND_GONE : TREND_NEW;
	if (change->reason || rate <= 0 || other->window_ns == UNMEASURED || due >= SURE_TO_SHOW)
		return;
	/* What recurs like clockwork is not left to chance. */
	if (json_get_u64(finding->json, "period_ns") < other->window_ns)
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

static enum trend trend_of_pair(const struct run_finding *before, const struct run_finding *after)
{
	enum trend trend = tally_trend(&before->tally, &after->tally);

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

static void judge_pair(struct diff *diff, struct finding_change *change)
{
	const struct run_finding *before = change->before, *after = change->after;

	if (!cpuset_subset(&before->cpus, &after->cpus) &&
	    !cpuset_subset(&after->cpus, &before->cpus)) {
		change->trend = TREND_MOVED;
		return;
	}
	change->trend = trend_of_pair(before, after);
	if (change->trend == TREND_UNKNOWN)
		change->reason = "counts cannot be compared without the time that they took";
	else if (change->trend == TREND_BETTER)
		change->reason = doubt(diff, diff->before, before);
	else if (change->trend == TREND_WORSE)
		change->reason = doubt(diff, diff->after, after);
	if (change->reason)
		change->trend = TREND_UNKNOWN;
}

static bool same_key(struct diff *diff __unused, const struct run_finding *before,
		     const struct run_finding *after)
{
	return streq(before->key, after->key);
}

/* Thin evidence can show a cause without naming its subject. */
static bool same_cause(const struct run_finding *before, const struct run_finding *after)
{
	return streq(before->id, after->id) &&
	       (streq(before->subject, after->subject) || !*before->subject || !*after->subject);
}

static bool same_place(struct diff *diff __unused, const struct run_finding *before,
		       const struct run_finding *after)
{
	return same_cause(before, after) && cpuset_intersects(&before->cpus, &after->cpus);
}

static bool moved(struct diff *diff, const struct run_finding *before,
		  const struct run_finding *after)
{
	return same_cause(before, after) && !doubt(diff, diff->before, before) &&
	       !doubt(diff, diff->after, after);
}

static void pair_up(struct diff *diff)
{
	static bool (*const tests[])(struct diff *, const struct run_finding *,
				     const struct run_finding *) = { same_key, same_place, moved };
	const struct run *after = diff->after;
	bool *taken = pool_zalloc(&diff->pool, after->findings.len + 1);

	vec_for_each(finding, &diff->before->findings)
		vec_push(&diff->findings)->before = finding;
	array_for_each(matches, tests) {
		vec_for_each(change, &diff->findings) {
			for (size_t i = 0; i < after->findings.len && !change->after; i++) {
				const struct run_finding *finding = &after->findings.items[i];

				if (taken[i] || !(*matches)(diff, change->before, finding))
					continue;
				change->after = finding;
				taken[i] = true;
			}
		}
	}
	for (size_t i = 0; i < after->findings.len; i++)
		if (!taken[i])
			vec_push(&diff->findings)->after = &after->findings.items[i];
}

static int gravest_first(const void *left, const void *right)
{
	const struct finding_change *a = left, *b = right;
	const struct run_finding *of_a = change_finding(a), *of_b = change_finding(b);

	return COMPARE(b->severity > SEVERITY_INFO, a->severity > SEVERITY_INFO) ?: COMPARE(a->trend, b->trend) ?: COMPARE(b->severity, a->severity) ?:
	       COMPARE(tally_share(&of_b->tally), tally_share(&of_a->tally)) ?:
	       strverscmp(of_a->key, of_b->key);
}

void diff_findings(struct diff *diff)
{
	pair_up(diff);
	vec_for_each(change, &diff->findings) {
		change->severity = change_finding(change)->severity;
		if (change->before && change->after) {
			change->severity = MAX(change->severity, change->before->severity);
			judge_pair(diff, change);
		} else {
			judge_lone(diff, change);
		}
	}
	vec_sort(&diff->findings, gravest_first);
}
