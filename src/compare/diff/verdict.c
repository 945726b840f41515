// SPDX-License-Identifier: GPL-2.0-only
/* The outcome of a comparison, its headline, and what limits it. */
#include "parts.h"

#define SEES_NOISE (SEES_GAPS | SEES_INTERRUPTS | SEES_SOFTIRQS)
#define MOST_NAMED 3

const char *const trend_names[NR_TRENDS] = {
	[TREND_WORSE] = "worse",   [TREND_NEW] = "new",	  [TREND_MOVED] = "moved",
	[TREND_BETTER] = "better", [TREND_GONE] = "gone", [TREND_UNKNOWN] = "unknown",
	[TREND_SAME] = "same",
};

const char *const outcome_names[NR_OUTCOMES] = {
	[OUTCOME_UNKNOWN] = "unknown", [OUTCOME_SAME] = "same",	  [OUTCOME_BETTER] = "better",
	[OUTCOME_WORSE] = "worse",     [OUTCOME_MIXED] = "mixed",
};

/* Why the noise of the two runs cannot be compared at all; NULL if it can. */
static const char *why_incomparable(struct diff *diff)
{
	const struct run *before = diff->before, *after = diff->after;
	unsigned int shared = before->capabilities & after->capabilities;

	if (!diff->cores.len && shared & SEES_SETTINGS)
		return NULL;
	vec_for_each(change, &diff->findings)
		if (change->trend != TREND_UNKNOWN && !change_finding(change)->setting)
			return NULL;
	vec_for_each(change, &diff->cores)
		if (change->trend != TREND_UNKNOWN)
			return NULL;
	if (!((before->capabilities | after->capabilities) & SEES_NOISE))
		return shared & SEES_SETTINGS ? NULL
					      : "they hold no noise and no settings in common";
	if ((before->capabilities ^ after->capabilities) & SEES_GAPS)
		return "only one has a trace";
	if (!(shared & SEES_NOISE))
		return "they do not count the same things";
	if (!cpuset_intersects(&before->watched, &after->watched))
		return diff_text(diff, "one watched %s, the other %s",
				 format_cpus(&before->watched).text,
				 format_cpus(&after->watched).text);
	vec_for_each(change, &diff->cores)
		if (change->before && change->after && change->reason)
			return change->reason;
	return "they hold counts, but not the time that those took";
}

/* What may be chance has to be critical to count. */
static bool is_notable(const struct finding_change *change)
{
	return change->trend < TREND_UNKNOWN &&
	       change->severity >= (change->reason ? SEVERITY_CRITICAL : SEVERITY_WARNING);
}

/* A core that was never noisy did not change in a way that matters. */
static struct cpuset cores_that_got(const struct diff *diff, enum trend trend)
{
	struct cpuset cpus = { 0 };

	vec_for_each(change, &diff->cores)
		if (change->trend == trend && (change->before->verdict == VERDICT_NOISY ||
					       change->after->verdict == VERDICT_NOISY))
			cpuset_add(&cpus, change->cpu);
	return cpus;
}

/* The gravest of those that may be worse, or NULL. */
static const struct finding_change *gravest_doubt(const struct diff *diff)
{
	vec_for_each(change, &diff->findings)
		if (change->may_be_worse)
			return change;
	return NULL;
}

static enum outcome outcome_of(const struct diff *diff)
{
	struct cpuset improved = cores_that_got(diff, TREND_BETTER);
	struct cpuset worsened = cores_that_got(diff, TREND_WORSE);
	bool better = !cpuset_empty(&improved), worse = !cpuset_empty(&worsened);

	vec_for_each(change, &diff->findings) {
		if (!is_notable(change))
			continue;
		/* A move is a gain for one core and a loss for another. */
		better |= change->trend >= TREND_MOVED && change->before->severity > SEVERITY_INFO;
		worse |= change->trend <= TREND_MOVED && change->after->severity > SEVERITY_INFO;
	}
	if (better)
		return worse || gravest_doubt(diff) ? OUTCOME_MIXED : OUTCOME_BETTER;
	return worse ? OUTCOME_WORSE : OUTCOME_SAME;
}

static bool has_namesake(const struct diff *diff, const struct finding *finding)
{
	vec_for_each(change, &diff->findings) {
		const struct finding *other = change_finding(change);

		if (streq(other->id, finding->id) && !streq(other->subject, finding->subject))
			return true;
	}
	return false;
}

