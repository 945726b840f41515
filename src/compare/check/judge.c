// SPDX-License-Identifier: GPL-2.0-only
/* Judging a report. A breach that was seen fails; a budget passes only if all could be seen. */
#include "judge.h"

static const char *why_no_times(const struct judge *judge)
{
	if (judge->evidence->machine->basis == BASIS_NONE && !judge->saved)
		return "the input holds no measurement";
	return "there are only counters, which give no times";
}

static struct limits limits_for(const struct budget *budget, int cpu)
{
	struct limits set = NO_LIMITS;

	vec_for_each(limits, &budget->limits) {
		if (!cpuset_empty(&limits->cpus) && !cpuset_has(&limits->cpus, cpu))
			continue;
		if (limits->max_gap_ns >= 0)
			set.max_gap_ns = limits->max_gap_ns;
		if (limits->max_noise_percent >= 0)
			set.max_noise_percent = limits->max_noise_percent;
		if (limits->max_rate >= 0)
			set.max_rate = limits->max_rate;
		if (limits->max_stall_ns >= 0)
			set.max_stall_ns = limits->max_stall_ns;
	}
	return set;
}

static void judge_gap(struct judge *judge, const struct core_totals *now, double limit)
{
	struct judgement judgement = {
		.metric = METRIC_MAX_GAP, .cpu = now->cpu, .limit = limit, .actual = now->max_ns
	};

	judge_record(judge, judgement, now->max_ns > limit,
		     now->blind
			     ?: now->max_ns < 0 ? why_no_times(judge)
						: NULL);
}

/* Under a second, a share or a rate is in breach only if it used up a whole second's allowance. */
static void judge_per_second(struct judge *judge, const struct core_totals *now, enum metric metric,
			     double limit, double amount)
{
	double seconds = figure(judge->evidence->window_ns) / NS_PER_SEC;
	struct judgement judgement = {
		.metric = metric, .cpu = now->cpu, .limit = limit, .actual = -1
	};
	const char *blind;

	if (seconds <= 0 && judge->evidence->machine->basis == BASIS_SINCE_BOOT) {
		blind = "there are only totals since boot";
	} else if (amount < 0) {
		blind = why_no_times(judge);
	} else if (seconds <= 0) {
		blind = "the length of the window is unknown";
	} else {
		judgement.actual = amount / seconds;
		blind = seconds < WINDOW_SLACK ? "a share or a rate needs a second or more" : NULL;
	}
	judge_record(judge, judgement, judgement.actual > limit && (!blind || amount > limit),
		     now->blind ?: blind);
}

/* Without a limit, a stall that is worth a warning is only mentioned. */
static void judge_stalls(struct judge *judge, const struct core_totals *now, double limit)
{
	const struct core_report *core = report_core(judge->report, now->cpu);
	struct longest_wait longest = judge_longest_stall(judge, core);
	struct judgement judgement = { .metric = METRIC_MAX_STALL,
				       .cpu = now->cpu,
				       .limit = limit,
				       .actual = longest.max_ns,
				       .finding = longest.finding };

	if (limit >= 0) {
		judge_record(judge, judgement, judgement.actual > limit,
			     now->blind ?: longest.blind);
	} else if (longest.finding && longest.finding->severity &&
		   longest.max_ns > judge->check->unjudged_ns) {
		judge->check->unjudged = longest.finding;
		judge->check->unjudged_ns = longest.max_ns;
	}
}

static void judge_limits(struct judge *judge, const struct core_totals *now)
{
	struct limits limits = limits_for(judge->budget, now->cpu);

	if (limits.max_gap_ns >= 0)
		judge_gap(judge, now, limits.max_gap_ns);
	if (limits.max_noise_percent >= 0)
		judge_per_second(judge, now, METRIC_MAX_NOISE, limits.max_noise_percent,
				 now->noise_ns * 100 / NS_PER_SEC);
	if (limits.max_rate >= 0)
		judge_per_second(judge, now, METRIC_MAX_RATE, limits.max_rate, now->episodes);
	judge_stalls(judge, now, limits.max_stall_ns);
}

static int level_of(const struct budget *budget)
{
	return budget->fail_on == FAIL_ON_DEFAULT ? SEVERITY_CRITICAL : budget->fail_on;
}

/* Beside other budgets, the default --fail-on can fail a check but not make it unknown. */
static bool level_must_see(const struct judge *judge)
{
	const struct budget *budget = judge->budget;

	if (budget->fail_on != FAIL_ON_DEFAULT)
		return budget->fail_on != FAIL_ON_NEVER;
	return !budget->limits.len && budget->max_wait_ns < 0 && !judge->baseline;
}

