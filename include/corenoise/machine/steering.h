/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the kernel finishes a disk request. */
#ifndef CORENOISE_MACHINE_STEERING_H
#define CORENOISE_MACHINE_STEERING_H

#include <corenoise/machine/machine.h>

/*
 * The CPU that does the completion work of a request that was submitted on one CPU and whose
 * interrupt arrives on another, under this rq_affinity. NO_CPU if that depends on an unknown.
 */
int completion_cpu(const struct machine *machine, int rq_affinity, int irq_cpu, int submit_cpu);
/* Before about Linux 3.4, rq_affinity 1 chose the first core of the submitter's socket. */
bool completes_on_first_core(const struct machine *machine);
/* With threaded interrupts no completion is ever sent to another CPU. */
bool irqs_are_threaded(const struct machine *machine);

#endif
