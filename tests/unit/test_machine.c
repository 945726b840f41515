// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "sysroot.h"
#include "unit.h"

#define assert_cpus(set, list) assert_string_equal(cpu_list(set).text, list)

TEST(topology_and_housekeeping)
{
	struct machine *machine = machine_read(sysroot_tuned(), NULL);
	const struct cpu *cpu = machine_cpu(machine, 13);
	struct cpuset protect = cpuset_of(1), cpus;

	assert_true(cpu->socket == 1 && cpu->core == 1 && cpu->node == 1 && cpu->llc == 1);
	assert_true(cpu->core_leader == 5 && cpu->socket_leader == 4 && cpu->llc_leader == 4);
	assert_int_equal(cpu->idle_states.items[0].exit_latency_ns, 170000);
	assert_cpus(&machine->isolated, SYSROOT_ISOLATED);
	cpus = machine_siblings(machine, 13);
	assert_cpus(&cpus, "5");
	cpus = machine_first_cores(machine);
	assert_cpus(&cpus, "0,4,8,12");
	cpus = machine_housekeeping(machine, &protect);
	assert_cpus(&cpus, "0,4-5,8,12-13");
	cpus = machine_housekeeping(machine, &machine->online);
	assert_cpus(&cpus, "0-1,4-5,8-9,12-13");
	machine_free(machine);
}

TEST(nothing_and_a_lone_table_are_machines_too)
{
	struct machine *machine = machine_read(NULL, NULL);
	struct root *root = root_new();

	assert_true(machine->basis == BASIS_NONE && !machine_knows_isolation(machine));
	machine_free(machine);
	root_put(root, "/proc/softirqs", "CPU0 CPU1 CPU2\nTIMER: 4 5 0\n", -1);
	machine = machine_read(root, NULL);
	assert_cpus(&machine->online, "0-1");
	assert_int_equal(machine->basis, BASIS_SINCE_BOOT);
	assert_int_equal(machine_cpu(machine, 1)->socket, -1);
	machine_free(machine);
}

TEST(the_boot_line_is_a_request_and_sysfs_the_result)
{
	const char *line =
		"tuned.non_isolcpus=3 isolcpus=nohz,domain,4-N rcu-nocbs=\"1\" a=1 a -- isolcpus=1";
	struct root *root = sysroot_tuned(), *copy = root_new();
	struct machine *machine;

	root_put(root, "/proc/cmdline", line, -1);
	machine = machine_read(root, NULL);
	assert_cpus(&machine->boot.isolcpus, "4-15");
	assert_cpus(&machine->boot.rcu_nocbs, "1");
	assert_cpus(&machine->boot.tuned_housekeeping, "0-1");
	assert_cpus(&machine->domain_isolated, SYSROOT_ISOLATED);
	assert_string_equal(machine_boot_parameter(machine, "a"), "");
	machine_free(machine);
	root_put(copy, "/proc/cmdline", line, -1);
	root_put(copy, SYS_CPU "/online", "0-7", -1);
	machine = machine_read(copy, NULL);
	assert_cpus(&machine->nohz_full, "4-7");
	machine_free(machine);
}

TEST(cpusets_of_both_versions_isolate)
{
	struct root *root = sysroot_tuned();
	struct machine *machine;

	root_put(root, "/sys/fs/cgroup/a/cpuset.cpus.partition", "root\n", -1);
	root_put(root, "/sys/fs/cgroup/a/b/cpuset.cpus.partition", "isolated\n", -1);
	root_put(root, "/sys/fs/cgroup/a/b/cpuset.cpus.effective", "5\n", -1);
	root_put(root, "/sys/fs/cgroup/c/cpuset.cpus.partition", "isolated invalid (no)\n", -1);
	root_put(root, "/sys/fs/cgroup/c/cpuset.cpus", "4\n", -1);
	root_put(root, "/sys/fs/cgroup/cpuset/cpuset.sched_load_balance", "0\n", -1);
	root_put(root, "/sys/fs/cgroup/cpuset/rest/cpuset.sched_load_balance", "1\n", -1);
	root_put(root, "/sys/fs/cgroup/cpuset/rest/cpuset.cpus", "0-8,10-15\n", -1);
	machine = machine_read(root, NULL);
	assert_cpus(&machine->partition_isolated, "5,9");
	machine_free(machine);
}

static struct root *snapshot(int step)
{
	struct root *root = sysroot_tuned();

	root_put(root, "/proc/uptime", step ? "1002.50 1" : "1000.00 1", -1);
	root_put(root, "/proc/stat",
		 step ? "cpu2 30 0 0 100 0 5 5 7\n" : "cpu2 10 0 0 50 0 0 0 4\n", -1);
	root_put(root, "/sys/fs/cgroup/app/cpu.max", "5000 100000\n", -1);
	root_put(root, "/sys/fs/cgroup/app/x/cpu.max", "max 100000\n", -1);
	root_put(root, "/sys/fs/cgroup/app/cpu.stat",
		 step ? "throttled_usec 90\n" : "throttled_usec 40\n", -1);
	sysroot_irq(root, 30, "eth0", 2, 0, 100 + 25 * step);
	sysroot_thread(root, (struct fake_thread){ 50, 51, "a) R (b", step ? "3" : "2", "0::/app/x",
						   .fifo_priority = 7, .ticks = 100 + 20 * step,
						   .switches = 4 * step });
	sysroot_thread(root,
		       (struct fake_thread){ 60, .comm = "reused", .start = step, .ticks = step });
	sysroot_thread(root, (struct fake_thread){ 70 + step, .comm = "brief", .kernel = true });
	return root;
}

