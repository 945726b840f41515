/* SPDX-License-Identifier: GPL-2.0-only */
/* The one table of settings: what is read, audited, written by a fix, and redacted. */
#ifndef CORENOISE_MACHINE_TUNABLES_H
#define CORENOISE_MACHINE_TUNABLES_H

#include <corenoise/machine/machine.h>

#define CPU_DIR "/sys/devices/system/cpu"

/* The paths that code outside the table speaks of. */
#define ACTIVE_PROFILE "/etc/tuned/active_profile"
#define CLOCKSOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define CLOCKSOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"
#define COMPACTION "/proc/sys/vm/compaction_proactiveness"
#define CONSOLES "/sys/class/tty/console/active"
#define CPU_LATENCY_LIMIT "/dev/cpu_dma_latency" /* in a root, as text: microseconds */
#define FAIR_SERVER "/sys/kernel/debug/sched/fair_server"
#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"
#define KSM_RUN "/sys/kernel/mm/ksm/run"
#define LOCKUP_WATCHDOG "/proc/sys/kernel/watchdog"
#define MCE_INTERVAL "/sys/devices/system/machinecheck/machinecheck0/check_interval"
#define NMI_WATCHDOG "/proc/sys/kernel/nmi_watchdog"
#define NUMA_BALANCING "/proc/sys/kernel/numa_balancing"
#define PRINTK_LEVELS "/proc/sys/kernel/printk"
#define RT_GROUP_RUNTIME "/sys/fs/cgroup/cpu*/cpu.rt_runtime_us"
#define RT_PERIOD "/proc/sys/kernel/sched_rt_period_us"
#define RT_RUNTIME "/proc/sys/kernel/sched_rt_runtime_us"
#define SOFT_WATCHDOG "/proc/sys/kernel/soft_watchdog"
#define TCP_RMEM "/proc/sys/net/ipv4/tcp_rmem"
#define VMSTAT_INTERVAL "/proc/sys/vm/stat_interval"
#define WATCHDOG_CPUS "/proc/sys/kernel/watchdog_cpumask"
#define WORKQUEUE_MASK "/sys/devices/virtual/workqueue/cpumask"
#define WORKQUEUE_MASK_ASKED WORKQUEUE_MASK "_requested"

#define TASK_ISOLATION_NOTE \
	"The prctl for task isolation, which would quiet a core on request, is not in mainline Linux."

/* What a file holds, and so how it is redacted. */
enum content {
	CONTENT_PLAIN,
	CONTENT_CPU_MASK, /* in hex; the audit wants no protected CPU in it */
	CONTENT_NAME,	  /* of a driver or a device */
	CONTENT_NAMES,
	CONTENT_BOOT_LINE,
	CONTENT_SWAPS,
	CONTENT_KERNEL_BANNER,
	NR_CONTENTS
};

struct tunable {
	const char *path; /* any part may be a glob */
	enum content content;
	const char *good; /* the value that every fix writes, if there is just one */
	const char *risk; /* of any fix that writes it */
	/* Where the write itself is the risk: a word for the boot line that does the same. */
	const char *boot, *boot_value, *boot_risk;

	/* The audit's finding, unless it has none or a function in diagnosis/audit makes it. */
	const char *id;
	const char *bad; /* a glob; of a list of choices, it sees the one in brackets */
	bool (*applies)(const struct machine *machine, const struct cpuset *protect); /* or NULL */
	const char *summary, *fix, *note;
};

extern const struct tunable tunables[];
extern const size_t nr_tunables;

#define for_each_tunable(row) \
	for (const struct tunable *row = tunables; row < tunables + nr_tunables; row++)

/* NULL if no row covers the path. */
const struct tunable *tunable_find(const char *path);
/* The CPUs that the lockup detector watches. */
struct cpuset watchdog_cpus(const struct machine *machine);

#endif
