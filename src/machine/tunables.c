// SPDX-License-Identifier: GPL-2.0-only
/* The table of settings, and reading the files that it lists. */
#include <fnmatch.h>

#include "read.h"

#define STARVATION_RISK \
	"the task then starves its core's kworkers, which can hang other programs, and without nohz_full can stall RCU for the whole machine"

/* lockup_detector_reconfigure() calls smp_call_on_cpu() for each, with CPU hotplug locked. */
#define WATCHDOG_WRITE_RISK \
	"the write waits for a kworker on every watched CPU, and behind a real-time spinner may never return"
#define NO_HARD_LOCKUPS "a CPU that hangs with interrupts off will go unreported"
#define NO_LOCKUPS "lockups go unreported"

static bool protects_any(const struct machine *machine __unused, const struct cpuset *protect)
{
	return !cpuset_empty(protect);
}

static bool vmstat_visits(const struct machine *machine, const struct cpuset *protect)
{
	struct cpuset skipped = cpuset_union(&machine->domain_isolated, &machine->nohz_full);

	if (!kernel_has(machine, HAS_VMSTAT_ISOLATION))
		return !cpuset_empty(protect);
	return !cpuset_subset(protect, &skipped);
}

struct cpuset watchdog_cpus(const struct machine *machine)
{
	const char *list = machine_setting(machine, WATCHDOG_CPUS);
	struct cpuset cpus;

	return list && !cpuset_parse_list(&cpus, list, NO_CPU, NULL) ? cpus : machine->online;
}

static bool watchdog_visits(const struct machine *machine, const struct cpuset *protect)
{
	struct cpuset cpus = watchdog_cpus(machine);

	return cpuset_intersects(&cpus, protect);
}

static bool has_several_nodes(const struct machine *machine, const struct cpuset *protect __unused)
{
	return machine->nodes.len != 1;
}

static bool has_network_card(const struct machine *machine, const struct cpuset *protect)
{
	vec_for_each(nic, &machine->nics)
		if (nic->irqs.len)
			return !cpuset_empty(protect);
	return false;
}

/*
 * Reading some files interrupts every CPU: /proc/cpuinfo, stat_refresh, the *_cur_freq files,
 * energy_perf_bias. So nothing is swept, and a path's last part is almost always a name.
 */
