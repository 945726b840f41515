/* SPDX-License-Identifier: GPL-2.0-only */
/* What the checks of settings share. */
#ifndef CORENOISE_DIAGNOSIS_AUDIT_AUDIT_H
#define CORENOISE_DIAGNOSIS_AUDIT_AUDIT_H

#include <corenoise/diagnosis/placement.h>
#include <corenoise/diagnosis/report.h>

#include "diagnosis/tunables.h"

#define CPU_DIR "/sys/devices/system/cpu"
#define CLOCKSOURCE_PATH "/sys/devices/system/clocksource/clocksource0/current_clocksource"

struct auditor {
	struct report *report;
	const struct machine *machine;
	struct cpuset protect;	 /* may be empty */
	struct cpuset refuge;	 /* where work can go instead; empty if there is nowhere */
	const char *id;		 /* of the check that is running */
	const struct knob *knob; /* its own, if it has one */
};

/* A setting with one right value. */
struct knob {
	const char *path;
	const char *bad; /* a glob; of a list of choices, it sees the one in brackets */
	const char *good;
	const char *summary, *fix, *risk, *note;
	bool (*applies)(const struct auditor *auditor); /* or NULL */
};

typedef void setting_check(struct auditor *auditor);

/* audit_boot.c */
setting_check check_boot_granted, check_isolated, check_nohz_full, check_rcu_offload,
	check_boot_tuning, check_mitigations;
/* audit_cpus.c */
setting_check check_housekeeping, check_first_core, check_siblings, check_governor,
	check_idle_states, check_clocksource, check_virtual;
/* audit_irqs.c */
setting_check check_irq_affinity, check_managed_irqs, check_irqbalance, check_rq_affinity,
	check_packet_steering, check_nic_queues;
/* audit_threads.c */
setting_check check_pinned, check_shared_cores, check_foreign_threads, check_quotas, check_swap;
/* audit_realtime.c */
setting_check check_rt_everywhere, check_rt_limit, check_fair_server, check_starvation;
/* audit_knobs.c */
setting_check check_knob, check_default_irq_affinity, check_workqueues, check_lockup_watchdog,
	check_console, check_tcp_buffer;
extern const struct knob vmstat_knob, nmi_watchdog_knob, timer_migration_knob, mce_knob, turbo_knob,
	hugepage_knob, numa_knob, ksm_knob, compaction_knob, busy_poll_knob;

/* A finding of severity info under the running check's id. cpus and subject may be NULL. */
struct finding *audit_found(struct auditor *auditor, const struct cpuset *cpus, const char *subject,
			    const char *format, ...) __printf(4, 5);
/* Adds a link that shows a setting, if the machine has it. */
void audit_show(struct auditor *auditor, struct finding *finding, const char *text,
		const char *path);
/* The protected CPUs that are in the set, and those that are not. */
struct cpuset protected_in(const struct auditor *auditor, const struct cpuset *cpus);
struct cpuset protected_outside(const struct auditor *auditor, const struct cpuset *cpus);
/* The hex mask of the set without the protected CPUs; of the refuge, if that leaves none. */
const char *audit_safe_mask(struct auditor *auditor, const struct cpuset *cpus);
/* Reports a hex mask of CPUs that holds protected ones. */
void audit_mask(struct auditor *auditor, const char *path, const char *summary);
/* "for cpu in 2 3; do echo VALUE > PATH; done", where the path holds $cpu. */
const char *audit_write_each(struct auditor *auditor, const struct cpuset *cpus, const char *value,
			     const char *path);
/* A live thread of some program other than corenoise. */
bool is_user_thread(const struct auditor *auditor, const struct thread *thread);
/* The CPUs that the scheduler puts no task on unasked. */
struct cpuset unbalanced_cpus(const struct machine *machine);
/* Whether systemd starts everything off the protected CPUs. */
bool systemd_keeps_off(const struct auditor *auditor);

#define TASK_ISOLATION_NOTE \
	"The prctl for task isolation, which would quiet a core on request, is not in mainline Linux."

#endif
