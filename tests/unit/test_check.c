// SPDX-License-Identifier: GPL-2.0-only
/* Judging reports against budgets. */
#include "unit.h"

#include <corenoise/compare/budget.h>
#include <corenoise/output/output.h>

#include "made_report.h"

#define TODAY "2027-01-31"
#define GAP_LIMIT "'limits': [{'max_gap': '20us'}]"

/* The keys of a budget file, with ' for ". Returns the verdict's line. */
static const char *judge(struct made *made, const struct run *baseline, const char *keys)
{
	char *text = xasprintf("{'version': 1%s%s}", *keys ? ", " : "", keys);
	struct budget budget;
	struct error err;

	for (char *quote; (quote = strchr(text, '\''));)
		*quote = '"';
	budget_init(&budget);
	if (budget_parse(&budget, text, strlen(text), &err))
		fail_msg("%s: %s", text, err.text);
	check_report(made->report, &budget, baseline, TODAY);
	budget_free(&budget);
	free(text);
	return made->report->check->line;
}

#define assert_verdict(made, baseline, keys, start)             \
	do {                                                    \
		const char *line = judge(made, baseline, keys); \
		if (!starts_with(line, start))                  \
			fail_msg("%s: got %s", keys, line);     \
	} while (0)

TEST(each_limit_passes_at_its_value_and_fails_just_under_it)
{
	struct made *made = made_new(2);

	made_noise(made, 1, "eth0", 500, 20000, SEVERITY_WARNING);
	assert_verdict(made, NULL,
		       "'limits': [{'max_gap': '20us', 'max_noise': 0.1, 'max_rate': 50}]",
		       "PASS: 8 budgets met on CPUs 0-1 over 10.0 s");
	assert_verdict(made, NULL, "'limits': [{'max_gap': '19us'}]",
		       "FAIL: CPU 1 lost 20.0 us at once, over max-gap 19.0 us (device-irq)");
	assert_verdict(made, NULL, "'limits': [{'max_noise': 0.099}]",
		       "FAIL: CPU 1 lost 0.1%, over max-noise 0.099%");
	assert_verdict(made, NULL, "'limits': [{'max_rate': 49}]",
		       "FAIL: CPU 1 was interrupted 50/s, over max-rate 49/s");
	assert_verdict(made, NULL, "", "PASS");
	assert_verdict(made, NULL, "'fail_on': 'warning'", "FAIL: warning device-irq on CPU 1");
	made_free(made);
}

TEST(a_later_group_overrides_only_the_limits_that_it_repeats)
{
	struct made *made = made_new(2);

	made_noise(made, 1, "eth0", 500, 30000, SEVERITY_WARNING);
	assert_verdict(made, NULL, "'limits': [{'max_gap': '1us'}, {'cpus': '1', 'max_gap': '1s'}]",
		       "PASS");
	assert_verdict(made, NULL, "'limits': [{'max_gap': '1us'}, {'cpus': '1', 'max_rate': 99}]",
		       "FAIL");
	assert_verdict(made, NULL, "'limits': [{'cpus': '0,2', 'max_gap': '1us'}]",
		       "UNKNOWN: CPU 2: the core has a limit but was not watched");
	made_free(made);
}

static struct made *blinded(int how)
{
	struct made *made = made_new(1);
	struct core *core = made->measurement.cores.items;

	if (how == 0)
		made->evidence.complete = false;
	else if (how == 1)
		core->losses = 1;
	else if (how == 2)
		made->evidence.moment_ns = NS_PER_SEC;
	else if (how == 3)
		made->measurement.facts.types = BIT(EVENT_SWITCH);
	else if (how == 4)
		core->victim_ns = 0;
	else if (how == 5)
		core->unpaired = 1;
	else if (how == 6)
		core->states_latency = true;
	else if (how == 7)
		made->evidence.child_status = 1;
	else
		core->victim = (struct who){ 0 };
	return made;
}

TEST(it_never_passes_blind_but_a_breach_fails_even_so)
{
	static const char *const budgets[] = { "", "'fail_on': 'warning'", GAP_LIMIT,
					       "'limits': [{'max_noise': 1}]",
					       "'limits': [{'max_rate': 1}]" };

	for (int how = 0; how < 9; how++) {
		array_for_each(keys, budgets) {
			struct made *made = blinded(how);

			assert_verdict(made, NULL, *keys, "UNKNOWN");
			/* A warning within the budget must not stand in for having seen all. */
			made_noise(made, 0, "eth1", 1, NS_PER_US, SEVERITY_WARNING);
			assert_verdict(made, NULL, *keys,
				       contains(*keys, "warning") ? "FAIL" : "UNKNOWN");
			made_noise(made, 0, "eth0", 100, 2 * NS_PER_MS, SEVERITY_CRITICAL);
			assert_verdict(made, NULL, *keys, "FAIL");
			made_free(made);
		}
	}
}

