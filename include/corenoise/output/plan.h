/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's fixes, and an IRQ placement, as a POSIX shell script that can undo itself. */
#ifndef CORENOISE_OUTPUT_PLAN_H
#define CORENOISE_OUTPUT_PLAN_H

#include <corenoise/diagnosis/report.h>

void render_plan(struct strbuf *out, const struct report *report);

#endif
