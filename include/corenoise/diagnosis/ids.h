/* SPDX-License-Identifier: GPL-2.0-only */
/* The id of every finding that rests on a measurement. Scripts depend on these names. */
#ifndef CORENOISE_DIAGNOSIS_IDS_H
#define CORENOISE_DIAGNOSIS_IDS_H

#include <corenoise/base/util.h>

extern const char *const finding_ids[];
extern const size_t nr_finding_ids;

#endif