TEST(counters_judge_a_rate_and_nothing_else)
{
	struct made *made = made_new(1);

	made->evidence.measurement = NULL;
	made->machine.basis = BASIS_DELTA;
	*made->report->cores.items = (struct core_report){ .graded_noise_ns = UNMEASURED,
							   .graded_max_ns = UNMEASURED,
							   .graded_episodes = 100 };
	assert_verdict(made, NULL, "'limits': [{'max_rate': 10}]", "PASS");
	assert_verdict(made, NULL, "'limits': [{'max_rate': 9}]", "FAIL");
	assert_verdict(made, NULL, GAP_LIMIT, "UNKNOWN: max-gap on CPU 0: there are only counters");
	assert_verdict(made, NULL, "'limits': [{'max_noise': 100}]", "UNKNOWN");
	assert_verdict(made, NULL, "'max_wait': '1s'", "UNKNOWN");
	assert_verdict(made, NULL, "", "UNKNOWN");
	made_free(made);
}

TEST(a_short_window_fails_a_rate_only_if_a_second_would)
{
	struct made *made = made_new(1);

	made->evidence.window_ns = 10 * NS_PER_MS;
	made_noise(made, 0, "eth0", 5, 1000, SEVERITY_INFO);
	assert_verdict(made, NULL, "'limits': [{'max_rate': 4}]", "FAIL");
	assert_verdict(made, NULL, "'limits': [{'max_rate': 5}]", "UNKNOWN");
	assert_verdict(made, NULL, "'limits': [{'max_rate': 5000}]", "UNKNOWN");
	assert_verdict(made, NULL, "'min_duration': '10ms'", "PASS");
	assert_verdict(made, NULL, "'min_duration': '11ms'", "UNKNOWN: min-duration");
	made_free(made);
}

TEST(a_waiver_takes_out_its_finding_until_it_expires)
{
	struct made *made = made_new(1);

	made_noise(made, 0, "ahci", 100, 2 * NS_PER_MS, SEVERITY_CRITICAL);
	made_noise(made, 0, "eth0", 10, 15000, SEVERITY_INFO);
	assert_verdict(made, NULL,
		       "'fail_on': 'warning', 'limits': [{'max_gap': '15us', 'max_rate': 1}], "
		       "'waivers': [{'key': 'device-irq:0:ahci', 'reason': 'r', 'expires': '" TODAY
		       "'}]",
		       "PASS: 3 budgets met on CPU 0 over 10.0 s, with 1 waived");
	assert_verdict(
		made, NULL,
		"'limits': [{'max_gap': '14us'}], 'waivers': [{'key': 'device-irq:0:ahci', 'reason': 'r'}]",
		"FAIL: CPU 0 lost 15.0 us");
	assert_string_equal(made->report->check->judgements.items->finding->subject, "eth0");
	assert_verdict(
		made, NULL,
		"'limits': [{'max_gap': '0ns'}], 'waivers': [{'id': 'device-irq', 'reason': 'r'}]",
		"PASS");
	assert_verdict(made, NULL, "'waivers': [{'key': 'device-irq:0:ahc', 'reason': 'r'}]",
		       "FAIL");
	assert_verdict(made, NULL,
		       "'waivers': [{'id': 'device-irq', 'reason': 'r', 'expires': '2027-01-30'}]",
		       "FAIL");
	assert_string_equal(made->report->notes.items[0],
			    "The waiver of device-irq expired on 2027-01-30.");
	made_free(made);
}

TEST(a_finding_of_two_cores_is_waived_by_the_keys_of_both)
{
	struct made *made = made_new(2);
	struct cpuset cpus = { { 3 } };

	report_add_finding(made->report, "nmi", &cpus, "f")->severity = SEVERITY_CRITICAL;
	assert_verdict(made, NULL, "'waivers': [{'key': 'nmi:0:f', 'reason': 'r'}]", "FAIL");
	assert_verdict(
		made, NULL,
		"'waivers': [{'key': 'nmi:0:f', 'reason': 'r'}, {'key': 'nmi:1:f', 'reason': 'r'}]",
		"PASS");
	made_free(made);
}

TEST(what_the_diagnosis_did_not_count_does_not_undo_a_waiver)
{
	static const unsigned int uncounted[] = { CAUSE_WAKER, CAUSE_BY_VICTIM };

	array_for_each(flag, uncounted) {
		struct made *made = made_new(1);
		struct finding *other = made_noise(made, 0, "eth0", 1000, 15000, SEVERITY_INFO);
		struct core_report *core = made->report->cores.items;

		((struct cause *)other->causes.items[0])->key.flags = *flag;
		core->episodes = core->noise_ns = 0;
		made_noise(made, 0, "ahci", 100, 15000, SEVERITY_INFO);
		assert_verdict(made, NULL, "'limits': [{'max_rate': 1}]", "FAIL");
		assert_string_equal(made->report->check->judgements.items->finding->subject,
				    "ahci");
		assert_verdict(made, NULL,
			       "'limits': [{'max_rate': 1, 'max_noise': 0.001}], "
			       "'waivers': [{'key': 'device-irq:0:ahci', 'reason': 'r'}]",
			       "PASS");
		made_free(made);
	}
}

