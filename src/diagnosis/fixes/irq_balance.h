/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORENOISE_DIAGNOSIS_FIXES_IRQ_BALANCE_H
#define CORENOISE_DIAGNOSIS_FIXES_IRQ_BALANCE_H

#include <corenoise/diagnosis/report.h>

/* Adds irq-imbalance if device interrupts pile on one CPU that others could relieve. */
void diagnose_irq_imbalance(struct report *report);

#endif
