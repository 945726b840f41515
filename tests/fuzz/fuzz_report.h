/* SPDX-License-Identifier: GPL-2.0-only */
/* The common end of the harnesses that go as far as a report. */
#ifndef CORENOISE_FUZZ_FUZZ_REPORT_H
#define CORENOISE_FUZZ_FUZZ_REPORT_H

#include <corenoise/output/output.h>

#include "fuzz.h"

static inline void report_in_some_format(struct evidence *evidence, size_t choice)
{
	struct report *report = diagnose(evidence);
	struct strbuf out = { 0 };

	render_report(&out, report, choice % NR_FORMATS, &(struct style){ .verbose = true });
	require(out.len && !strchr(out.text, '\033'));
	strbuf_free(&out);
	report_free(report);
}

#endif
