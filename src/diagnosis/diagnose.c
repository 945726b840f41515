// SPDX-License-Identifier: GPL-2.0-only
/* From evidence to a report. */
#include "steps.h"

static int by_cpu_then_time(const void *left, const void *right)
{
	const struct cause *a = *(const struct cause *const *)left,
			   *b = *(const struct cause *const *)right;

	return COMPARE(a->key.cpu, b->key.cpu) ?: COMPARE(b->total_ns, a->total_ns) ?:
	       COMPARE(a->max_at_ns, b->max_at_ns) ?: COMPARE(a->key.mechanism, b->key.mechanism);
}

static void groups_from_measurement(group_vec *groups, const struct evidence *evidence)
{
	cause_vec causes __autofree = { 0 };

	vec_for_each_ptr(cause, &evidence->measurement->causes)
		if (cause->count && cpuset_has(&evidence->focus.cpus, cause->key.cpu))
			*vec_push(&causes) = cause;
	vec_sort(&causes, by_cpu_then_time);
	vec_for_each_ptr(cause, &causes)
		groups_add(groups, evidence, cause);
}

static int most_time_first(const void *left, const void *right)
{
	const struct cause *a = *(const struct cause *const *)left,
			   *b = *(const struct cause *const *)right;

	return COMPARE(b->total_ns, a->total_ns) ?: by_cpu_then_time(left, right);
}

static void take_measurements(struct finding_ctx *ctx, const struct group *group)
{
	struct finding *finding = ctx->finding;

	finding->total_ns = group->total_ns;
	finding->max_ns = group->max_ns;
	finding->period_ns = group_period(group, ctx->evidence->window_ns);
	vec_for_each_ptr(cause, &group->causes) {
		*vec_push(&finding->causes) = cause;
		if (cause->max_ns == group->max_ns)
			finding->max_at_ns = cause->max_at_ns;
	}
}

static void remark_on_totals(struct finding_ctx *ctx, const struct group *group)
{
	u64 cut = 0, stall_ns = 0;

	vec_for_each_ptr(cause, &group->causes) {
		cut += cause->worst[0] && cause->worst[0]->cut && cause->max_ns == group->max_ns;
		stall_ns = MAX(stall_ns, is_stall(&cause->key) ? cause->max_ns : 0);
	}
	if (stall_ns && !is_stall_group(group))
		remark(ctx, "It also stalls %s, for up to %s at once.", victim_text(ctx),
		       format_duration(stall_ns).text);
	if (group->symptoms && group->symptoms < group->count)
		remark(ctx, "IPIs and ticks that come with it make up %s of the %s interruptions.",
		       format_count(group->symptoms).text, format_count(group->count).text);
	if (cut)
		remark(ctx,
		       "The trace shows only part of the worst gap, so it was at least that long.");
	if (group->lead->key.flags & CAUSE_OVERFLOW)
		remark(ctx, "There were too many different ones to name each.");
	if (ctx->machine->basis == BASIS_SINCE_BOOT && !is_timed(group->lead) &&
	    !group->lead->statement)
		remark(ctx, "The count is the total since boot, so it may not be happening now.");
}

/* Of what a finding's key is made of. */
static u64 hash_key(const struct group *group)
{
	u64 about[] = { group->rule, group->cpu, hash_text(group->subject ?: "") };

	return hash_bytes(about, sizeof(about));
}

/* Of the groups with each key: the first, and any that is not expected. */
struct namesakes {
	struct table first, unexpected;
};

/* What keeps the group's key apart from another's with the same rule and subject, or NULL. */
static const char *qualifier(const struct namesakes *namesakes, const struct group *group)
{
	if (group->lead->statement && table_get(&namesakes->first, hash_key(group)) != group)
		return "(stated)";
	if (group->own)
		return "(own)";
	return group->expected && table_get(&namesakes->unexpected, hash_key(group)) ? "(expected)"
										     : NULL;
}

