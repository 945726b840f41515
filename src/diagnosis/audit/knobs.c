// SPDX-License-Identifier: GPL-2.0-only
/* Settings that live in one file. */
#include <fnmatch.h>

#include "audit.h"

#define CONSOLE_WARNING_LEVEL 4
#define HUGE_TCP_BUFFER (64 << 20)

/* From 6.5 the kernel spares isolated CPUs by itself. */
static bool vmstat_visits(const struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset spared = machine->domain_isolated;

	cpuset_or(&spared, &machine->nohz_full);
	return !machine->kernel || kernel_is_before(machine, 6, 5) ||
	       !cpuset_subset(&auditor->protect, &spared);
}

static struct cpuset watchdog_cpus(const struct auditor *auditor)
{
	const char *list = machine_setting(auditor->machine, WATCHDOG_CPUS);
	struct cpuset cpus;
	struct error ignored;

	return list && !cpuset_parse_list(&cpus, list, NO_CPU, &ignored) ? cpus
									 : auditor->machine->online;
}

static bool watchdog_visits(const struct auditor *auditor)
{
	struct cpuset cpus = watchdog_cpus(auditor);

	return cpuset_intersects(&cpus, &auditor->protect);
}

static bool has_several_nodes(const struct auditor *auditor)
{
	return auditor->machine->nodes.len != 1;
}

static bool has_network_card(const struct auditor *auditor)
{
	vec_for_each(nic, &auditor->machine->nics)
		if (nic->irqs.len)
			return true;
	return false;
}

const struct knob vmstat_knob = {
	.path = VMSTAT_INTERVAL,
	.bad = "[1-9]",
	.good = "120",
	.summary = "A kworker updates memory statistics there every few seconds, while they change",
	.fix = "do it every two minutes",
	.note = TASK_ISOLATION_NOTE,
	.applies = vmstat_visits,
};

const struct knob nmi_watchdog_knob = {
	.path = NMI_WATCHDOG,
	.bad = "1",
	.good = "0",
	.summary = "The hard-lockup detector sends a busy core an NMI every few seconds",
	.fix = "turn it off",
	.risk = NMI_WATCHDOG_RISK,
	.applies = watchdog_visits,
};

const struct knob timer_migration_knob = {
	.path = "/proc/sys/kernel/timer_migration",
	.bad = "0",
	.good = "1",
	.summary = "Timers stay on the core that set them, even a protected one",
	.fix = "let them move",
	.risk = "disputed: some guides turn this off, since a timer that moved wakes its task later",
};

const struct knob mce_knob = {
	.path = MCE_INTERVAL,
	.bad = "[1-9]*",
	.good = "0",
	.summary = "A timer polls every CPU for corrected hardware errors",
	.fix = "stop polling, on all CPUs",
	.risk = MCE_RISK,
};

const struct knob turbo_knob = {
	.path = CPU_DIR "/intel_pstate/no_turbo",
	.bad = "0",
	.good = "1",
	.summary =
		"Turbo is on, so the clock speed varies with heat and with the other cores' load",
	.fix = "turn it off",
	.risk = "disputed: steadier, but slower; many guides leave it on",
};

const struct knob hugepage_knob = {
	.path = HUGE_PAGES,
	.bad = "always",
	.good = "madvise",
	.summary =
		"The kernel gathers any process's pages into huge ones, with stalls and TLB IPIs",
	.fix = "only where a program asks",
	.risk = "disputed: a program that gained from huge pages without asking will lose them",
};

const struct knob numa_knob = {
	.path = NUMA_BALANCING,
	.bad = "[1-9]",
	.good = "0",
	.summary =
		"NUMA balancing unmaps a task's pages to see who uses them, causing faults and TLB IPIs",
	.fix = "turn it off",
	.applies = has_several_nodes,
};

const struct knob ksm_knob = {
	.path = KSM_RUN,
	.bad = "1",
	.good = "0",
	.summary = "KSM merges equal pages of programs that allow it, causing faults and TLB IPIs",
	.fix = "stop merging",
};

const struct knob compaction_knob = {
	.path = COMPACTION,
	.bad = "[1-9]*",
	.good = "0",
	.summary = "kcompactd wakes twice a second, and may move a task's pages in the background",
	.fix = "compact only on demand",
};

const struct knob busy_poll_knob = {
	.path = "/proc/sys/net/core/busy_read",
	.bad = "0",
	.good = "50",
	.summary = "A task that blocks on a socket waits for an interrupt and a wakeup",
	.fix = "poll the device for 50 us first",
	.risk = "disputed: every blocking reader on the machine then uses more CPU",
	.applies = has_network_card,
};

