// SPDX-License-Identifier: GPL-2.0-only
/* The budget file. What it refuses is in tests/cli/check.test. */
#include "unit.h"

#include <stdio.h>

#include <corenoise/compare/budget.h>

TEST(the_first_version_opens_whole)
{
	FILE *file = fopen("tests/fuzz/seeds/budget/version-1.json", "r");
	struct budget budget;
	struct limits *limits;
	struct error err;
	char text[4096];

	if (!file)
		fail_msg("the fixture is missing");
	budget_init(&budget);
	if (budget_parse(&budget, text, fread(text, 1, sizeof(text), file), &err))
		fail_msg("%s", err.text);
	fclose(file);
	limits = budget.limits.items;
	assert_int_equal(budget.limits.len, 2);
	assert_true(cpuset_empty(&limits[0].cpus) && limits[0].max_gap_ns == 1e6 &&
		    limits[0].max_rate < 0);
	assert_string_equal(format_cpus(&limits[1].cpus).text, "CPUs 2-3,8");
	assert_true(limits[1].max_gap_ns == 20e3 && limits[1].max_noise_percent == 0.01 &&
		    limits[1].max_rate == 100);
	assert_true(budget.max_wait_ns == 500e3 && budget.min_duration_ns == 90e9);
	assert_int_equal(budget.fail_on, SEVERITY_WARNING);
	assert_string_equal(format_cpus(&budget.isolated).text, "CPUs 2-3");
	assert_true(string_vec_has(&budget.works, "flush_to_ldisc"));
	assert_true(string_vec_has(&budget.expects, "irq:eth0") &&
		    string_vec_has(&budget.expects, "softirq:NET_RX"));
	assert_int_equal(budget.waivers.len, 2);
	assert_string_equal(budget.waivers.items[0].id, "tick-running");
	assert_string_equal(budget.waivers.items[1].key, "device-irq:2:ahci");
	assert_string_equal(budget.waivers.items[1].reason, "moves next week");
	assert_string_equal(budget.waivers.items[1].expires, "2027-01-31");
	assert_true(budget.tolerance.factor == 1.5 && budget.tolerance.gap_ns == 100e3 &&
		    budget.tolerance.noise_percent == 0.05 && budget.tolerance.rate == 20);
	budget_free(&budget);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_first_version_opens_whole) };

	return cmocka_run_group_tests_name("budget", tests, NULL, NULL);
}
