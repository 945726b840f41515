/* SPDX-License-Identifier: GPL-2.0-only */
/* What the checks of settings share. */
#ifndef CORENOISE_DIAGNOSIS_AUDIT_AUDIT_H
#define CORENOISE_DIAGNOSIS_AUDIT_AUDIT_H

#include <corenoise/diagnosis/placement.h>

#include "diagnosis/finding.h"

/* boot.c */
finding_fn check_boot_granted, check_isolated, check_nohz_full, check_rcu_offload,
	check_boot_tuning, check_mitigations;
void fix_isolcpus(struct finding_ctx *ctx, const char *effect);
/* cpus.c */
finding_fn check_housekeeping, check_first_core, check_siblings, check_governor, check_idle_states,
	check_clocksource, check_virtual;
/* irqs.c */
finding_fn check_irq_affinity, check_managed_irqs, check_irqbalance, check_rq_affinity,
	check_packet_steering, check_nic_queues;
/* threads.c */
finding_fn check_pinned, check_shared_cores, check_foreign_threads, check_quotas, check_swap;
/* realtime.c */
finding_fn check_rt_everywhere, check_rt_limit, check_fair_server, check_starvation;
/* sysctls.c */
finding_fn check_lockup_watchdog, check_console, check_tcp_buffer;
void check_tunable(struct finding_ctx *ctx, const struct tunable *tunable);

/* Opens a finding about settings, with its summary, and returns it. */
#define audit_found(ctx, cpus, subject, ...) \
	(open_finding(ctx, cpus, subject)->setting = true, summarise(ctx, __VA_ARGS__))

/* Adds a step that shows a setting, if the machine has it. */
void audit_show(struct finding_ctx *ctx, const char *text, const char *path);

/* The protected CPUs that are in the set, and those that are not. */
struct cpuset protected_in(const struct finding_ctx *ctx, const struct cpuset *cpus);
struct cpuset protected_outside(const struct finding_ctx *ctx, const struct cpuset *cpus);
/* The hex mask of the set's housekeeping CPUs; of them all, if it has none. */
const char *housekeeping_mask(struct finding_ctx *ctx, const struct cpuset *cpus);
/* A live thread of some program other than corenoise. */
bool is_user_thread(const struct finding_ctx *ctx, const struct thread *thread);
/* The CPUs that the scheduler puts no task on unasked. */
struct cpuset unbalanced_cpus(const struct machine *machine);
/* Whether systemd starts everything off the protected CPUs. */
bool systemd_keeps_off(const struct finding_ctx *ctx);

#endif
