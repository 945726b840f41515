// SPDX-License-Identifier: GPL-2.0-only
/* Comparing two runs, and their cores' totals. */
#include <corenoise/diagnosis/coverage.h>

#include "parts.h"

const char *const trend_names[NR_TRENDS] = {
	[TREND_WORSE] = "worse",   [TREND_NEW] = "new",	  [TREND_MOVED] = "moved",
	[TREND_BETTER] = "better", [TREND_GONE] = "gone", [TREND_UNKNOWN] = "unknown",
	[TREND_SAME] = "same",
};

const char *const outcome_names[NR_OUTCOMES] = {
	[OUTCOME_UNKNOWN] = "unknown", [OUTCOME_SAME] = "same",	  [OUTCOME_BETTER] = "better",
	[OUTCOME_WORSE] = "worse",     [OUTCOME_MIXED] = "mixed",
};

const struct run_finding *change_finding(const struct finding_change *change)
{
	return change->after ?: change->before;
}

const char *blind_spot_of(const struct run *run, const char *id)
{
	json_for_each(spot, json_get(run->json, "blind_spots"))
		if (streq(json_get_text(spot, "id"), id))
			return json_get_text(spot, "text");
	return NULL;
}

/* Two traces that lack the same events still compare. */
static bool lacks_events(const struct diff *diff, const struct run *run)
{
	const char *missing = blind_spot_of(run, "missing-events");

	return missing && !streq(missing, blind_spot_of(other_side(diff, run), "missing-events"));
}

const char *doubt_core(struct diff *diff, const struct run *run, int cpu)
{
	const struct run_core *core = run_core(run, cpu);
	const struct run_core *other = run_core(other_side(diff, run), cpu);
	const char *side = side_name(diff, run);

	if (!core)
		return diff_text(diff, "CPU %d was not watched %s", cpu, side);
	if (core->lossy)
		return diff_text(diff, "events were lost on CPU %d %s", cpu, side);
	/* Two excerpts of one kind, such as one grep's, can be compared for what they hold. */
	json_for_each(spot, json_get(run->json, "blind_spots")) {
		const char *id = json_get_text(spot, "id");

		if (hiding_reason(id) && !blind_spot_of(other_side(diff, run), id))
			return diff_text(diff, "%s %s", hiding_reason(id), side);
	}
	if (lacks_events(diff, run))
		return diff_text(diff, "the trace %s lacks some kinds of event", side);
	if (core->verdict == VERDICT_UNKNOWN && run->sight & SEES_GAPS)
		return diff_text(diff, "CPU %d could not be judged %s", cpu, side);
	if (core->verdict == VERDICT_IDLE && other && other->victim)
		return diff_text(diff, "nothing ran on CPU %d %s", cpu, side);
	return NULL;
}

static void judge_core(struct diff *diff, struct core_change *change)
{
	const struct run *before = diff->before, *after = diff->after;

	change->trend = TREND_UNKNOWN;
	if (!change->before || !change->after) {
		change->reason = doubt_core(diff, change->before ? after : before, change->cpu);
		return;
	}
	if ((before->sight ^ after->sight) & SEES_GAPS)
		return;
	change->trend = tally_trend(&change->before->tally, &change->after->tally);
	if (change->trend != TREND_WORSE)
		change->reason = doubt_core(diff, after, change->cpu);
	if (change->trend != TREND_BETTER && !change->reason)
		change->reason = doubt_core(diff, before, change->cpu);
	if (change->reason)
		change->trend = TREND_UNKNOWN;
}

static void diff_cores(struct diff *diff)
{
	struct cpuset cpus = diff->before->watched;

	cpuset_or(&cpus, &diff->after->watched);
	for_each_cpu(cpu, &cpus) {
		struct core_change *change = vec_push(&diff->cores);

		change->cpu = cpu;
		change->before = run_core(diff->before, cpu);
		change->after = run_core(diff->after, cpu);
		judge_core(diff, change);
	}
}

struct diff *diff_runs(const struct run *before, const struct run *after)
{
	struct diff *diff = xcalloc(1, sizeof(*diff));

	diff->before = before;
	diff->after = after;
	diff_cores(diff);
	diff_findings(diff);
	diff_settings(diff);
	diff_conclude(diff);
	return diff;
}

void diff_free(struct diff *diff)
{
	if (!diff)
		return;
	vec_free(&diff->cores);
	vec_free(&diff->findings);
	vec_free(&diff->settings);
	vec_free(&diff->caveats);
	pool_free(&diff->pool);
	free(diff);
}
