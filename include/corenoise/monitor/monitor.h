/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of the windows of a run that lasts for weeks: lines, captures and totals. */
#ifndef CORENOISE_MONITOR_MONITOR_H
#define CORENOISE_MONITOR_MONITOR_H

#include <corenoise/diagnosis/report.h>

/* It borrows its strings. */
struct monitor_config {
	u64 on_gap_ns;
	const char *directory; /* for captures, or NULL */
	u64 keep, directory_bytes, capture_bytes;
	const char *metrics; /* a file, or NULL */
	/* One line, without its ending. It may hold any bytes. */
	void (*log)(void *context, const char *line);
	void *context;
};

struct monitor;

/* Makes the directory if need be, and counts the captures that an earlier run left there. */
struct monitor *monitor_new(const struct monitor_config *config, struct error *err);
/* Takes the next window. What cannot be written is logged, and is no reason to stop. */
void monitor_take(struct monitor *monitor, struct evidence *window);
void monitor_free(struct monitor *monitor);

#endif