TEST(a_finding_off_the_watched_cores_fails_too)
{
	struct made *made = made_new(1);
	struct cpuset cpus = cpuset_of(5);

	report_add_finding(made->report, "kworker-wait", &cpus, "f")->severity = SEVERITY_CRITICAL;
	assert_verdict(made, NULL, "", "FAIL: critical kworker-wait on CPU 5");
	assert_verdict(made, NULL, "'fail_on': 'never'", "PASS");
	made_free(made);
}

TEST(a_wait_is_judged_only_if_the_work_was_seen)
{
	struct made *made = made_new(1);

	*vec_push(&made->evidence.focus.works) = "wanted";
	*vec_push(&made->measurement.waits) = (struct work_wait){ "other", .max_ns = NS_PER_SEC };
	assert_verdict(made, NULL, "'max_wait': '1ms'", "UNKNOWN");
	*vec_push(&made->measurement.waits) = (struct work_wait){ "wanted", .max_ns = NS_PER_MS };
	assert_verdict(made, NULL, "'max_wait': '1ms'", "PASS");
	assert_verdict(made, NULL, "'max_wait': '999us'", "FAIL: wanted waited 1.00 ms");
	cpuset_add(&made->measurement.lossy, 9);
	assert_verdict(made, NULL, "'max_wait': '1ms'", "UNKNOWN");
	made_free(made);
}

static struct run *run_of(struct made *made)
{
	struct error err;
	struct run *run = run_from_json("baseline", report_to_json(made->report), &err);

	if (!run)
		fail_msg("%s", err.text);
	made_free(made);
	return run;
}

static struct made *steady(u64 count, u64 gap_ns)
{
	struct made *made = made_new(1);

	made_noise(made, 0, "eth0", count, gap_ns, SEVERITY_INFO);
	return made;
}

TEST(a_baseline_allows_for_variation_and_a_stray_gap)
{
	u64 seed = 3;

	for (int round = 0; round < 200; round++) {
		u64 count = BIT(random_below(&seed, 14)), gap_ns = 1000 << random_below(&seed, 6);
		struct run *baseline = run_of(steady(count, gap_ns));
		struct made *made = steady(count * (70 + random_below(&seed, 70)) / 100,
					   gap_ns * (70 + random_below(&seed, 70)) / 100);

		made_noise(made, 0, "stray", 1, random_below(&seed, NS_PER_MS), SEVERITY_WARNING);
		assert_verdict(made, baseline, "", "PASS");
		made_free(made);
		run_free(baseline);
	}
}

TEST(a_baseline_catches_longer_more_or_heavier_gaps)
{
	static const struct {
		u64 count, gap_ns;
		const char *verdict;
	} faults[] = {
		{ 1, 2000000, "FAIL: CPU 0 lost 2.00 ms at once, over baseline-gap 1.02 ms" },
		{ 50, 200000, "FAIL: CPU 0 lost 0.105%, over baseline-noise 0.026%" },
		{ 300, 100, "FAIL: CPU 0 was interrupted 40/s, over baseline-rate 30/s" },
	};
	struct run *baseline = run_of(steady(100, 5000));
	struct made *made;

	array_for_each(fault, faults) {
		made = steady(100, 5000);
		made_noise(made, 0, "new", fault->count, fault->gap_ns, SEVERITY_WARNING);
		assert_verdict(made, baseline, "", fault->verdict);
		assert_string_equal(made->report->check->judgements.items->finding->subject, "new");
		assert_verdict(made, baseline,
			       "'tolerance': {'gap': '2ms', 'noise': 1, 'rate': 20}", "PASS");
		made_free(made);
	}
	made = made_new(2);
	assert_verdict(made, baseline, "",
		       "UNKNOWN: baseline-gap on CPU 1: the baseline did not watch");
	made_free(made);
	run_free(baseline);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_limit_passes_at_its_value_and_fails_just_under_it),
		cmocka_unit_test(a_later_group_overrides_only_the_limits_that_it_repeats),
		cmocka_unit_test(it_never_passes_blind_but_a_breach_fails_even_so),
		cmocka_unit_test(counters_judge_a_rate_and_nothing_else),
		cmocka_unit_test(a_short_window_fails_a_rate_only_if_a_second_would),
		cmocka_unit_test(a_waiver_takes_out_its_finding_until_it_expires),
		cmocka_unit_test(a_finding_of_two_cores_is_waived_by_the_keys_of_both),
		cmocka_unit_test(what_the_diagnosis_did_not_count_does_not_undo_a_waiver),
		cmocka_unit_test(a_finding_off_the_watched_cores_fails_too),
		cmocka_unit_test(a_wait_is_judged_only_if_the_work_was_seen),
		cmocka_unit_test(a_baseline_allows_for_variation_and_a_stray_gap),
		cmocka_unit_test(a_baseline_catches_longer_more_or_heavier_gaps),
	};

	return cmocka_run_group_tests_name("check", tests, NULL, NULL);
}
