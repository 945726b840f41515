/* SPDX-License-Identifier: GPL-2.0-only */
/* The id of every finding about settings alone. */
#ifndef CORENOISE_DIAGNOSIS_AUDIT_IDS_H
#define CORENOISE_DIAGNOSIS_AUDIT_IDS_H

#include <corenoise/base/util.h>

/* Counts from 0, and gives NULL after the last. */
const char *audit_id(size_t index);

#endif
