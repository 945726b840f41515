/* SPDX-License-Identifier: GPL-2.0-only */
#include <corenoise/diagnosis/report.h>
