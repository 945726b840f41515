/* SPDX-License-Identifier: GPL-2.0-only */
/* Arming and disarming wait, unkillably, for RCU, which a real-time spinner can bring to a halt. */
#ifndef CORENOISE_LIVE_RCU_STALL_H
#define CORENOISE_LIVE_RCU_STALL_H

#include <corenoise/machine/machine.h>

/* Fails if a thread that RCU needs is being starved. It takes time only while one is waiting. */
int check_rcu_runs(const struct machine *machine, struct error *err);

#endif
