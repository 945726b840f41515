// SPDX-License-Identifier: GPL-2.0-only
/* Comparing two runs, and their cores' totals. */
#include "parts.h"

static struct tally tally_of(const struct run *run, const struct core_report *core)
{
	return core ? (struct tally){ core->episodes, core->noise_ns, core->max_ns, run->window_ns }
		    : NO_TALLY;
}

static void compare_core(struct diff *diff, struct core_change *change)
{
	const struct run *before = diff->before, *after = diff->after;

	change->trend = TREND_UNKNOWN;
	if (!change->before || !change->after) {
		change->reason =
			why_core_unseen(diff, change->before ? after : before, change->cpu);
		return;
	}
	if ((before->capabilities ^ after->capabilities) & SEES_GAPS)
		return;
	change->trend = tally_trend(&change->before_tally, &change->after_tally);
	if (change->trend != TREND_WORSE)
		change->reason = why_core_unseen(diff, after, change->cpu);
	if (change->trend != TREND_BETTER && !change->reason)
		change->reason = why_core_unseen(diff, before, change->cpu);
	if (change->reason)
		change->trend = TREND_UNKNOWN;
}

static void diff_cores(struct diff *diff)
{
	struct cpuset cpus = cpuset_union(&diff->before->watched, &diff->after->watched);

	for_each_cpu(cpu, &cpus) {
		struct core_change *change = vec_push(&diff->cores);

		change->cpu = cpu;
		change->before = run_core(diff->before, cpu);
		change->after = run_core(diff->after, cpu);
		change->before_tally = tally_of(diff->before, change->before);
		change->after_tally = tally_of(diff->after, change->after);
		compare_core(diff, change);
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
	diff_finish(diff);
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
