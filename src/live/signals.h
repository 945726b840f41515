/* SPDX-License-Identifier: GPL-2.0-only */
/* Signals while the machine is changed: finish tidily, and only then die of the signal. */
#ifndef CORENOISE_LIVE_SIGNALS_H
#define CORENOISE_LIVE_SIGNALS_H

#include <corenoise/base/util.h>

void signals_catch(void);
/* For a child: the dispositions and the mask that corenoise was started with. */
void signals_restore(void);
/* The signal that asked us to stop, or 0. */
int signals_stop(void);
/* When SIGUSR1 came, on CLOCK_MONOTONIC, if it did since the last call; else 0. */
u64 signals_take_mark(void);
/* Any caught signal, a child's exit included, ends it early. */
void nap(u64 ns);

#endif
