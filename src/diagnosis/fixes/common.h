/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixes that several rules offer. One that cannot help adds nothing to the finding. */
#ifndef CORENOISE_DIAGNOSIS_FIXES_COMMON_H
#define CORENOISE_DIAGNOSIS_FIXES_COMMON_H

#include "diagnosis/rules/rules.h"

/* Where to send what is moved off the finding's CPUs; on this NUMA node if it can be. */
struct cpuset housekeeping_for(const struct finding_ctx *ctx, int node);

/* For a boot parameter: the CPUs that are isolated already, and the finding's. */
const char *isolation_list(struct finding_ctx *ctx);

bool irq_is_managed(const struct machine *machine, int irq, const char *name);
/* Returns the fix, or NULL if the IRQ cannot be moved. */
struct fix *fix_move_irq(struct finding_ctx *ctx, int irq, const char *name);
/* What is left to do about an IRQ that the kernel manages. */
void fix_managed_irq(struct finding_ctx *ctx, int irq);
struct fix *fix_move_thread(struct finding_ctx *ctx, const struct who *who,
			    const struct cpuset *to);
/* To the housekeeping CPUs. */
struct fix *fix_move_away(struct finding_ctx *ctx, const struct who *who);
void fix_move_displacers(struct finding_ctx *ctx, const struct who *who);
/* Only for a user process that is not the victim's. */
void fix_stop_process(struct finding_ctx *ctx, const struct who *who, const char *activity);
void fix_isolate_core(struct finding_ctx *ctx);
/* "VERB unbound work to CPUs 0-1" */
void fix_unbound_work(struct finding_ctx *ctx, const char *verb, const struct cpuset *to);
/* "stops NUMA balancing, which HARM" */
void fix_numa_balancing(struct finding_ctx *ctx, const char *harm);
struct fix *change_affinity(struct finding_ctx *ctx, const struct thread *thread,
			    const struct cpuset *to);
/* Whether a tunable was read, and lacks its good value. */
bool can_improve(struct finding_ctx *ctx, const char *path);

/* The disk that a cause's requests or its interrupt belong to, or NULL. */
const struct disk *disk_of(const struct machine *machine, const struct cause_key *key);

#endif