/* clang-format off */
const struct tunable tunables[] = {
	/* Audited by their row alone. */
	{ VMSTAT_INTERVAL, .good = "120",
	  .id = "vmstat-interval", .bad = "[1-9]", .applies = vmstat_visits,
	  .summary = "A kworker updates memory statistics there every few seconds, while they change",
	  .fix = "do it every two minutes", .note = TASK_ISOLATION_NOTE },
	{ NMI_WATCHDOG, .good = "0",
	  .risk = WATCHDOG_WRITE_RISK "; " NO_HARD_LOCKUPS,
	  .boot = "nmi_watchdog", "0", NO_HARD_LOCKUPS,
	  .id = "nmi-watchdog", .bad = "1", .applies = watchdog_visits,
	  .summary = "The hard-lockup detector sends a busy core an NMI every few seconds",
	  .fix = "turn it off" },
	{ "/proc/sys/kernel/timer_migration", .good = "1",
	  .risk = "disputed: some guides turn this off, since a timer that moved wakes its task later",
	  .id = "timer-migration", .bad = "0", .applies = protects_any,
	  .summary = "Timers stay on the core that set them, even a protected one",
	  .fix = "let them move" },
	{ MCE_INTERVAL, .good = "0",
	  .risk = "failing memory may go unreported, and the write itself interrupts every CPU",
	  .id = "mce-polling", .bad = "[1-9]*", .applies = protects_any,
	  .summary = "A timer polls every CPU for corrected hardware errors",
	  .fix = "stop polling, on all CPUs" },
	{ CPU_DIR "/intel_pstate/no_turbo", .good = "1",
	  .risk = "disputed: steadier, but slower; many guides leave it on",
	  .id = "turbo", .bad = "0", .applies = protects_any,
	  .summary = "Turbo is on, so the clock speed varies with heat and with the other cores' load",
	  .fix = "turn it off" },
	{ HUGE_PAGES, .good = "madvise",
	  .risk = "disputed: a program that gained from huge pages without asking will lose them",
	  .id = "transparent-hugepages", .bad = "always",
	  .summary = "The kernel gathers any process's pages into huge ones, with stalls and TLB IPIs",
	  .fix = "only where a program asks" },
	{ NUMA_BALANCING, .good = "0",
	  .id = "numa-balancing", .bad = "[1-9]", .applies = has_several_nodes,
	  .summary = "NUMA balancing unmaps a task's pages to see who uses them, causing faults and TLB IPIs",
	  .fix = "turn it off" },
	{ KSM_RUN, .good = "0",
	  .id = "ksm", .bad = "1",
	  .summary = "KSM merges equal pages of programs that allow it, causing faults and TLB IPIs",
	  .fix = "stop merging" },
	{ COMPACTION, .good = "0",
	  .id = "compaction", .bad = "[1-9]*", .applies = protects_any,
	  .summary = "kcompactd wakes twice a second, and may move a task's pages in the background",
	  .fix = "compact only on demand" },
	{ "/proc/sys/net/core/busy_read", .good = "50",
	  .risk = "disputed: every blocking reader on the machine then uses more CPU",
	  .id = "busy-poll", .bad = "0", .applies = has_network_card,
	  .summary = "A task that blocks on a socket waits for an interrupt and a wakeup",
	  .fix = "poll the device for 50 us first" },
	{ "/proc/irq/default_smp_affinity", CONTENT_CPU_MASK, .id = "irq-default-affinity",
	  .summary = "IRQs that are set up from now on may land there" },
	{ "/proc/sys/net/core/rps_default_mask", CONTENT_CPU_MASK, .id = "packet-steering",
	  .summary = "RPS will steer the packets of new interfaces there" },
	/* The kernel cuts each single workqueue's mask down to this one. */
	{ WORKQUEUE_MASK, CONTENT_CPU_MASK, .id = "workqueue-affinity",
	  .summary = "Unbound kernel work, such as writeback, may run there" },

	/* Written by a rule, or by a function of the audit. */
	{ RT_RUNTIME, .good = "-1", .risk = STARVATION_RISK },
	{ FAIR_SERVER "/cpu*/runtime", .good = "0", .risk = STARVATION_RISK },
	{ LOCKUP_WATCHDOG, .good = "0", .risk = WATCHDOG_WRITE_RISK "; " NO_LOCKUPS,
	  .boot = "nowatchdog", NULL, NO_LOCKUPS },
	{ PRINTK_LEVELS, .good = "4" },
	{ WATCHDOG_CPUS, .risk = WATCHDOG_WRITE_RISK },

	/* Only read: they bear on noise, or a vendor will ask about them. */
	{ "/proc/cmdline", .content = CONTENT_BOOT_LINE },
	{ "/proc/swaps", .content = CONTENT_SWAPS },
	{ "/proc/version", .content = CONTENT_KERNEL_BANNER },
	{ ACTIVE_PROFILE, .content = CONTENT_NAMES },
	{ CLOCKSOURCE, .content = CONTENT_NAME },
	{ CLOCKSOURCES, .content = CONTENT_NAMES },
	{ CONSOLES, .content = CONTENT_NAMES },
	{ CPU_DIR "/cpuidle/current_driver", .content = CONTENT_NAME },
	{ .path = CPU_LATENCY_LIMIT },
	{ .path = RT_GROUP_RUNTIME },
	{ .path = RT_PERIOD },
	{ .path = SOFT_WATCHDOG },
	{ .path = TCP_RMEM },
	{ .path = WORKQUEUE_MASK_ASKED },
	{ .path = "/etc/systemd/system.conf" },
	{ .path = "/etc/systemd/system.conf.d/*.conf" },
	{ .path = "/proc/sys/kernel/kptr_restrict" },
	{ .path = "/proc/sys/kernel/watchdog_thresh" },
	{ .path = "/proc/sys/net/core/busy_poll" },
	{ .path = "/sys/class/dmi/id/bios_date" },
	{ .path = "/sys/class/dmi/id/bios_vendor" },
	{ .path = "/sys/class/dmi/id/bios_version" },
	{ .path = "/sys/class/dmi/id/product_name" },
	{ .path = "/sys/class/dmi/id/product_version" },
	{ .path = "/sys/class/dmi/id/sys_vendor" },
	{ .path = "/sys/devices/cpu_atom/cpus" },
	{ .path = "/sys/devices/system/machinecheck/machinecheck0/ignore_ce" },
	{ .path = "/sys/devices/virtual/workqueue/*/cpumask" },
	{ .path = "/sys/hypervisor/type" },
	{ .path = "/sys/kernel/mm/transparent_hugepage/defrag" },
	{ .path = "/sys/kernel/realtime" },
	{ .path = CPU_DIR "/cpu0/microcode/version" },
	{ .path = CPU_DIR "/cpufreq/boost" },
	{ .path = CPU_DIR "/isolated" },
	{ .path = CPU_DIR "/nohz_full" },
	{ .path = CPU_DIR "/smt/active" },
	{ .path = CPU_DIR "/smt/control" },
	{ .path = CPU_DIR "/vulnerabilities/*" },
	{ .path = CGROUP_DIR "/cgroup.subtree_control" },
	{ .path = CGROUP_DIR "/cpu,cpuacct/cpu.cfs_period_us" },
	{ .path = CGROUP_DIR "/cpuset.cpus.isolated" },
	{ .path = FAIR_SERVER "/cpu*/period" },
};
/* clang-format on */
const size_t nr_tunables = ARRAY_SIZE(tunables);

