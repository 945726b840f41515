/* SPDX-License-Identifier: GPL-2.0-only */
/* Rendering a report in each format. */
#ifndef CORENOISE_OUTPUT_OUTPUT_H
#define CORENOISE_OUTPUT_OUTPUT_H

#include <corenoise/diagnosis/report.h>

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_HTML,
	FORMAT_JUNIT,
	FORMAT_PROMETHEUS,
	FORMAT_PERFETTO,
	NR_FORMATS
};

extern const char *const format_names[NR_FORMATS];

struct style {
	bool verbose, colour;
	bool unicode;  /* the locale is UTF-8, so text may use arrows and bars */
	bool one_line; /* JSON as one line, to end a stream of JSON Lines */
};

void render_report(struct strbuf *out, const struct report *report, enum format format,
		   const struct style *style);

#endif
