// SPDX-License-Identifier: GPL-2.0-only
/* A core's totals and the longest wait, less what is waived, and whether all could be seen. */
#include <corenoise/diagnosis/coverage.h>

#include "judge.h"

static bool has_expired(const struct waiver *waiver, const char *today)
{
	return waiver->expires && strcmp(waiver->expires, today) < 0;
}

static const struct waiver *find_waiver(const struct judge *judge, const struct finding *finding,
					const char *key, const char *today)
{
	/* People copy a key from a report, where it is printable. */
	char *shown __autofree = printable(key);

	vec_for_each(waiver, &judge->budget->waivers)
		if (!has_expired(waiver, today) &&
		    (streq(waiver->id, finding->id) || streq(waiver->key, shown)))
			return waiver;
	return NULL;
}

/* A finding on several cores is also waived by the keys that it would have on each alone. */
static const struct waiver *waiver_for(const struct judge *judge, const struct finding *finding,
				       const char *today)
{
	const struct waiver *waiver = find_waiver(judge, finding, finding->key, today);

	if (waiver)
		return waiver;
	for_each_cpu(cpu, &finding->cpus) {
		char *key __autofree = finding_key(finding->id, (struct cpuset[]){ cpuset_of(cpu) },
						   finding->subject);

		waiver = find_waiver(judge, finding, key, today);
		if (!waiver)
			break;
	}
	return waiver;
}

void judge_apply_waivers(struct judge *judge, const char *today)
{
	struct report *report = judge->report;

	vec_for_each_ptr(finding, &report->findings) {
		const struct waiver *waiver = waiver_for(judge, finding, today);

		if (waiver)
			*vec_push(&judge->check->waived) =
				(struct waived){ finding,
						 pool_strdup(&report->pool, waiver->reason),
						 pool_strdup(&report->pool, waiver->expires) };
	}
	vec_for_each(waiver, &judge->budget->waivers)
		if (has_expired(waiver, today))
			add_note(report, "The waiver of %s expired on %s.",
				 waiver->id ?: waiver->key, waiver->expires);
}

bool judge_waives_id(const struct judge *judge, const char *id, const char *today)
{
	vec_for_each(waiver, &judge->budget->waivers)
		if (!has_expired(waiver, today) && streq(waiver->id, id))
			return true;
	return false;
}

bool judge_is_graded(const struct judge *judge, const struct finding *finding)
{
	vec_for_each(waived, &judge->check->waived)
		if (waived->finding == finding)
			return false;
	return !finding->expected;
}

/* A wakeup is no interruption: only its length counts, as in only_its_gap_counts(). */
static bool is_wakeup(const struct finding *finding)
{
	return streq(finding->id, "wakeup-delay") ||
	       finding->causes.items[0]->key.flags & CAUSE_WAKER;
}

/* A finding's part in a core's graded figures, which diagnosis/cores.c summed. */
static struct core_totals part_of(const struct judge *judge, const struct finding *finding, int cpu)
{
	struct core_totals part = { .cpu = cpu };

	if (finding->setting || !cpuset_has(&finding->cpus, cpu))
		return part;
	/* From counters. A count over several cores cannot be shared out. */
	if (!judge->evidence->measurement && !finding->causes.len &&
	    cpuset_count(&finding->cpus) == 1)
		part.episodes = MAX(figure(finding->count), 0.0);
	vec_for_each_ptr(cause, &finding->causes) {
		if (cause->key.cpu != cpu || cause->key.mechanism == BY_OWN_THREAD ||
		    is_stall(&cause->key) || cause->key.flags & CAUSE_BY_VICTIM)
			continue;
		part.max_ns = MAX(part.max_ns, figure(cause->max_ns));
		if (finding->is_stall ? cause->key.mechanism == BY_WAKEUP : is_wakeup(finding))
			continue;
		part.noise_ns += MAX(figure(cause->total_ns), 0.0);
		part.episodes += cause->count;
	}
	return part;
}

static double part_in(const struct judge *judge, const struct finding *finding, enum metric metric,
		      int cpu)
{
	struct core_totals part = part_of(judge, finding, cpu);

	switch (metrics[metric].unit) {
	case UNIT_NS:
		return part.max_ns;
	case UNIT_PER_SECOND:
		return part.episodes;
	default:
		return part.noise_ns;
	}
}

static bool is_in_baseline(const struct judge *judge, const struct finding *finding)
{
	vec_for_each_ptr(old, &judge->baseline->findings)
		if (streq(old->key, finding->key))
			return true;
	return false;
}

const struct finding *judge_blame(const struct judge *judge, enum metric metric, int cpu)
{
	bool regression = metric >= METRIC_BASELINE_GAP && metric <= METRIC_BASELINE_WAIT;
	const struct finding *worst = NULL;
	double most = 0;

	vec_for_each_ptr(finding, &judge->report->findings) {
		double part = part_in(judge, finding, metric, cpu);

		/* Of a regression, what is new is the likelier cause. */
		if (part && regression && is_in_baseline(judge, finding))
			part /= 2 * judge->budget->tolerance.factor;
		if (part > most && judge_is_graded(judge, finding)) {
			most = part;
			worst = finding;
		}
	}
	return worst;
}

