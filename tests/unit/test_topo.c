// SPDX-License-Identifier: GPL-2.0-only
/* topo's picks and the audit agree. */
#include <corenoise/diagnosis/report.h>
#include <corenoise/diagnosis/topo.h>

#include "sysroot.h"
#include "unit.h"

#define BUSY 1000000

static struct cpuset pick(const struct evidence *evidence, u64 count, const char *near)
{
	struct cpuset cpus = { 0 };
	struct topo topo;
	struct error err;

	topo_init(&topo, evidence);
	assert_int_equal(topo_pick(&topo, &evidence->machine->online, count, near, &err), 0);
	vec_for_each(each, &topo.picks)
		cpuset_add(&cpus, each->cpu);
	topo_free(&topo);
	return cpus;
}

static bool says_keep_off(struct evidence *evidence, struct cpuset cpus)
{
	struct report *report;
	bool says = false;

	evidence->focus.strict = cpus;
	report = audit(evidence);
	vec_for_each_ptr(finding, &report->findings)
		says |= streq(finding->id, "first-core") && finding->fixes.len;
	report_free(report);
	return says;
}

static void start(struct evidence *evidence, struct root *root, const struct cpuset *isolated)
{
	root_put(root, "/proc/cmdline", "ro", -1);
	root_put(root, SYS_CPU "/isolated", cpu_list(isolated).text, -1);
	root_put(root, SYS_CPU "/nohz_full", "", -1);
	evidence_init(evidence);
	evidence->machine = machine_read(root, NULL);
}

TEST(irqs_that_can_leave_count_for_less_than_being_first)
{
	struct root *root = sysroot_tuned();
	struct evidence evidence;

	root_put(root, SYS_CPU "/online", "0-1", -1);
	sysroot_irq(root, 30, "eth0", 1, 0, BUSY);
	start(&evidence, root, &(struct cpuset){ 0 });
	assert_true(cpuset_equal((struct cpuset[]){ pick(&evidence, 1, NULL) },
				 (struct cpuset[]){ cpuset_of(1) }));
	assert_true(says_keep_off(&evidence, cpuset_of(0)));
	evidence_free(&evidence);
}

TEST(the_audit_never_says_to_keep_off_what_topo_picks)
{
	int first_cores_picked = 0;
	u64 seed = 7;

	for (int round = 0; round < 200; round++) {
		struct cpuset isolated = { 0 }, picks, firsts;
		struct root *root = sysroot_tuned();
		struct evidence evidence;

		sysroot_irq(root, 20, "eth0", 0, random_below(&seed, 2), 1);
		for (int cpu = 0; cpu < SYSROOT_CPUS; cpu++) {
			if (!random_below(&seed, 3))
				cpuset_add(&isolated, cpu);
			if (!random_below(&seed, 3))
				sysroot_irq(root, 30 + cpu, cpu % 2 ? "nvme0q1" : "sata", cpu, 0,
					    BUSY);
			if (!random_below(&seed, 6))
				sysroot_thread(root,
					       (struct fake_thread){
						       100 + cpu, .comm = "app",
						       .cpus = label_printf("%d", cpu).text });
		}
		start(&evidence, root, &isolated);
		picks = pick(&evidence, 1 + round % 5, round % 3 ? NULL : "eth0");
		firsts = machine_first_cores(evidence.machine);
		first_cores_picked += cpuset_intersects(&picks, &firsts);
		assert_false(says_keep_off(&evidence, picks));
		evidence_free(&evidence);
	}
	assert_true(first_cores_picked > 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(irqs_that_can_leave_count_for_less_than_being_first),
		cmocka_unit_test(the_audit_never_says_to_keep_off_what_topo_picks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