static void judge_level(struct judge *judge, const struct core_report *core,
			const struct core_totals *now)
{
	int level = level_of(judge->budget);
	struct judgement judgement = {
		.metric = METRIC_FAIL_ON, .cpu = now->cpu, .limit = level, .actual = now->severity
	};
	const char *blind = now->blind ?: core->measured ? NULL : why_no_times(judge);
	bool breach = (int)now->severity >= level;

	if (level == FAIL_ON_NEVER || (blind && !breach && !level_must_see(judge)))
		return;
	if (!core->measured && !now->severity)
		judgement.actual = -1;
	vec_for_each_ptr(finding, &judge->report->findings)
		if (!judgement.finding && (int)finding->severity >= level &&
		    cpuset_has(&finding->cpus, now->cpu) && judge_is_graded(judge, finding) &&
		    !finding->is_stall)
			judgement.finding = finding;
	judge_record(judge, judgement, breach, blind);
}

/* Findings that have not failed a watched core, such as work that waited on another CPU. */
static void judge_other_findings(struct judge *judge, const struct cpuset *failed)
{
	int level = level_of(judge->budget);

	vec_for_each_ptr(finding, &judge->report->findings) {
		struct judgement judgement = { .metric = METRIC_FAIL_ON,
					       .cpu = NO_CPU,
					       .subject = finding->key,
					       .limit = level,
					       .actual = finding->severity,
					       .finding = finding };

		if ((int)finding->severity >= level && judge_is_graded(judge, finding) &&
		    !finding->is_stall && !cpuset_intersects(&finding->cpus, failed))
			judge_record(judge, judgement, true, NULL);
	}
}

static void record_unseen(struct judge *judge, int cpu, const char *reason)
{
	struct judgement judgement = {
		.metric = METRIC_COVERAGE, .cpu = cpu, .limit = -1, .actual = -1
	};

	judge_record(judge, judgement, false, reason);
}

static void judge_watched_cores(struct judge *judge)
{
	struct cpuset unwatched = { 0 }, failed = { 0 };

	vec_for_each(limits, &judge->budget->limits)
		cpuset_or(&unwatched, &limits->cpus);
	vec_for_each(core, &judge->report->cores) {
		struct core_totals now = judge_totals(judge, core);

		cpuset_remove(&unwatched, core->cpu);
		judge_limits(judge, &now);
		if (judge->baseline)
			judge_against_baseline(judge, &now);
		judge_level(judge, core, &now);
		if ((int)now.severity >= level_of(judge->budget))
			cpuset_add(&failed, core->cpu);
	}
	judge_other_findings(judge, &failed);
	for_each_cpu(cpu, &unwatched)
		record_unseen(judge, cpu,
			      "the core has a limit but was not watched; name it with -c");
	if (!judge->report->cores.len &&
	    (level_must_see(judge) || judge->budget->limits.len || judge->baseline))
		record_unseen(judge, NO_CPU, "no core was watched");
}

static void judge_wait(struct judge *judge, const char *function)
{
	struct longest_wait longest = judge_longest_wait(judge, function);
	struct judgement judgement = { .metric = METRIC_MAX_WAIT,
				       .cpu = NO_CPU,
				       .subject = function,
				       .limit = judge->budget->max_wait_ns,
				       .actual = longest.max_ns,
				       .finding = longest.finding };

	if (judgement.limit >= 0)
		judge_record(judge, judgement, judgement.actual > judgement.limit, longest.blind);
}

static void judge_waits(struct judge *judge)
{
	const string_vec *works = &judge->evidence->focus.works;

	if (!works->len)
		judge_wait(judge, NULL);
	vec_for_each_ptr(function, works) {
		judge_wait(judge, function);
		if (judge->baseline)
			judge_wait_against_baseline(judge, function);
	}
}

static void judge_isolation(struct judge *judge)
{
	const struct machine *machine = judge->evidence->machine;
	bool known = machine_knows_isolation(machine);
	struct judgement judgement = { .metric = METRIC_ISOLATED, .limit = true };

	for_each_cpu(cpu, &judge->budget->isolated) {
		judgement.cpu = cpu;
		judgement.actual = known ? cpuset_has(&machine->isolated, cpu) : -1;
		judge_record(judge, judgement, !judgement.actual,
			     known ? NULL : "the input does not say which cores are isolated");
	}
}

