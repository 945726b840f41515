// SPDX-License-Identifier: GPL-2.0-only
/* Each fault, alone on a well tuned machine, gives its own finding and no other. */
#include <corenoise/diagnosis/report.h>

#include "sysroot.h"
#include "unit.h"

#define SYSCTL "/proc/sys/kernel/"
#define TUNING " skew_tick=1 tsc=reliable rcupdate.rcu_normal_after_boot=1"
#define BOOT "isolcpus=managed_irq,domain," SYSROOT_ISOLATED " nohz_full=" SYSROOT_ISOLATED
#define C6_ON                                               \
	{                                                   \
		SYS_CPU "/cpu3/cpuidle/state1/disable", "0" \
	}
#define SPINNER(id, cpu)                                                         \
	{                                                                        \
		id, .comm = "spin", .cpus = #cpu, .state = 'R', .last_cpu = cpu, \
		    .fifo_priority = 1                                           \
	}

static const struct fault {
	const char *ids; /* all that are found, in order; a warning has a ! */
	const char *files[4][2];
	struct fake_thread threads[2];
	const char *irq;	    /* a handler on CPU 2 */
	bool tied;		    /* it is read-only, and no MSI */
	const char *protect;	    /* as by -c */
	const char *command, *undo; /* of the first finding's first runnable fix */
} faults[] = {
	{ "", .threads = { { 5, .comm = "app", .cpus = "2", .state = 'R', .last_cpu = 2 } } },
	{ "boot-not-granted! rcu-not-offloaded", .files = { { SYS_CPU "/nohz_full", "(null)" } } },
	{ "boot-not-granted! not-isolated", .files = { { SYS_CPU "/isolated", "" } } },
	{ "not-isolated!",
	  .files = { { "/sys/fs/cgroup/a/cpuset.cpus.partition", "isolated invalid (x)" } } },
	{ "not-isolated", .files = { { "/proc/cmdline", "ro" },
				     { SYS_CPU "/isolated", "" },
				     { SYS_CPU "/nohz_full", "" } } },
	{ "no-nohz-full rcu-not-offloaded",
	  .files = { { "/proc/cmdline", TUNING }, { SYS_CPU "/nohz_full", "" } } },
	{ "boot-tuning", .files = { { "/proc/cmdline", BOOT } } },
	{ "mitigations-off", .files = { { "/proc/cmdline", BOOT TUNING " mitigations=off" } } },
	{ "no-housekeeping rcu-not-offloaded", .protect = "0-15" },
	{ "first-core", .protect = "4,12",
	  .files = { { SYS_CPU "/isolated", "2-4,6-7,10-12,14-15" },
		     { SYS_CPU "/nohz_full", "2-4,6-7,10-12,14-15" },
		     { "/proc/irq/default_smp_affinity", "3" },
		     { "/sys/devices/virtual/workqueue/cpumask", "3" } } },
	{ "smt-shared", .files = { { "/proc/cmdline", TUNING },
				   { SYS_CPU "/isolated", "2" },
				   { SYS_CPU "/nohz_full", "2" } } },
	{ "cpu-governor", .files = { { SYS_CPU "/cpu3/cpufreq/scaling_governor", "powersave" } },
	  .command = "for cpu in 3; do echo performance > \"" SYS_CPU
		     "/cpu$cpu/cpufreq/scaling_governor\"; done" },
	{ "", .files = { { SYS_CPU "/cpu0/cpufreq/scaling_governor", "powersave" } } },
	{ "idle-states", .files = { C6_ON } },
	{ "idle-states", .files = { C6_ON,
				    { SYS_CPU "/cpu3/cpuidle/state1/usage", "9000000000" },
				    { "/dev/cpu_dma_latency", "170" },
				    { SYS_CPU "/cpu3/power/pm_qos_resume_latency_us", "0" } } },
	{ "", .files = { C6_ON, { SYS_CPU "/cpu3/cpuidle/state1/usage", "0" } } },
	{ "", .files = { C6_ON, { "/dev/cpu_dma_latency", "3" } } },
	{ "", .files = { C6_ON, { SYS_CPU "/cpu3/power/pm_qos_resume_latency_us", "n/a" } } },
	{ "", .files = { C6_ON, { SYS_CPU "/cpu3/power/pm_qos_resume_latency_us", "20" } } },
	{ "clocksource",
	  .files = { { "/sys/devices/system/clocksource/clocksource0/current_clocksource",
		       "hpet" } } },
	{ "virtual-machine", .files = { { "/sys/class/dmi/id/sys_vendor", "QEMU" } } },
	{ "irq-affinity", .irq = "eth0",
	  .command = "echo 0-1,4-5,8-9,12-13 > /proc/irq/30/smp_affinity_list",
	  .undo = "echo 2 > /proc/irq/30/smp_affinity_list" },
	{ "", .irq = "nvme0q3" },
	{ "managed-irq", .irq = "nvme0q3", .files = { { "/proc/cmdline", TUNING } } },
	{ "unmovable-irq", .irq = "uart", .tied = true, .files = { { "/proc/cmdline", TUNING } } },
	{ "irq-default-affinity", .files = { { "/proc/irq/default_smp_affinity", "000f" } },
	  .command = "echo 3 > /proc/irq/default_smp_affinity",
	  .undo = "echo 000f > /proc/irq/default_smp_affinity" },
	{ "", .threads = { { 5, .comm = "irqbalance" } } },
	{ "irqbalance", .threads = { { 5, .comm = "irqbalance" } },
	  .files = { { "/etc/default/irqbalance", "IRQBALANCE_BANNED_CPUS=4" } } },
	{ "irq-affinity rq-affinity", .irq = "ahci",
	  .files = { { "/sys/block/sda/queue/rq_affinity", "1" },
		     { DERIVED "/sys/block/sda.link", "/sys/devices/p" },
		     { "/sys/devices/p/irq", "30" } } },
	{ "packet-steering", .files = { { "/sys/class/net/a'b/queues/rx-0/rps_cpus", "5" } },
	  .command = "echo 1 > '/sys/class/net/a'\\''b/queues/rx-0/rps_cpus'" },
	{ "", .files = { { "/sys/class/net/eth0/queues/tx-0/xps_cpus", "ffff" } } },
	{ "irq-affinity nic-queues", .irq = "eth0",
	  .files = { { SYS_CPU "/online", "0,2" },
		     { "/sys/class/net/eth0/queues/rx-0/rps_cpus", "0" },
		     { "/sys/class/net/eth0/queues/rx-1/rps_cpus", "0" } } },
	{ "workqueue-affinity", .files = { { "/sys/devices/virtual/workqueue/cpumask", "ffff" } },
	  .command = "echo 3333 > /sys/devices/virtual/workqueue/cpumask" },
	{ "lockup-watchdog nmi-watchdog",
	  .files = { { SYSCTL "watchdog_cpumask", "0-3" }, { SYSCTL "nmi_watchdog", "1" } },
	  .command = "echo 0-1 > " SYSCTL "watchdog_cpumask" },
	{ "", .files = { { SYSCTL "nmi_watchdog", "1" } } },
	{ "not-pinned",
	  .threads = { { 5, .comm = "app", .cpus = "0-15", .state = 'R', .fifo_priority = 1 } } },
	{ "not-pinned!",
	  .threads = { { 5, .comm = "app", .cpus = "2-3", .state = 'R', .last_cpu = 2 },
		       { 5, 6, .comm = "app", .cpus = "2-3", .state = 'R', .last_cpu = 2 } } },
	{ "shared-core!", .threads = { { 5, .comm = "a", .cpus = "2", .state = 'R' },
				       { 6, .comm = "b", .cpus = "2", .state = 'R' } } },
	{ "shared-core", .threads = { { 5, .comm = "a", .cpus = "2", .state = 'R' },
				      { 6, .comm = "b", .cpus = "2" } } },
	{ "foreign-threads", .threads = { { 5, .comm = "stray", .cpus = "0-15" } },
	  .files = { { "/proc/cmdline", TUNING " systemd.cpu_affinity=0,1" },
		     { SYS_CPU "/isolated", "" } } },
	{ "cgroup-quota",
	  .threads = { { 5, .comm = "app", .cpus = "2", .cgroup = "3:cpu,cpuacct:/a" } },
	  .files = { { "/sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "5000" } },
	  .command = "echo -1 > /sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us" },
	{ "cgroup-quota",
	  .threads = { { 5, .comm = "app", .cpus = "2", .cgroup = "3:cpuacct,cpu:/a/b" } },
	  .files = { { "/sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "5000" } },
	  .command = "echo -1 > /sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us" },
	{ "cgroup-quota",
	  .threads = { { 5, .comm = "app", .cpus = "2", .cgroup = "3:cpuacct,cpu:/a" } },
	  .files = { { "/sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "5000" } },
	  .command = "echo -1 > /sys/fs/cgroup/cpu/a/cpu.cfs_quota_us" },
	{ "swap", .threads = { { 5, .comm = "app", .cpus = "2" } },
	  .files = { { "/proc/swaps", "Filename\n/swap file\n" } } },
	{ "", .threads = { { 5, .comm = "app", .cpus = "2" } },
	  .files = { { "/proc/swaps", "Filename\n" } } },
	{ "rt-limit", .threads = { SPINNER(5, 2) },
	  .undo = "echo 950000 > " SYSCTL "sched_rt_runtime_us" },
	{ "", .threads = { SPINNER(5, 2) }, .files = { { SYSCTL "osrelease", "6.12.1" } } },
	{ "rt-limit", .threads = { SPINNER(5, 2) },
	  .files = { { SYSCTL "osrelease", "6.12.1" },
		     { "/sys/fs/cgroup/cpu,cpuacct/cpu.rt_runtime_us", "950000" } } },
	{ "kthread-starvation", .threads = { SPINNER(5, 2) },
	  .files = { { SYSCTL "osrelease", "6.12.1" },
		     { "/sys/kernel/debug/sched/fair_server/cpu2/runtime", "0" } } },
	{ "kthread-starvation", .threads = { SPINNER(5, 2) },
	  .files = { { SYSCTL "sched_rt_runtime_us", "-1" } } },
	{ "fair-server", .threads = { SPINNER(5, 2) },
	  .files = { { SYSCTL "sched_rt_runtime_us", "-1" },
		     { "/sys/kernel/debug/sched/fair_server/cpu2/runtime", "50000000" } } },
	{ "rt-everywhere!", .threads = { SPINNER(5, 0), SPINNER(6, 1) },
	  .files = { { SYS_CPU "/online", "0-3" } } },
	{ "console",
	  .files = { { SYSCTL "printk", "7\t4\t1\t7" },
		     { "/sys/class/tty/console/active", "ttyS0" } },
	  .undo = "echo 7 > " SYSCTL "printk" },
	{ "tcp-buffer", .files = { { "/proc/sys/net/ipv4/tcp_rmem", "4096\t131072\t536870912" } } },
	{ "vmstat-interval", .files = { { "/proc/sys/vm/stat_interval", "1" } } },
	{ "",
	  .files = { { "/proc/sys/vm/stat_interval", "1" }, { SYSCTL "osrelease", "6.12.1" } } },
	{ "timer-migration", .files = { { SYSCTL "timer_migration", "0" } } },
	{ "mce-polling",
	  .files = { { "/sys/devices/system/machinecheck/machinecheck0/check_interval", "300" } } },
	{ "turbo", .files = { { SYS_CPU "/intel_pstate/no_turbo", "0" } } },
	{ "transparent-hugepages",
	  .files = { { "/sys/kernel/mm/transparent_hugepage/enabled", "[always] never" } },
	  .undo = "echo always > /sys/kernel/mm/transparent_hugepage/enabled" },
	{ "numa-balancing", .files = { { SYSCTL "numa_balancing", "1" } } },
	{ "ksm", .files = { { "/sys/kernel/mm/ksm/run", "1" } } },
	{ "compaction", .files = { { "/proc/sys/vm/compaction_proactiveness", "20" } } },
	{ "busy-poll irq-affinity", .irq = "eth0",
	  .files = { { "/proc/sys/net/core/busy_read", "0" },
		     { "/sys/class/net/eth0/ifindex", "2" } } },
};

static void stage(const struct fault *fault, struct evidence *evidence)
{
	struct root *root = sysroot_tuned();
	struct error err;

	array_for_each(file, fault->files)
		if ((*file)[0])
			root_put(root, (*file)[0], (*file)[1], -1);
	array_for_each(thread, fault->threads)
		if (thread->pid)
			sysroot_thread(root, *thread);
	if (fault->irq)
		sysroot_irq(root, 30, fault->irq, 2, 0, 5000);
	if (fault->tied) {
		root_put(root, "/proc/interrupts", "CPU0 CPU2\n30: 0 50 gpio 4 Edge uart\n", 0444);
		root_put(root, "/proc/irq/30/smp_affinity_list", "2", 0444);
		root_put(root, "/proc/irq/31/smp_affinity_list", "0", 0644);
	}
	evidence_init(evidence);
	evidence->machine = machine_read(root, NULL);
	assert_int_equal(
		cpuset_parse_list(&evidence->focus.strict, fault->protect ?: "", NO_CPU, &err), 0);
}

static void check_fixes(const struct fault *fault, const struct report *report)
{
	const struct fix *runnable = NULL;

	vec_for_each(finding, &report->findings) {
		vec_for_each(fix, &(*finding)->fixes) {
			assert_true(!fix->command == !fix->undo);
			assert_true(!fix->reboot || contains(fix->text, "boot"));
			runnable = runnable || !fix->command ? runnable : fix;
		}
	}
	if (fault->command)
		assert_string_equal(runnable ? runnable->command : "", fault->command);
	if (fault->undo)
		assert_string_equal(runnable ? runnable->undo : "", fault->undo);
}

TEST(each_fault_gives_its_finding)
{
	array_for_each(fault, faults) {
		struct strbuf ids = { 0 };
		struct evidence evidence;
		struct report *report;

		stage(fault, &evidence);
		report = audit(&evidence);
		vec_for_each(finding, &report->findings) {
			assert_true((*finding)->setting);
			assert_true(!(*finding)->severity || audit_may_warn((*finding)->id));
			strbuf_separate(&ids, " ");
			strbuf_printf(&ids, "%s%s", (*finding)->id,
				      (*finding)->severity ? "!" : "");
		}
		assert_string_equal(strbuf_text(&ids), fault->ids);
		assert_int_equal(starts_with(report->headline, "No setting"),
				 !contains(fault->ids, "!"));
		check_fixes(fault, report);
		strbuf_free(&ids);
		report_free(report);
		evidence_free(&evidence);
	}
}

TEST(every_check_has_a_fault)
{
	for (size_t i = 0; audit_id(i); i++) {
		bool staged = false;

		array_for_each(fault, faults)
			staged |= contains(fault->ids, audit_id(i));
		if (!staged)
			fail_msg("nothing stages %s", audit_id(i));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_fault_gives_its_finding),
		cmocka_unit_test(every_check_has_a_fault),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