TEST(two_snapshots_give_the_interval)
{
	struct machine *machine = machine_read(snapshot(0), snapshot(1));
	const struct thread *thread = machine_thread(machine, 51);
	const struct cpu *cpu = machine_cpu(machine, 2);

	assert_int_equal(machine->basis, BASIS_DELTA);
	assert_int_equal(machine->interval_ns, 2500 * NS_PER_MS);
	assert_int_equal(counter_total(machine->interrupts, machine_irq(machine, 30)->row), 25);
	assert_true(cpu->busy_ns == 300 * NS_PER_MS && cpu->steal_ns == 30 * NS_PER_MS);
	assert_int_equal(cpu->interrupt_ns, 100 * NS_PER_MS);
	assert_string_equal(thread->comm, "a) R (b");
	assert_true(thread->pid == 50 && thread->policy == POLICY_FIFO && thread->rt_priority == 7);
	assert_true(thread->cpu_ns == 200 * NS_PER_MS && thread->forced_switches == 4 &&
		    thread->nice == -5);
	assert_cpus(&thread->affinity, "3");
	assert_string_equal(thread->quota->quota_path, "/sys/fs/cgroup/app/cpu.max");
	assert_int_equal(thread->quota->throttled_ns, 50 * NS_PER_US);
	assert_true(machine_thread(machine, 60)->cpu_ns == UNMEASURED);
	assert_true(machine_thread(machine, 70)->kernel && machine_thread(machine, 71)->bound);
	machine_free(machine);
}

TEST(a_reboot_between_them_leaves_the_second)
{
	struct machine *machine = machine_read(snapshot(1), snapshot(0));

	assert_int_equal(machine->basis, BASIS_SINCE_BOOT);
	assert_int_equal(counter_total(machine->interrupts, machine_irq(machine, 30)->row), 100);
	assert_null(machine_thread(machine, 71));
	machine_free(machine);
}

TEST(modes_tell_managed_irqs_only_where_they_differ)
{
	struct root *root = sysroot_tuned();
	struct machine *machine;

	sysroot_irq(root, 30, "nvme0q1", 2, 0, 1);
	sysroot_irq(root, 31, "nvme0q0", 2, 0, 1);
	machine = machine_read(root, NULL);
	assert_true(machine_irq(machine, 30)->managed == PROBABLY &&
		    machine_irq(machine, 31)->managed == UNKNOWN);
	machine_free_keeping_roots(machine);
	root_put(root, "/proc/irq/30/smp_affinity_list", "2\n", 0444);
	machine = machine_read(root, NULL);
	assert_true(machine_irq(machine, 30)->managed == YES &&
		    machine_irq(machine, 31)->managed == NO);
	machine_free(machine);
}

static int check_harmless(void *context __unused, const char *path, const char *content __unused,
			  int mode __unused)
{
	static const char *const endings[] = { "cpuinfo",      "_cur_freq", "energy_perf_bias",
					       "stat_refresh", "maps",	    "environ",
					       "serial",       "uuid" };

	array_for_each(ending, endings)
		assert_false(ends_with(path, *ending));
	assert_true(!ends_with(path, "cmdline") || streq(path, "/proc/cmdline"));
	return 0;
}

TEST(this_machine_replays_from_what_was_remembered)
{
	struct root *before = root_live(), *after = root_live();
	struct machine *machine = machine_read(before, NULL), *replayed;
	int_vec tids = { 0 };
	char *live, *replay;

	*vec_push(&tids) = getpid();
	machine_sample(before, machine, &tids);
	machine_sample(after, machine, &tids);
	machine_free_keeping_roots(machine);
	machine = machine_read(before, after);
	assert_string_equal(machine_thread(machine, getpid())->comm, "test_machine");
	assert_true(machine_thread(machine, getpid())->cpu_ns < NS_PER_SEC);
	replayed = machine_read(copy_root(before), copy_root(after));
	live = describe_machine(machine);
	replay = describe_machine(replayed);
	assert_string_equal(live, replay);
	root_walk(before, check_harmless, NULL);
	free(live);
	free(replay);
	vec_free(&tids);
	machine_free(machine);
	machine_free(replayed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(topology_and_housekeeping),
		cmocka_unit_test(nothing_and_a_lone_table_are_machines_too),
		cmocka_unit_test(the_boot_line_is_a_request_and_sysfs_the_result),
		cmocka_unit_test(cpusets_of_both_versions_isolate),
		cmocka_unit_test(two_snapshots_give_the_interval),
		cmocka_unit_test(a_reboot_between_them_leaves_the_second),
		cmocka_unit_test(modes_tell_managed_irqs_only_where_they_differ),
		cmocka_unit_test(this_machine_replays_from_what_was_remembered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
