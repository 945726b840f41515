// SPDX-License-Identifier: GPL-2.0-only
/* Judging a JSON report, which has each core's totals but not what they were summed from. */
#include <corenoise/diagnosis/coverage.h>

#include "judge.h"

/* The blind spots that hide a cause or a setting, but none of the time that a victim lost. */
static const char *const harmless_spots[] = {
	BLIND_FIRMWARE, BLIND_SETTINGS, BLIND_WORK_NOT_SEEN, "hypervisor",
	"lost-origins", "no-settings",	"rare-events",	     "victim-guessed",
};

/* "quiet" has been through core_coverage(); of a noisy core, only the blind spots tell. */
const char *judge_saved_shortfall(const struct run *run, const struct core_report *core)
{
	if (!run->evidence.complete)
		return "the window was cut short";
	if (!(run->capabilities & SEES_GAPS))
		return "there are only counters, which give no times";
	if (core->verdict == VERDICT_QUIET)
		return NULL;
	if (core->verdict == VERDICT_IDLE)
		return "the core was idle";
	if (core->verdict != VERDICT_NOISY || !core->victim.comm || core->measured->lost_events)
		return "the report does not show all that a victim there felt";
	vec_for_each(spot, &run->evidence.blind_spots)
		if (!is_one_of(spot->id, harmless_spots))
			return "the report has a blind spot that may hide noise; give its capture";
	return NULL;
}

/* A waiver or an expectation could undo a breach; one more limit could not. */
static const char *what_needs_evidence(const struct budget *budget, const struct check *check)
{
	if (check->waived.len)
		return "waivers";
	if (budget->expects.len)
		return "expected sources";
	if (check->result == RESULT_FAIL)
		return NULL;
	vec_for_each(limits, &budget->limits)
		if (limits->max_stall_ns >= 0)
			return "max-stall";
	return budget->max_wait_ns >= 0 ? "max-wait" : NULL;
}

struct report *check_run(const struct run *run, const struct budget *budget, const char *today)
{
	struct report *report = report_new(&run->evidence);
	const char *need;

	vec_for_each(core, &run->report->cores)
		if (cpuset_has(&run->watched, core->cpu))
			*vec_push(&report->cores) = *core;
	vec_for_each_ptr(finding, &run->findings)
		*vec_push(&report->findings) = (struct finding *)finding;
	judge_report(&(struct judge){ .report = report, .budget = budget, .saved = run }, today);
	/* They are the run's. */
	report->cores.len = report->findings.len = 0;
	need = what_needs_evidence(budget, report->check);
	if (need)
		check_unmeasured(
			report,
			report_text(report,
				    "a JSON report holds too little for %s; give its capture",
				    need));
	return report;
}
