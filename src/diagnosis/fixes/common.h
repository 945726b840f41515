/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixes that several rules offer. One that cannot help adds nothing to the finding. */
#ifndef CORENOISE_DIAGNOSIS_FIXES_COMMON_H
#define CORENOISE_DIAGNOSIS_FIXES_COMMON_H

#include "diagnosis/rules/rules.h"

#define NO_HZ_FULL_ADVICE "boot a kernel that has CONFIG_NO_HZ_FULL=y"

/* Where to send what is moved off the finding's CPUs; on this NUMA node if it can be. */
struct cpuset housekeeping_for(const struct finding_ctx *ctx, int node);

/* The protected CPUs, and the finding's. */
struct cpuset protected_and_here(const struct finding_ctx *ctx);
/* The value of IRQBALANCE_BANNED_CPUS that adds those to its present ban. */
const char *irqbalance_ban(struct finding_ctx *ctx);

bool irq_is_managed(const struct machine *machine, int irq, const char *name);
/* Returns the fix, or NULL if the IRQ cannot be moved. */
struct fix *fix_move_irq(struct finding_ctx *ctx, int irq, const char *name);
/* What is left to do about an IRQ that the kernel manages. */
void fix_managed_irq(struct finding_ctx *ctx, int irq);
bool managed_flag_would_move(const struct finding_ctx *ctx, const struct irq *irq);
void fix_offload_rcu(struct finding_ctx *ctx, const char *effect);
void fix_stop_tick(struct finding_ctx *ctx, const struct cpuset *cpus, const char *effect);
void fix_lockup_watchdog(struct finding_ctx *ctx);
struct fix *fix_move_thread(struct finding_ctx *ctx, const struct who *who,
			    const struct cpuset *to);
/* To the housekeeping CPUs. */
struct fix *fix_move_away(struct finding_ctx *ctx, const struct who *who);
void fix_move_displacers(struct finding_ctx *ctx, const struct who *who);
/* Only for a user process that is not the victim's. */
void fix_stop_process(struct finding_ctx *ctx, const struct who *who, const char *activity);
void fix_isolate_core(struct finding_ctx *ctx);
/* Starts the fix, with whatever must come before the write to the server's file. */
void fix_fair_server(struct finding_ctx *ctx, const char *effect);
/* "VERB unbound work to CPUs 0-1" */
void fix_unbound_work(struct finding_ctx *ctx, const char *verb, const struct cpuset *to);
/* "stops NUMA balancing, which HARM" */
void fix_numa_balancing(struct finding_ctx *ctx, const char *harm);
/* Whether a tunable was read, and lacks its good value. */
bool can_improve(struct finding_ctx *ctx, const char *path);

/* The disk that a cause's requests or its interrupt belong to, or NULL. */
const struct disk *disk_of(const struct machine *machine, const struct cause_key *key);

#endif