void check_knob(struct auditor *auditor)
{
	const struct knob *knob = auditor->knob;
	const char *value = tunable_value(auditor->report, knob->path);
	struct finding *finding;

	if (!value || (knob->applies && !knob->applies(auditor)) || fnmatch(knob->bad, value, 0))
		return;
	finding = audit_found(auditor, NULL, NULL, "%s", knob->summary);
	finding_link(finding, "now", knob->path, value);
	finding_fix_write(auditor->report, finding, knob->fix, knob->path, knob->good, value)
		->risk = knob->risk;
	if (knob->note)
		*vec_push(&finding->notes) = knob->note;
}

void audit_mask(struct auditor *auditor, const char *path, const char *summary)
{
	const char *mask = machine_setting(auditor->machine, path);
	struct cpuset allowed, cpus;
	struct finding *finding;
	struct error ignored;

	if (!mask || cpuset_parse_mask(&allowed, mask, &ignored) ||
	    !cpuset_intersects(&allowed, &auditor->protect))
		return;
	cpus = protected_in(auditor, &allowed);
	finding = audit_found(auditor, &cpus, NULL, "%s", summary);
	finding_link(finding, "now", path, mask);
	finding_fix_write(auditor->report, finding, "use the housekeeping CPUs", path,
			  audit_safe_mask(auditor, &allowed), mask);
}

void check_default_irq_affinity(struct auditor *auditor)
{
	audit_mask(auditor, "/proc/irq/default_smp_affinity",
		   "IRQs that are set up from now on may land there");
}

/* The mask of each single workqueue is cut down to this one. */
void check_workqueues(struct auditor *auditor)
{
	audit_mask(auditor, WORKQUEUE_MASK,
		   "Unbound kernel work, such as writeback, may run there");
}

void check_lockup_watchdog(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	const char *old = machine_setting(machine, WATCHDOG_CPUS);
	struct cpuset rest = watchdog_cpus(auditor), cpus = protected_in(auditor, &rest);
	struct finding *finding;

	if (!streq(machine_setting(machine, LOCKUP_WATCHDOG), "1") || !old || cpuset_empty(&cpus))
		return;
	if (streq(machine_setting(machine, "/proc/sys/kernel/soft_watchdog"), "0") &&
	    !streq(machine_setting(machine, NMI_WATCHDOG), "1"))
		return;
	cpuset_subtract(&rest, &cpus);
	finding = audit_found(auditor, &cpus, NULL,
			      "The lockup detector's timer fires there every few seconds");
	finding_link(finding, "now", WATCHDOG_CPUS, old);
	finding_fix_write(
		auditor->report, finding, "watch only the other CPUs", WATCHDOG_CPUS,
		report_cpu_list(auditor->report, cpuset_empty(&rest) ? &auditor->refuge : &rest),
		old);
}

void check_console(struct auditor *auditor)
{
	const char *path = "/proc/sys/kernel/printk",
		   *levels = machine_setting(auditor->machine, path);
	const char *consoles = machine_setting(auditor->machine, "/sys/class/tty/console/active");
	long level = levels ? strtol(levels, NULL, 10) : 0;
	struct finding *finding;

	if (level <= CONSOLE_WARNING_LEVEL || !contains(consoles, "tty"))
		return;
	finding = audit_found(
		auditor, NULL, NULL,
		"Routine kernel messages go to the console (%s), which can stall a CPU for milliseconds",
		consoles);
	finding_link(finding, "console log level", path,
		     report_text(auditor->report, "%ld", level));
	finding_fix_write(auditor->report, finding, "print only errors; dmesg keeps the rest", path,
			  label_printf("%d", CONSOLE_WARNING_LEVEL).text,
			  label_printf("%ld", level).text);
}

void check_tcp_buffer(struct auditor *auditor)
{
	const char *path = "/proc/sys/net/ipv4/tcp_rmem",
		   *sizes = machine_setting(auditor->machine, path);
	const char *last = sizes ? strrchr(sizes, '\t') : NULL;
	struct finding *finding;
	u64 most;

	if (!last || !parse_u64(last + 1, &most) || most <= HUGE_TCP_BUFFER)
		return;
	finding = audit_found(
		auditor, NULL, NULL,
		"A TCP socket may buffer %llu MiB, and compacting that holds a softirq for milliseconds",
		most >> 20);
	finding_link(finding, "largest receive buffer", path, last + 1);
	finding_fix(finding, "lower the last number of net.ipv4.tcp_rmem", NULL, NULL)->risk =
		"transfers over long distances get slower";
}