static void explain_group(struct report *report, const struct group *group, const char *suffix)
{
	struct finding_ctx ctx = finding_ctx(report, rules[group->rule].id);
	struct finding *finding =
		open_finding(&ctx, &group->cpus,
			     suffix ? report_text(report, "%s%s%s", group->subject ?: "",
						  group->subject ? " " : "", suffix)
				    : group->subject);

	ctx.group = group;
	ctx.key = &group->lead->key;
	ctx.cpu = group->cpu;
	finding->severity = group->severity;
	finding->expected = group->expected;
	finding->count = group->count;
	finding->victim = group->lead->victim;
	finding->is_stall = is_stall_group(group);
	finding->is_wait = only_its_gap_counts(group) && !finding->is_stall;
	finding->of_bystander = ctx.key->flags & CAUSE_NO_VICTIM;
	finding->inferred = !is_timed(group->lead) || finding->of_bystander;
	if (is_timed(group->lead))
		take_measurements(&ctx, group);
	begin_with_action(&ctx);
	rules[group->rule].explain(&ctx);
	end_with_action(&ctx);
	end_with_statement(&ctx);
	if (group->lead->stack && !report->evidence->hides_stacks && !group->lead->statement)
		remark(&ctx, "Kernel stack of the %s: %s", finding->is_stall ? "victim" : "origin",
		       group->lead->stack);
	remark_on_totals(&ctx, group);
}

static void explain_groups(struct report *report, group_vec *groups)
{
	struct namesakes namesakes = { 0 };

	vec_for_each(group, groups) {
		if (group->causes.len && !table_get(&namesakes.first, hash_key(group)))
			table_put(&namesakes.first, hash_key(group), group);
		if (group->causes.len && !group->expected)
			table_put(&namesakes.unexpected, hash_key(group), group);
	}
	vec_for_each(group, groups) {
		vec_sort(&group->causes, most_time_first);
		if (group->causes.len)
			explain_group(report, group, qualifier(&namesakes, group));
	}
	table_free(&namesakes.first);
	table_free(&namesakes.unexpected);
}

/* Nothing folds into these, nor they into anything: there are no times to match them by. */
static void add_stated_groups(group_vec *groups, struct report *report)
{
	group_vec stated __autofree = { 0 };

	groups_from_statements(&stated, report);
	groups_choose_leads(&stated, report->evidence->machine);
	vec_for_each(group, &stated) {
		grade_group(report->evidence, group);
		*vec_push(groups) = *group;
	}
	table_free(&stated.places);
}

struct report *diagnose(const struct evidence *evidence)
{
	struct report *report = report_new(evidence);
	group_vec groups = { 0 };

	if (evidence->measurement)
		groups_from_measurement(&groups, evidence);
	else
		groups_from_counters(&groups, report);
	groups_choose_leads(&groups, evidence->machine);
	groups_fold(&groups, evidence);
	groups_merge_broadcasts(&groups);
	add_stated_groups(&groups, report);
	explain_groups(report, &groups);

	array_for_each(rule, rules) {
		struct finding_ctx ctx = finding_ctx(report, rule->id);

		rule->find(&ctx);
	}
	close_findings(report, 0);

	judge_cores(report, &groups);
	list_tasks(report);
	find_blind_spots(report);
	if (nothing_is_singled_out(evidence))
		add_note(
			report,
			"With no core isolated, all are judged by lenient limits. Name the one that "
			"matters with -c or -p, or choose one with `corenoise topo --pick 1`.");
	write_headline(report);
	groups_free(&groups);
	/* Where nothing was watched over time, the settings are most of the evidence. */
	if (!evidence->measurement && evidence->machine->basis != BASIS_DELTA &&
	    evidence->machine->settings.len)
		report_add_audit(report);
	if (report->unread.len)
		add_blind_spot(
			report, BLIND_SETTINGS, NULL,
			"what %zu of the checks of settings need: `corenoise audit` lists it",
			count_unchecked(report));
	return report;
}
