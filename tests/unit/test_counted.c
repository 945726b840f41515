// SPDX-License-Identifier: GPL-2.0-only
/* Findings from two snapshots of the counters, with no trace. */
#include "scene.h"

static struct root *roots[2];

/* Each row is a label, then what it grows by on CPU 3, then its name. */
struct row {
	const char *id;
	u64 growth;
	const char *name;
};

static void put_table(const char *path, const struct row *rows)
{
	for (int after = 0; after < 2; after++) {
		struct strbuf table = { 0 };

		strbuf_puts(&table, "  CPU0 CPU1 CPU2 CPU3\n");
		for (const struct row *row = rows; row->id; row++)
			strbuf_printf(&table, "%s: 7 7 7 %llu %s\n", row->id,
				      7 + after * row->growth, row->name ?: "");
		root_put(roots[after], path, table.text, 0444);
		strbuf_free(&table);
	}
}

#define INTERRUPTS(...) put_table("/proc/interrupts", (const struct row[]){ __VA_ARGS__, { 0 } })
#define SOFTIRQS(...) put_table("/proc/softirqs", (const struct row[]){ __VA_ARGS__, { 0 } })

static void snapshots(int forced_switches)
{
	scene_trace();
	for (int after = 0; after < 2; after++) {
		roots[after] = sysroot_tuned();
		root_put(roots[after], "/proc/uptime", after ? "1010.00 1" : "1000.00 1", 0444);
		sysroot_thread(roots[after],
			       (struct fake_thread){ .pid = 500,
						     .comm = "app",
						     .cpus = "3",
						     .state = 'R',
						     .last_cpu = 3,
						     .ticks = after * 1000,
						     .switches = after * forced_switches });
	}
	INTERRUPTS({ "LOC", 0, "Local timer interrupts" });
}

static enum verdict judge(void)
{
	struct evidence *evidence = &scene.evidence;
	struct error err;

	evidence_init(evidence);
	evidence->engine = ENGINE_COUNTERS;
	evidence->machine = machine_read(roots[0], roots[1]);
	evidence->window_ns = evidence->machine->interval_ns;
	assert_int_equal(focus_choose(&evidence->focus, &(struct request){ .cpu_list = "3" },
				      evidence->machine, NULL, &err),
			 0);
	scene.report = diagnose(evidence);
	return scene.report->cores.items[0].verdict;
}

TEST(only_no_interrupt_at_all_is_quiet)
{
	snapshots(0);
	INTERRUPTS({ "40", 0, "PCI-MSI 1-edge eth0" }, { "LOC", 0, "" }, { "RES", 0, "" },
		   { "CAL", 0, "" }, { "TLB", 0, "" });
	assert_int_equal(judge(), VERDICT_QUIET);
	scene_free(NULL);

	/* One row is no proof. */
	snapshots(0);
	assert_int_equal(judge(), VERDICT_UNKNOWN);
	scene_free(NULL);

	snapshots(0);
	INTERRUPTS({ "40", 3, "PCI-MSI 1-edge eth0" });
	assert_int_equal(judge(), VERDICT_UNKNOWN);
	assert_string_equal(scene_findings(), "device-irq:3:eth0/info");
	assert_int_equal(finding_at(0)->total_ns, UNMEASURED);
}

TEST(counts_are_at_most_a_warning)
{
	snapshots(0);
	INTERRUPTS({ "CAL", 90000000, "Function call interrupts" }, { "TLB", 2, "TLB shootdowns" });
	assert_int_equal(judge(), VERDICT_NOISY);
	assert_string_equal(scene_findings(), "cal-storm:3/warning tlb-shootdown:3/info");
	assert_true(finding_at(0)->inferred);
}

TEST(shootdowns_are_not_also_a_storm)
{
	snapshots(0);
	INTERRUPTS({ "CAL", 5000, "Function call interrupts" }, { "TLB", 5000, "TLB shootdowns" });
	judge();
	assert_string_equal(scene_findings(), "tlb-shootdown:3/warning");
}

TEST(an_old_kernel_has_taken_shootdowns_out_of_the_calls)
{
	snapshots(0);
	root_put(roots[1], "/proc/sys/kernel/osrelease", "3.10.0-1160.el7.x86_64", 0444);
	INTERRUPTS({ "CAL", 9000, "Function call interrupts" }, { "TLB", 6000, "TLB shootdowns" });
	judge();
	assert_string_equal(scene_findings(), "cal-storm:3/warning tlb-shootdown:3/warning");
	assert_int_equal(finding_at(0)->count, 9000);
}

TEST(calls_that_bring_block_work_are_completions)
{
	snapshots(0);
	INTERRUPTS({ "CAL", 5100, "Function call interrupts" });
	SOFTIRQS({ "HI", 0, NULL }, { "BLOCK", 5000, NULL });
	judge();
	assert_string_equal(scene_findings(), "block-completion:3/warning");
}

TEST(forced_switches_point_to_the_other_runnable_task)
{
	snapshots(2000);
	sysroot_thread(
		roots[1],
		(struct fake_thread){
			.pid = 600, .comm = "batch", .cpus = "0-15", .state = 'R', .last_cpu = 3 });
	judge();
	assert_string_equal(scene_findings(), "task-preemption:3:batch/warning");
	scene_free(NULL);

	snapshots(2000);
	judge();
	assert_string_equal(scene_findings(), "unattributed:3:preempted/warning");
}

TEST(steal_time_is_graded_by_its_share)
{
	snapshots(0);
	root_put(roots[0], "/proc/stat", "cpu3 100 0 0 0 0 0 0 5 0 0\n", 0444);
	root_put(roots[1], "/proc/stat", "cpu3 1070 0 0 0 0 0 0 35 0 0\n", 0444);
	judge();
	assert_string_equal(scene_findings(), "steal-time:3/critical");
	assert_int_equal(finding_at(0)->total_ns, 300 * NS_PER_MS);
}

static bool blames_polling(const char *boot_line, const char *times)
{
	scene_free(NULL);
	snapshots(0);
	root_put(roots[1], "/proc/cmdline", boot_line, 0444);
	root_put(roots[0], "/proc/stat", "cpu3 0 0 0 0\n", 0444);
	root_put(roots[1], "/proc/stat", times, 0444);
	INTERRUPTS({ "LOC", 10000, "Local timer interrupts" });
	judge();
	assert_string_equal(finding_at(0)->id, "tick-running");
	return mentions(finding_at(0), "idle=poll");
}

TEST(polling_keeps_the_tick_only_on_a_core_that_idles)
{
	assert_true(blames_polling("nohz_full=3 idle=poll", "cpu3 100 0 0 900\n"));
	assert_false(blames_polling("nohz_full=3 idle=poll", "cpu3 1000 0 0 0\n"));
	assert_false(blames_polling("nohz_full=3 idle=halt", "cpu3 100 0 0 900\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE(only_no_interrupt_at_all_is_quiet),
		SCENE(counts_are_at_most_a_warning),
		SCENE(shootdowns_are_not_also_a_storm),
		SCENE(an_old_kernel_has_taken_shootdowns_out_of_the_calls),
		SCENE(calls_that_bring_block_work_are_completions),
		SCENE(forced_switches_point_to_the_other_runnable_task),
		SCENE(steal_time_is_graded_by_its_share),
		SCENE(polling_keeps_the_tick_only_on_a_core_that_idles),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
