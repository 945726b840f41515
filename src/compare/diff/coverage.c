// SPDX-License-Identifier: GPL-2.0-only
/* Why a run may have missed what the other saw. An absence counts only if it would have shown. */
#include <corenoise/diagnosis/coverage.h>

#include "parts.h"

#define SEES_COUNTS (SEES_INTERRUPTS | SEES_SOFTIRQS)

/* Findings that a run with this blind spot could not have made. */
static const struct {
	const char *finding, *blind_spot, *reason;
} hidden_findings[] = {
	{ "hardware-gap", BLIND_FIRMWARE, "no probe ran" },
	{ "kworker-wait", BLIND_WORK_NOT_SEEN, "the work was not queued" },
};

/* Its text, or NULL. */
static const char *blind_spot_of(const struct run *run, const char *id)
{
	vec_for_each(spot, &run->report->blind_spots)
		if (streq(spot->id, id))
			return spot->text;
	return NULL;
}

/* Two traces that lack the same events still compare. */
static bool lacks_events(const struct run *run, const struct run *other)
{
	const char *missing = blind_spot_of(run, BLIND_MISSING_EVENTS);

	return missing && !streq(missing, blind_spot_of(other, BLIND_MISSING_EVENTS));
}

const char *why_core_unseen(struct diff *diff, const struct run *run, int cpu)
{
	const struct run *other = other_side(diff, run);
	const struct core_report *core = run_core(run, cpu), *other_core = run_core(other, cpu);
	const char *side = side_name(diff, run);

	if (!core)
		return diff_text(diff, "CPU %d was not watched %s", cpu, side);
	if (core->measured->lost_events && core->measured->lost_events != UNMEASURED)
		return diff_text(diff, "events were lost on CPU %d %s", cpu, side);
	/* Two excerpts of one kind, such as one grep's, can be compared for what they hold. */
	vec_for_each(spot, &run->report->blind_spots)
		if (hiding_reason(spot->id) && !blind_spot_of(other, spot->id))
			return diff_text(diff, "%s %s", hiding_reason(spot->id), side);
	if (lacks_events(run, other))
		return diff_text(diff, "the trace %s lacks some kinds of event", side);
	if (core->verdict == VERDICT_UNKNOWN && run->capabilities & SEES_GAPS)
		return diff_text(diff, "CPU %d could not be judged %s", cpu, side);
	if (core->verdict == VERDICT_IDLE && other_core && other_core->victim.comm)
		return diff_text(diff, "nothing ran on CPU %d %s", cpu, side);
	return NULL;
}

/* Why the other run lacked the means to see a finding of this one; NULL if it had them. */
static const char *doubt_capabilities(struct diff *diff, const struct run *run,
				      const struct finding *finding)
{
	const struct run *other = other_side(diff, run);
	const char *side = side_name(diff, other);
	unsigned int lacks = run->capabilities & ~other->capabilities;

	if (finding->setting) {
		if (lacks & SEES_SETTINGS)
			return diff_text(diff, "the settings were not recorded %s", side);
		return cpuset_empty(&run->watched) == cpuset_empty(&other->watched)
			       ? NULL
			       : "only one input is an audit";
	}
	if (lacks & (SEES_GAPS | SEES_EVENTS))
		return diff_text(diff, "there was no trace %s", side);
	if (lacks & SEES_COUNTS && !(other->capabilities & SEES_EVENTS))
		return diff_text(diff, "/proc/%s was not recorded %s",
				 lacks & SEES_INTERRUPTS ? "interrupts" : "softirqs", side);
	if (run->since_boot != other->since_boot)
		return "only one input has totals since boot";
	array_for_each(hidden, hidden_findings)
		if (streq(finding->id, hidden->finding) && blind_spot_of(other, hidden->blind_spot))
			return diff_text(diff, "%s %s", hidden->reason, side);
	return NULL;
}

const char *why_finding_unseen(struct diff *diff, const struct run *run,
			       const struct finding *finding)
{
	const char *reason = doubt_capabilities(diff, run, finding);

	/* Some causes, such as waiting work, are found on any CPU, watched or not. */
	for_each_cpu(cpu, &finding->cpus)
		if (!reason && cpuset_has(&run->watched, cpu))
			reason = why_core_unseen(diff, other_side(diff, run), cpu);
	return reason;
}