const struct tunable *tunable_find(const char *path)
{
	for_each_tunable(row)
		if (strchr(row->path, '*') ? !fnmatch(row->path, path, FNM_PATHNAME)
					   : streq(row->path, path))
			return row;
	return NULL;
}

bool path_may_be_setting(const char *path)
{
	const char *file = strrchr(path, '/') + 1;

	for_each_tunable(row) {
		const char *last = strrchr(row->path, '/'),
			   *parent = memrchr(row->path, '/', last - row->path);

		/* Links can lead anywhere, so a plain name is enough. */
		if (last[1] == '*' ? matches(PATH("*%s", parent), path) : streq(last + 1, file))
			return true;
	}
	return false;
}

void add_setting(struct machine *machine, const char *path, const char *value)
{
	if (value)
		*vec_push(&machine->settings) = (struct setting){ path, value };
}

/* The directory is a real one; the rest of the path may hold patterns. */
static void read_matches(struct machine *machine, struct root *root, const char *directory,
			 const char *rest)
{
	const char *end = *rest ? strchrnul(rest + 1, '/') : rest;
	struct path part = make_path("%.*s", (int)(end - rest), rest);
	string_vec names __autofree = { 0 };

	if (!*rest) {
		add_setting(machine, pool_strdup(&machine->pool, directory),
			    read_text(root, directory, &machine->pool));
	} else if (!strchr(part.text, '*')) {
		read_matches(machine, root, PATH("%s%s", directory, part.text), end);
	} else {
		root_list(root, directory, &names);
		vec_for_each_ptr(name, &names)
			if (matches(part.text + 1, name))
				read_matches(machine, root, PATH("%s/%s", directory, name), end);
	}
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct setting *)a)->path, ((const struct setting *)b)->path);
}

void read_settings(struct machine *machine, struct root *root)
{
	size_t kept = 0;

	for_each_tunable(row)
		read_matches(machine, root, "", row->path);
	vec_sort(&machine->settings, by_path);
	/* Devices share controllers and drivers. */
	vec_for_each(setting, &machine->settings)
		if (!kept || by_path(setting, &machine->settings.items[kept - 1]))
			machine->settings.items[kept++] = *setting;
	machine->settings.len = kept;
}

const char *machine_setting(const struct machine *machine, const char *path)
{
	const struct setting key = { path, NULL }, *found;

	if (!machine->settings.len)
		return NULL;
	found = bsearch(&key, machine->settings.items, machine->settings.len, sizeof(key), by_path);
	return found ? found->value : NULL;
}
