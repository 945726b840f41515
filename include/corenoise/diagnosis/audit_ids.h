/* SPDX-License-Identifier: GPL-2.0-only */
/* The id of every finding about settings alone. */
#ifndef CORENOISE_DIAGNOSIS_AUDIT_IDS_H
#define CORENOISE_DIAGNOSIS_AUDIT_IDS_H

#include <corenoise/base/util.h>

extern const char *const audit_ids[];
extern const size_t nr_audit_ids;

#endif
