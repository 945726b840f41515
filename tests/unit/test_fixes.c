// SPDX-License-Identifier: GPL-2.0-only
/* From changes to shell, and from a report's fixes to the steps of a plan. */
#include <corenoise/diagnosis/placement.h>

#include "diagnosis/finding.h"
#include "made_report.h"
#include "unit.h"

static struct made *made;
static struct finding_ctx ctx;

static int set_up(void **state __unused)
{
	made = made_new(1);
	ctx = finding_ctx(made->report, "test");
	return 0;
}

static int tear_down(void **state __unused)
{
	made_free(made);
	return 0;
}

static struct fix *start(const char *subject)
{
	open_finding(&ctx, NULL, subject);
	return add_fix(&ctx, "it helps");
}

static void assert_shell(struct fix *fix, const char *command, const char *undo)
{
	render_fix(made->report, fix);
	assert_string_equal(fix->command ?: "(none)", command);
	assert_string_equal(fix->undo ?: "(none)", undo);
}

TEST(each_kind_has_its_command_and_its_undo)
{
	static const struct cpuset cpus = { { 0x1f6 } };
	static const struct {
		const char *command, *undo;
		struct fix_change change;
	} cases[] = {
		{ "echo 'a b' > '/sys/$x'",
		  "echo '' > '/sys/$x'",
		  { SET_FILE, "/sys/$x", "a b", .old = "" } },
		{ "echo 1 > /sys/x", "(none)", { SET_FILE, "/sys/x", .value = "1" } },
		{ "for cpu in 1 2 $(seq 4 8); do echo '`x`' > \"/sys/cpu$cpu/x\"; done",
		  "(none)",
		  { SET_CPU_FILES, "/sys/cpu*/x", "`x`", .cpus = &cpus } },
		{ "echo 0 > /proc/irq/9/smp_affinity_list",
		  "echo 2-3 > /proc/irq/9/smp_affinity_list",
		  { SET_IRQ_AFFINITY, "acpi", "0", "2-3", .id = 9 } },
		{ "taskset -pc 0 7",
		  "taskset -pc 0-3 7",
		  { SET_THREAD_AFFINITY, "app", "0", "0-3", .id = 7 } },
		{ "chrt -o -p 0 7",
		  "chrt -r -p 50 7",
		  { SET_THREAD_POLICY, "app", "o:0", "r:50", .id = 7 } },
		{ "kill -STOP 7",
		  "kill -CONT 7",
		  { SET_PROCESS_STATE, "app", "STOP", "CONT", .id = 7 } },
		{ "systemctl stop a",
		  "systemctl start a",
		  { SET_SERVICE, "a", "stop", .old = "start" } },
		{ "ethtool -L 'e;0' combined 2",
		  "ethtool -L 'e;0' combined 8",
		  { SET_NIC_CHANNELS, "e;0", "2", .old = "8" } },
		{ "ethtool -L e rx 2",
		  "ethtool -L e rx 8",
		  { SET_NIC_RX_CHANNELS, "e", "2", .old = "8" } },
		{ "taskset -apc 0 7", "(none)", { SET_PROCESS_AFFINITY, "app", "0", .id = 7 } },
		{ "systemctl set-property --runtime a.service AllowedCPUs=0",
		  "systemctl set-property --runtime a.service AllowedCPUs=3",
		  { SET_UNIT_CPUS, "a.service", "0", .old = "3" } },
		{ "swapoff /a", "swapon /a", { SET_SWAP, "/a", "off", .old = "on" } },
		{ "swapoff /dev/zram0",
		  "swapon -p 100 /dev/zram0",
		  { SET_SWAP, "/dev/zram0", "off", .old = "100" } },
	};

	array_for_each(each, cases) {
		start(NULL);
		assert_shell(add_change(&ctx, each->change), each->command, each->undo);
	}
}

TEST(changes_go_together_as_the_fix_says)
{
	struct fix *fix = start(NULL);

	change_file(&ctx, "/a", "1", "0");
	change_file(&ctx, "/b", "1", "2");
	assert_shell(fix, "echo 1 > /a && echo 1 > /b", "echo 2 > /b && echo 0 > /a");
	fix->join = JOIN_APART;
	assert_shell(fix, "echo 1 > /a; echo 1 > /b", "echo 0 > /a; echo 2 > /b");

	start(NULL)->join = JOIN_IRQS;
	change(&ctx, SET_IRQ_AFFINITY, "a", "0", "2", 8);
	assert_shell(change(&ctx, SET_IRQ_AFFINITY, "b", "0", NULL, 9),
		     "for irq in 8 9; do echo 0 > /proc/irq/$irq/smp_affinity_list; done",
		     "(none)");
}

