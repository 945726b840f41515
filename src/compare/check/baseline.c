// SPDX-License-Identifier: GPL-2.0-only
/*
 * Regressions against an earlier run. The worst gap is the least repeatable figure, so it gets
 * twice the factor; and a few stray gaps, which its limit has judged, do not count again as noise.
 */
#include "judge.h"

#define STRAY_GAPS 3
/* On a core that is open to any task, what else runs differs widely from run to run. */
#define SHARED_CORE_SCALE 100

static double gap_limit(const struct tolerance *tolerance, double before_ns)
{
	return before_ns < 0 ? -1 : 2 * tolerance->factor * before_ns + tolerance->gap_ns;
}

static void compare(struct judge *judge, struct judgement judgement, const char *blind)
{
	if (!blind && judgement.actual < 0)
		blind = "this run did not measure it";
	if (!blind && judgement.limit < 0)
		blind = "the baseline did not measure it";
	judge_record(judge, judgement, judgement.limit >= 0 && judgement.actual > judgement.limit,
		     blind);
}

/* Amounts become so much a second. A short window gets a whole second's margin. */
static void compare_per_second(struct judge *judge, const struct core_totals *now,
			       enum metric metric, double amount, double before, double margin,
			       double strays)
{
	double seconds = figure(judge->evidence->window_ns) / NS_PER_SEC;
	double seconds_before = figure(judge->baseline->window_ns) / NS_PER_SEC;
	struct judgement judgement = {
		.metric = metric, .cpu = now->cpu, .limit = -1, .actual = -1
	};
	const char *blind = now->blind;

	if (seconds > 0 && amount >= 0)
		judgement.actual = amount / seconds;
	if (seconds > 0 && seconds_before > 0 && before >= 0 && !judge->baseline->since_boot)
		judgement.limit = judge->budget->tolerance.factor * before / seconds_before +
				  (margin * MAX(seconds, 1.0) + strays) / seconds;
	if (!blind && seconds > 0 && seconds < WINDOW_SLACK && seconds < seconds_before / 2)
		blind = "the window is much shorter than the baseline's";
	compare(judge, judgement, blind);
}

void judge_against_baseline(struct judge *judge, const struct core_totals *now)
{
	const struct core_report *before = run_core(judge->baseline, now->cpu);
	struct judgement gap = {
		.metric = METRIC_BASELINE_GAP, .cpu = now->cpu, .limit = -1, .actual = now->max_ns
	};
	struct tolerance tolerance = judge->budget->tolerance;
	double noise_ns, percent = 100.0 / NS_PER_SEC;

	if (!before) {
		judge_record(judge, gap, false, "the baseline did not watch the core");
		return;
	}
	noise_ns = figure(before->graded_noise_ns);
	if (!cpuset_has(&judge->evidence->focus.strict, now->cpu)) {
		tolerance.gap_ns *= SHARED_CORE_SCALE;
		tolerance.noise_percent *= SHARED_CORE_SCALE;
		tolerance.rate *= SHARED_CORE_SCALE;
	}
	/* Between two runs of the counters, the rate is all there is to compare. */
	if (now->noise_ns >= 0 || noise_ns >= 0) {
		gap.limit = gap_limit(&tolerance, figure(before->graded_max_ns));
		compare(judge, gap, now->blind);
		compare_per_second(judge, now, METRIC_BASELINE_NOISE, now->noise_ns * percent,
				   noise_ns * percent, tolerance.noise_percent,
				   STRAY_GAPS * MAX(now->max_ns, 0.0) * percent);
	}
	/* A counter's interrupts and a trace's episodes are not the same thing. */
	if ((now->noise_ns >= 0) == (noise_ns >= 0))
		compare_per_second(judge, now, METRIC_BASELINE_RATE, now->episodes,
				   figure(before->graded_episodes), tolerance.rate, 0);
}

void judge_wait_against_baseline(struct judge *judge, const char *function)
{
	struct longest_wait longest = judge_longest_wait(judge, function);
	struct judgement judgement = { .metric = METRIC_BASELINE_WAIT,
				       .cpu = NO_CPU,
				       .subject = function,
				       .actual = longest.max_ns,
				       .finding = longest.finding };
	double before_ns = -1;

	json_for_each(wait, json_get(judge->baseline->json, "work_waits"))
		if (streq(json_get_text(wait, "function"), function))
			before_ns = MAX(before_ns, json_get_real(wait, "max_ns"));
	judgement.limit = gap_limit(&judge->budget->tolerance, before_ns);
	compare(judge, judgement, longest.blind);
}