static void judge_duration(struct judge *judge)
{
	struct judgement judgement = { .metric = METRIC_MIN_DURATION,
				       .cpu = NO_CPU,
				       .limit = judge->budget->min_duration_ns,
				       .actual = figure(judge->evidence->window_ns) };

	/* Too short a window makes the result unknown: the machine breached nothing. */
	if (judgement.limit >= 0)
		judge_record(judge, judgement, false,
			     judgement.actual < 0 ? "the length of the window is unknown"
			     : judgement.actual < judgement.limit * WINDOW_SLACK
				     ? "the window is shorter than the budget asks"
				     : NULL);
}

/* The machine did not breach anything, but what was watched is not what was meant to be. */
static void judge_command(struct judge *judge)
{
	struct judgement judgement = {
		.metric = METRIC_COMMAND, .cpu = NO_CPU, .limit = -1, .actual = -1
	};

	if (!judge->evidence->child_status)
		return;
	judge->check->only_command_failed = true;
	vec_for_each(other, &judge->check->judgements)
		judge->check->only_command_failed &= other->result == RESULT_PASS;
	judge_record(judge, judgement, false,
		     report_text(judge->report,
				 "the command or the load failed, with exit status %d",
				 judge->evidence->child_status));
}

static struct judge start(struct report *report)
{
	report->check = pool_zalloc(&report->pool, sizeof(*report->check));
	return (struct judge){ .report = report,
			       .evidence = report->evidence,
			       .check = report->check };
}

void judge_report(struct judge *judge, const char *today)
{
	const struct budget *budget = judge->budget;

	judge->evidence = judge->report->evidence;
	judge->check = start(judge->report).check;
	judge_apply_waivers(judge, today);
	judge_watched_cores(judge);
	judge_waits(judge);
	judge_isolation(judge);
	judge_duration(judge);
	judge_command(judge);
	judge_finish(judge);
	judge->check->default_failed = budget->fail_on == FAIL_ON_DEFAULT &&
				       !level_must_see(judge) &&
				       judge->check->result == RESULT_FAIL;
	vec_for_each(judgement, &judge->check->judgements)
		if (judgement->result == RESULT_FAIL && judgement->metric != METRIC_FAIL_ON)
			judge->check->default_failed = false;
}

void check_report(struct report *report, const struct budget *budget, const struct run *baseline,
		  const char *today)
{
	judge_report(&(struct judge){ .report = report, .budget = budget, .baseline = baseline },
		     today);
}

/* What was not read matters if a check that needs it could have failed, and is not waived. */
static void judge_unread(struct judge *judge, const char *today)
{
	string_vec excused __autofree = { 0 };

	vec_for_each(unread, &judge->report->unread) {
		struct judgement judgement = { .metric = METRIC_COVERAGE,
					       .cpu = NO_CPU,
					       .subject = unread->name,
					       .limit = -1,
					       .actual = -1 };
		bool matters = false;

		vec_for_each_ptr(id, &unread->checks) {
			if (level_of(judge->budget) > SEVERITY_INFO && !audit_may_warn(id))
				continue;
			if (!judge_waives_id(judge, id, today))
				matters = true;
			else if (!string_vec_has(&excused, id))
				*vec_push(&excused) = id;
		}
		if (matters)
			judge_record(judge, judgement, false,
				     report_text(judge->report, "could not read %s", unread->text));
	}
	vec_for_each_ptr(id, &excused)
		add_note(judge->report, "%s could not be checked in full, but is waived.", id);
}

static void judge_settings(struct judge *judge, const char *today)
{
	struct judgement judgement = { .metric = METRIC_FAIL_ON,
				       .cpu = NO_CPU,
				       .limit = level_of(judge->budget),
				       .actual = -1 };

	judge_other_findings(judge, &(struct cpuset){ 0 });
	judge_unread(judge, today);
	if (judge->check->judgements.len)
		return;
	vec_for_each_ptr(finding, &judge->report->findings)
		if (judge_is_graded(judge, finding))
			judgement.actual = MAX(judgement.actual, (double)finding->severity);
	judge_record(judge, judgement, false, NULL);
}

void check_audit(struct report *report, const struct budget *budget, const char *today)
{
	struct judge judge = start(report);

	judge.budget = budget;
	judge_apply_waivers(&judge, today);
	if (level_of(budget) != FAIL_ON_NEVER)
		judge_settings(&judge, today);
	judge_isolation(&judge);
	judge_finish(&judge);
	if (level_of(budget) == SEVERITY_CRITICAL)
		add_note(
			report,
			"No setting alone is critical: `--fail-on warning` fails on those that are plainly wrong.");
}

void check_unmeasured(struct report *report, const char *reason)
{
	struct judge judge = start(report);

	record_unseen(&judge, NO_CPU, pool_strdup(&report->pool, reason));
	judge_finish(&judge);
}