TEST(boot_parameters_go_in_the_text)
{
	struct fix *fix = start(NULL);

	change_boot(&ctx, "skew_tick", "1");
	change_boot_list(&ctx, "nohz_full", NULL, &(struct cpuset){ { 0xc } });
	close_findings(made->report, 0);
	assert_shell(fix, "(none)", "(none)");
	assert_true(fix->reboot);
	assert_string_equal(fix->text, "boot with nohz_full=2-3 skew_tick=1: it helps");
}

TEST(a_setting_has_its_risk_whoever_writes_it)
{
	start(NULL);
	assert_null(change_tunable(&ctx, VMSTAT_INTERVAL)->risk);
	start(NULL);
	assert_true(contains(change_file(&ctx, FAIR_SERVER "/cpu3/runtime", "0", NULL)->risk,
			     "starves"));
}

TEST(only_the_first_finding_sets_a_target_in_a_plan)
{
	struct strbuf taken = { 0 };
	struct plan plan;

	start("a");
	change_file(&ctx, "/x", "1", "0");
	change_file(&ctx, "/y", "1", "0");
	start("b");
	change_file(&ctx, "/z", "2", "0");
	change_file(&ctx, "/x", "2", "0");
	start("c");
	change(&ctx, SET_THREAD_AFFINITY, "app", "0", "3", 7);
	start("d");
	change(&ctx, SET_THREAD_AFFINITY, "app", "1", "3", 7);
	start("e");
	change(&ctx, SET_THREAD_AFFINITY, "app", "1", "3", 8);
	start("f");
	start("g")->join = JOIN_APART;
	change_file(&ctx, "/x", "1", "0");
	change_file(&ctx, "/z", "3", "0");
	start("h");
	ctx.finding->expected = true;
	close_findings(made->report, 0);

	plan_select(&plan, made->report);
	vec_for_each(step, &plan.steps)
		strbuf_puts(&taken, step->finding->subject);
	assert_string_equal(strbuf_text(&taken), "acefg");
	strbuf_free(&taken);
	plan_free(&plan);
}

TEST(a_risky_fix_does_not_stand_in_for_a_safe_one)
{
	struct plan plan;

	start("a");
	change_file(&ctx, "/x", "2", "0")->risk = "some";
	ctx.finding->severity = SEVERITY_CRITICAL;
	start("b");
	change_file(&ctx, "/x", "1", "0");
	close_findings(made->report, 0);
	plan_select(&plan, made->report);
	assert_int_equal(plan.steps.len, 1);
	assert_string_equal(plan.steps.items->finding->subject, "b");
	plan_free(&plan);
}

TEST(a_fix_stays_whole_and_takes_the_cpus_that_were_chosen_first)
{
	const struct plan_step *second;
	struct plan plan;

	start("a");
	change(&ctx, SET_IRQ_AFFINITY, "ahci", "1", "3", 9);
	start("b");
	change(&ctx, SET_IRQ_AFFINITY, "ahci", "0-1", "3", 9);
	change_file(&ctx, "/x", "0", "1");
	close_findings(made->report, 0);
	plan_select(&plan, made->report);
	assert_int_equal(plan.steps.len, 2);
	second = &plan.steps.items[1];
	assert_int_equal(second->changes.len, 2);
	assert_string_equal(second->changes.items->value, "1");
	plan_free(&plan);
}

TEST(what_would_change_nothing_is_not_offered)
{
	start("a");
	change_file(&ctx, "/x", "1", "1");
	add_fix(&ctx, "a mask");
	change_mask(&ctx, "/y", &(struct cpuset){ { 3 } }, "00000000,00000003");
	add_fix(&ctx, "half of it");
	change_file(&ctx, "/x", "1", "1");
	change_file(&ctx, "/z", "1", "0");
	close_findings(made->report, 0);
	assert_int_equal(ctx.finding->fixes.len, 1);
	assert_string_equal(ctx.finding->fixes.items->command, "echo 1 > /z");
}

#define FIX_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIX_TEST(each_kind_has_its_command_and_its_undo),
		FIX_TEST(changes_go_together_as_the_fix_says),
		FIX_TEST(boot_parameters_go_in_the_text),
		FIX_TEST(a_setting_has_its_risk_whoever_writes_it),
		FIX_TEST(only_the_first_finding_sets_a_target_in_a_plan),
		FIX_TEST(a_risky_fix_does_not_stand_in_for_a_safe_one),
		FIX_TEST(a_fix_stays_whole_and_takes_the_cpus_that_were_chosen_first),
		FIX_TEST(what_would_change_nothing_is_not_offered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
