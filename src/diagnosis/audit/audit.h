/* SPDX-License-Identifier: GPL-2.0-only */
/* What the checks of settings share. */
#ifndef CORENOISE_DIAGNOSIS_AUDIT_AUDIT_H
#define CORENOISE_DIAGNOSIS_AUDIT_AUDIT_H

#include <corenoise/diagnosis/placement.h>

#include "diagnosis/fixes/common.h"

/* CHECK(id, need, function), for what a row of tunables[] cannot say by itself. */
/* clang-format off */
#define CHECKS(CHECK) \
	CHECK("boot-not-granted", NOTHING, check_boot_granted) \
	CHECK("rt-everywhere", NOTHING, check_rt_everywhere) \
	CHECK("not-isolated", NOTHING, check_isolated) \
	CHECK("no-nohz-full", PROTECTED, check_nohz_full) \
	CHECK("rcu-not-offloaded", PROTECTED, check_rcu_offload) \
	CHECK("boot-tuning", PROTECTED, check_boot_tuning) \
	CHECK("irq-default-affinity", PROTECTED, check_boot_irqaffinity) \
	CHECK("mitigations-off", NOTHING, check_mitigations) \
	CHECK("no-housekeeping", PROTECTED, check_housekeeping) \
	CHECK("first-core", PROTECTED, check_first_core) \
	CHECK("unmovable-irq", HOUSEKEEPING, check_tied_irqs) \
	CHECK("smt-shared", PROTECTED, check_siblings) \
	CHECK("cpu-governor", NOTHING, check_governor) \
	CHECK("idle-states", PROTECTED, check_idle_states) \
	CHECK("clocksource", NOTHING, check_clocksource) \
	CHECK("virtual-machine", NOTHING, check_virtual) \
	CHECK("irq-affinity", HOUSEKEEPING, check_irq_affinity) \
	CHECK("managed-irq", HOUSEKEEPING, check_managed_irqs) \
	CHECK("irqbalance", HOUSEKEEPING, check_irqbalance) \
	CHECK("rq-affinity", HOUSEKEEPING, check_rq_affinity) \
	CHECK("packet-steering", HOUSEKEEPING, check_packet_steering) \
	CHECK("nic-queues", HOUSEKEEPING, check_nic_queues) \
	CHECK("lockup-watchdog", HOUSEKEEPING, check_lockup_watchdog) \
	CHECK("not-pinned", NOTHING, check_pinned) \
	CHECK("shared-core", HOUSEKEEPING, check_shared_cores) \
	CHECK("foreign-threads", HOUSEKEEPING, check_foreign_threads) \
	CHECK("cgroup-quota", NOTHING, check_quotas) \
	CHECK("swap", PROTECTED, check_swap) \
	CHECK("rt-limit", NOTHING, check_rt_limit) \
	CHECK("fair-server", NOTHING, check_fair_server) \
	CHECK("kthread-starvation", NOTHING, check_starvation) \
	CHECK("console", PROTECTED, check_console) \
	CHECK("tcp-buffer", NOTHING, check_tcp_buffer)
/* clang-format on */

#define CHECK_FUNCTION(id, need, run) finding_fn run;
CHECKS(CHECK_FUNCTION)

/* boot.c */
/* Whether systemd starts everything off the protected CPUs. */
bool systemd_keeps_off(const struct finding_ctx *ctx);

/* cpus.c: the protected CPUs or, with none, all. */
struct cpuset cpus_that_matter(const struct finding_ctx *ctx);
#define BIG_MACHINE_CPUS 32

/* inputs.c: fills report->unread, for the checks that ran. */
void find_unread(struct finding_ctx *ctx, const string_vec *ran);

/* realtime.c: those of the CPUs that matter on which a real-time thread was running. */
struct cpuset spinning_cpus(const struct finding_ctx *ctx);
const char *fair_server_runtime(const struct machine *machine, int cpu);

/* sysctls.c */
void check_tunable(struct finding_ctx *ctx, const struct tunable *tunable);
/* Leaves only the housekeeping CPUs in a mask; all of them, if it has none. */
void change_to_housekeeping(struct finding_ctx *ctx, const char *path, const struct cpuset *cpus,
			    const char *old);

/* Opens a finding about settings, with its summary, and returns it. */
#define audit_found(ctx, cpus, subject, ...) \
	(open_finding(ctx, cpus, subject)->setting = true, summarise(ctx, __VA_ARGS__))

/* Adds a step that shows a setting, if the machine has it. */
static inline void audit_show(struct finding_ctx *ctx, const char *text, const char *path)
{
	if (machine_setting(ctx->machine, path))
		step_setting(ctx, path, "%s", text);
}

#define protected_in(ctx, cpus) cpuset_intersection(&(ctx)->protect, cpus)
#define protected_outside(ctx, cpus) cpuset_difference(&(ctx)->protect, cpus)

/* A live thread of some program other than corenoise. */
static inline bool is_user_thread(const struct finding_ctx *ctx, const struct thread *thread)
{
	return !thread->kernel && thread->state != 'Z' && thread->pid != ctx->evidence->own_pid;
}

#endif
