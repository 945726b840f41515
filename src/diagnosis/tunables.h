/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings that both the audit and the rules offer to change, and what that risks. */
#ifndef CORENOISE_DIAGNOSIS_TUNABLES_H
#define CORENOISE_DIAGNOSIS_TUNABLES_H

#include <corenoise/diagnosis/report.h>

#define RT_RUNTIME "/proc/sys/kernel/sched_rt_runtime_us"
#define FAIR_SERVER "/sys/kernel/debug/sched/fair_server"
#define NMI_WATCHDOG "/proc/sys/kernel/nmi_watchdog"
#define LOCKUP_WATCHDOG "/proc/sys/kernel/watchdog"
#define WATCHDOG_CPUS "/proc/sys/kernel/watchdog_cpumask"
#define NUMA_BALANCING "/proc/sys/kernel/numa_balancing"
#define VMSTAT_INTERVAL "/proc/sys/vm/stat_interval"
#define COMPACTION "/proc/sys/vm/compaction_proactiveness"
#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"
#define KSM_RUN "/sys/kernel/mm/ksm/run"
#define MCE_INTERVAL "/sys/devices/system/machinecheck/machinecheck0/check_interval"
#define WORKQUEUE_MASK "/sys/devices/virtual/workqueue/cpumask"

#define STARVATION_RISK \
	"the task then starves its core's kworkers, which can hang other programs, and without nohz_full can stall RCU for the whole machine"
#define NMI_WATCHDOG_RISK "a CPU that hangs with interrupts off will go unreported"
#define MCE_RISK "failing memory may go unreported, and the write itself interrupts every CPU"
#define NUMA_BALANCING_RISK "memory no longer follows tasks that move between nodes"

/* A setting's value, or NULL. Of "always [madvise] never" it is madvise. */
const char *tunable_value(struct report *report, const char *path);

#endif
