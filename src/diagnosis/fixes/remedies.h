/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixes that several rules offer. Each adds to the finding, or does nothing if it cannot help.
 */
#ifndef CORENOISE_DIAGNOSIS_FIXES_REMEDIES_H
#define CORENOISE_DIAGNOSIS_FIXES_REMEDIES_H

#include "diagnosis/rules/rules.h"

/* Where to send what is moved off the finding's CPUs; on this NUMA node if it can be. */
struct cpuset spare_cpus(const struct inquiry *inquiry, int node);

/* For a boot parameter: the CPUs that are isolated already, and the finding's. */
const char *isolation_list(struct inquiry *inquiry);

bool irq_is_managed(const struct machine *machine, int irq, const char *name);
/* Returns the fix, or NULL if the IRQ cannot be moved. */
struct fix *fix_move_irq(struct inquiry *inquiry, int irq, const char *name);
/* What is left to do about an IRQ that the kernel manages. */
void fix_managed_irq(struct inquiry *inquiry, int irq);
struct fix *fix_move_thread(struct inquiry *inquiry, const struct who *who,
			    const struct cpuset *to);
/* Only for a user process that is not the victim's. */
void fix_stop_process(struct inquiry *inquiry, const struct who *who, const char *activity);
void fix_isolate_core(struct inquiry *inquiry);
/* Writes a hex mask of CPUs to a setting. */
struct fix *fix_write_mask(struct inquiry *inquiry, const char *text, const char *path,
			   const struct cpuset *cpus);
/* Makes the second fix part of the first, and takes it off the list. It must be the last. */
void fix_combine(struct inquiry *inquiry, const char *text);

/* The disk that a cause's requests or its interrupt belong to, or NULL. */
const struct disk *disk_of(const struct machine *machine, const struct cause_key *key);

#endif