static enum severity grade_totals(const struct judge *judge, const struct core_totals *totals)
{
	return grade(judge->evidence, totals->cpu, totals->episodes, totals->noise_ns,
		     totals->max_ns);
}

static void add_part(struct core_totals *sum, const struct core_totals *part)
{
	sum->noise_ns += part->noise_ns;
	sum->episodes += part->episodes;
	sum->max_ns = MAX(sum->max_ns, part->max_ns);
}

static void take_out_waived(const struct judge *judge, struct core_totals *totals)
{
	struct core_totals waived = { 0 }, kept = { 0 }, graded = { .cpu = totals->cpu };
	bool changed = false;

	vec_for_each_ptr(finding, &judge->report->findings) {
		struct core_totals part = part_of(judge, finding, totals->cpu);

		if (finding->expected || !cpuset_has(&finding->cpus, totals->cpu))
			continue;
		if (!judge_is_graded(judge, finding)) {
			changed = true;
			add_part(&waived, &part);
			continue;
		}
		add_part(&kept, &part);
		if (!finding->is_stall)
			graded.severity = MAX(graded.severity, finding->severity);
		/* A finding graded below its figures, such as an ordinary tick, is not summed. */
		if (grade_totals(judge, &part) <= finding->severity)
			add_part(&graded, &part);
	}
	if (!changed)
		return;
	/* Never more than before, which also keeps what was not measured below 0. */
	totals->max_ns = MIN(totals->max_ns, kept.max_ns);
	totals->noise_ns =
		MIN(totals->noise_ns, MAX(totals->noise_ns - waived.noise_ns, kept.noise_ns));
	totals->episodes =
		MIN(totals->episodes, MAX(totals->episodes - waived.episodes, kept.episodes));
	graded.severity = MAX(graded.severity, grade_totals(judge, &graded));
	totals->severity = MIN(totals->severity, graded.severity);
}

struct core_totals judge_totals(const struct judge *judge, const struct core_report *core)
{
	struct core_totals totals = {
		.cpu = core->cpu,
		.noise_ns = figure(core->graded_noise_ns),
		.max_ns = figure(core->graded_max_ns),
		.episodes = figure(core->graded_episodes),
		.severity = core->severity,
		.blind = judge->saved ? judge_saved_shortfall(judge->saved, core) : window_shortfall(judge->evidence)
				 ?: core_coverage(judge->evidence, core).unseen,
	};

	/* Another tool's worst figure can break a budget, but says nothing of what it left out. */
	if (!core->measured && totals.max_ns >= 0)
		totals.blind = totals.blind ?: "there is only another tool's summary";
	if (judge->check->waived.len)
		take_out_waived(judge, &totals);
	return totals;
}

static const struct finding *finding_of(const struct judge *judge, const struct work_wait *wait)
{
	vec_for_each_ptr(finding, &judge->report->findings)
		if (streq(finding->id, "kworker-wait") && streq(finding->subject, wait->function))
			return finding;
	return NULL;
}

struct longest_wait judge_longest_wait(const struct judge *judge, const char *function)
{
	const struct measurement *measurement = judge->evidence->measurement;
	struct longest_wait longest = { .max_ns = -1 };
	bool seen = false;

	if (!measurement) {
		longest.blind = "only a trace shows how long work waits";
		return longest;
	}
	vec_for_each(wait, &measurement->waits) {
		const struct finding *finding;

		if (function ? !streq(wait->function, function)
			     : !cpuset_has(&judge->evidence->focus.cpus, wait->cpu))
			continue;
		seen = true;
		finding = finding_of(judge, wait);
		if (figure(wait->max_ns) > longest.max_ns &&
		    (!finding || judge_is_graded(judge, finding)))
			longest = (struct longest_wait){ wait->max_ns, finding, NULL };
	}
	/* Work may be queued from any CPU. */
	longest.blind = window_shortfall(judge->evidence) ?: damage_on(judge->evidence, NO_CPU);
	if (longest.blind)
		return longest;
	if (!cpuset_empty(&measurement->lossy))
		longest.blind = "events were lost";
	else if (!seen)
		longest.blind =
			function ? "that work was not seen to be queued"
				 : "no work was queued on a watched core: name some with --work";
	else
		longest.max_ns = MAX(longest.max_ns, 0.0);
	return longest;
}

struct longest_wait judge_longest_stall(const struct judge *judge, const struct core_report *core)
{
	struct longest_wait longest = { 0 };

	if (!core->measured || core->max_stall_ns == UNMEASURED)
		return (struct longest_wait){ -1, NULL,
					      "only a trace of task switches shows stalls" };
	if (core->measured->unknown_sleeps)
		longest.blind = "the trace does not show what the victim sleeps for; use --deep";
	vec_for_each_ptr(finding, &judge->report->findings) {
		vec_for_each_ptr(cause, &finding->causes) {
			if (cause->key.cpu != core->cpu || !is_stall(&cause->key) ||
			    cause->max_ns <= longest.max_ns || !judge_is_graded(judge, finding))
				continue;
			longest.max_ns = cause->max_ns;
			longest.finding = finding;
		}
	}
	return longest;
}
