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
		{ "swapoff -a", "swapon -a", { SET_SWAP, NULL, "off", .old = "on" } },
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
	change_boot(&ctx, "nohz_full", "2-3");
	assert_shell(fix, "(none)", "(none)");
	assert_true(fix->reboot);
	assert_string_equal(fix->text, "boot with skew_tick=1 nohz_full=2-3: it helps");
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
	change_file(&ctx, "/x", "3", "0");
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

#define FIX_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIX_TEST(each_kind_has_its_command_and_its_undo),
		FIX_TEST(changes_go_together_as_the_fix_says),
		FIX_TEST(boot_parameters_go_in_the_text),
		FIX_TEST(a_setting_has_its_risk_whoever_writes_it),
		FIX_TEST(only_the_first_finding_sets_a_target_in_a_plan),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
