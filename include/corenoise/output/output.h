/* SPDX-License-Identifier: GPL-2.0-only */
/* Rendering a report, and writing a file so that a failure leaves the old one whole. */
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

bool is_stdout(const char *path);
/* Fails now if write_file() is sure to, so that a long run is not wasted. */
int check_writable(const char *path, struct error *err);
/*
 * Replaces a regular file atomically, with this mode less the umask; writes straight to a
 * device or a pipe. NULL and "-" are standard output.
 */
int write_file(const char *path, const void *bytes, size_t len, mode_t mode, struct error *err);

#endif
