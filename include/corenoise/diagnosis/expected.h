/* SPDX-License-Identifier: GPL-2.0-only */
/* What --expect covers. */
#ifndef CORENOISE_DIAGNOSIS_EXPECTED_H
#define CORENOISE_DIAGNOSIS_EXPECTED_H

#include <corenoise/diagnosis/evidence.h>

bool irq_is_expected(const struct evidence *evidence, const struct irq *irq);
bool cause_is_expected(const struct evidence *evidence, const struct cause_key *key);
/* True only of a device or a user's task: other sources may be working for an expected one. */
bool source_is_unexpected(const struct evidence *evidence, const struct source *source);

#endif
