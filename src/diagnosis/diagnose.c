// SPDX-License-Identifier: GPL-2.0-only
/* From evidence to a report. */
#include "diagnosis/rules/rules.h"

static int by_cpu_then_time(const void *left, const void *right)
{
	const struct cause *a = *(const struct cause *const *)left,
			   *b = *(const struct cause *const *)right;

	return COMPARE(a->key.cpu, b->key.cpu) ?: COMPARE(b->total_ns, a->total_ns) ?:
	       COMPARE(a->max_at_ns, b->max_at_ns) ?: COMPARE(a->key.mechanism, b->key.mechanism);
}

static void groups_from_measurement(group_vec *groups, const struct evidence *evidence)
{
	cause_vec causes = { 0 };

	vec_for_each(cause, &evidence->measurement->causes)
		if ((*cause)->count && cpuset_has(&evidence->focus.cpus, (*cause)->key.cpu))
			*vec_push(&causes) = *cause;
	vec_sort(&causes, by_cpu_then_time);
	vec_for_each(cause, &causes)
		groups_add(groups, evidence, *cause);
	vec_free(&causes);
}

static int most_time_first(const void *left, const void *right)
{
	const struct cause *a = *(const struct cause *const *)left,
			   *b = *(const struct cause *const *)right;

	return COMPARE(b->total_ns, a->total_ns) ?: by_cpu_then_time(left, right);
}

struct report *diagnose(const struct evidence *evidence)
{
	struct report *report = report_new(evidence);
	group_vec groups = { 0 };

	if (evidence->measurement)
		groups_from_measurement(&groups, evidence);
	else
		groups_from_counters(&groups, report);
	groups_fold(&groups, evidence);
	groups_merge_broadcasts(&groups);
	vec_for_each(group, &groups) {
		vec_sort(&group->causes, most_time_first);
		if (group->causes.len)
			explain_group(report, &groups, group);
	}

	array_for_each(rule, rules) {
		struct finding_ctx ctx = finding_ctx(report, rule->id);

		rule->find(&ctx);
	}
	close_findings(report, 0);

	judge_cores(report, &groups);
	list_tasks(report);
	find_blind_spots(report);
	if (nothing_is_singled_out(evidence))
		*vec_push(&report->notes) =
			"With no core isolated, all are judged by lenient limits. Name the one that "
			"matters with -c or -p, or choose one with `corenoise topo --pick 1`.";
	write_headline(report);
	groups_free(&groups);
	/* Where nothing was watched over time, the settings are most of the evidence. */
	if (!evidence->measurement && evidence->machine->basis != BASIS_DELTA &&
	    evidence->machine->settings.len)
		report_add_audit(report);
	return report;
}