static void tell_finding(struct strbuf *out, const struct diff *diff,
			 const struct finding_change *change)
{
	const struct finding *finding = change_finding(change);

	strbuf_printf(out, " %s", finding->id);
	if (*finding->subject && has_namesake(diff, finding))
		strbuf_printf(out, " (%s)", finding->subject);
	if (change->trend == TREND_MOVED) {
		strbuf_printf(out, " moved from %s to %s.", format_cpus(&change->before->cpus).text,
			      format_cpus(&change->after->cpus).text);
		return;
	}
	if (!cpuset_empty(&finding->cpus))
		strbuf_printf(out, " on %s", format_cpus(&finding->cpus).text);
	if (change->may_be_worse)
		strbuf_printf(out, " may be worse, but %s.", change->reason);
	else
		strbuf_printf(out, " is %s.", trend_names[change->trend]);
}

static void tell_cores(struct strbuf *out, const struct diff *diff, enum trend trend)
{
	struct cpuset cpus = cores_that_got(diff, trend);

	if (!cpuset_empty(&cpus))
		strbuf_printf(out, " %s %s %s.", format_cpus(&cpus).text,
			      cpuset_count(&cpus) == 1 ? "is" : "are",
			      trend == TREND_WORSE ? "noisier" : "quieter");
}

static void tell_changes(struct strbuf *out, const struct diff *diff)
{
	const struct finding_change *doubt = gravest_doubt(diff);
	size_t named = 0, doubtful = 0;

	tell_cores(out, diff, TREND_WORSE);
	tell_cores(out, diff, TREND_BETTER);
	for (int severity = NR_SEVERITIES - 1; severity >= 0; severity--)
		vec_for_each(change, &diff->findings)
			if ((int)change->severity == severity &&
			    (is_notable(change) || change->trend == TREND_MOVED) &&
			    named++ < MOST_NAMED)
				tell_finding(out, diff, change);
	if (named > MOST_NAMED)
		strbuf_printf(out, " %zu more changed.", named - MOST_NAMED);
	if (doubt)
		tell_finding(out, diff, doubt);
	vec_for_each(change, &diff->findings)
		doubtful += change->trend == TREND_UNKNOWN && change->severity > SEVERITY_INFO;
	if (doubtful)
		strbuf_printf(out, " %zu finding%s could not be compared.", doubtful,
			      plural(doubtful));
}

static void add_caveats_of(struct diff *diff, const struct run *run)
{
	const char *side = side_name(diff, run);

	if (!run->evidence.complete)
		*vec_push(&diff->caveats) = diff_text(diff, "The run %s was cut short.", side);
	if (!(run->capabilities & SEES_SETTINGS) &&
	    other_side(diff, run)->capabilities & SEES_SETTINGS)
		*vec_push(&diff->caveats) = diff_text(
			diff, "The settings were not recorded %s, so they are not compared.", side);
}

static void add_caveats(struct diff *diff)
{
	const struct run *before = diff->before, *after = diff->after;
	const char *host = before->evidence.machine->hostname;
	const char *other_host = after->evidence.machine->hostname;

	if (host && other_host && !streq(host, other_host))
		*vec_push(&diff->caveats) =
			diff_text(diff, "These are two machines, %s and %s.", host, other_host);
	if (before->since_boot && after->since_boot)
		*vec_push(&diff->caveats) =
			"Both hold totals since boot, which compare well only across a reboot. "
			"For rates, compare two runs of `corenoise scan --save FILE`.";
	add_caveats_of(diff, before);
	add_caveats_of(diff, after);
}

static const char *opening(const struct diff *diff)
{
	static const char *const openings[NR_OUTCOMES] = {
		[OUTCOME_SAME] = "No change that matters.",
		[OUTCOME_BETTER] = "Better:",
		[OUTCOME_WORSE] = "Worse:",
		[OUTCOME_MIXED] = "Mixed:",
	};

	if (diff->outcome == OUTCOME_SAME && gravest_doubt(diff))
		return "No change is certain:";
	vec_for_each(change, &diff->findings)
		if (diff->outcome == OUTCOME_SAME && change->trend == TREND_MOVED)
			return "Neither better nor worse:";
	return openings[diff->outcome];
}

void diff_finish(struct diff *diff)
{
	const char *why_not = why_incomparable(diff);
	struct strbuf line = { 0 };

	if (why_not) {
		strbuf_printf(&line, "The noise in these inputs cannot be compared: %s.", why_not);
	} else {
		diff->outcome = outcome_of(diff);
		strbuf_puts(&line, opening(diff));
		tell_changes(&line, diff);
	}
	if (diff->settings.len)
		strbuf_printf(&line, " %zu setting%s.", diff->settings.len,
			      diff->settings.len == 1 ? " differs" : "s differ");
	diff->headline = pool_take(&diff->pool, &line);
	add_caveats(diff);
}
