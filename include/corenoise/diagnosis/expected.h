/* SPDX-License-Identifier: GPL-2.0-only */
/* What --expect covers. */
#ifndef CORENOISE_DIAGNOSIS_EXPECTED_H
#define CORENOISE_DIAGNOSIS_EXPECTED_H

#include <corenoise/diagnosis/evidence.h>

bool irq_is_expected(const struct evidence *evidence, const struct irq *irq);
bool cause_is_expected(const struct evidence *evidence, const struct cause_key *key);

#endif
