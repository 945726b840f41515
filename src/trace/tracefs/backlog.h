/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which pages are read when. A watched CPU keeps the kernel's small buffer, as a resize would run
 * a kworker there. So while the analysis is behind, that CPU's pages are moved to memory of our
 * own; and if they pile up even there, the busy ones among the other CPUs are dropped.
 */
#ifndef CORENOISE_TRACE_TRACEFS_BACKLOG_H
#define CORENOISE_TRACE_TRACEFS_BACKLOG_H

#include <corenoise/trace/reader.h>

/* For all watched CPUs together. Past the second, the kernel overwrites events, and counts them. */
#define BACKLOG_OVERLOAD_BYTES (16 << 20)
#define BACKLOG_MOST_BYTES (128 << 20)

struct backlog;

struct backlog_source {
	/* Returns false if the CPU has no page for now. */
	bool (*read)(void *context, int cpu, void *page);
	u64 (*now)(void *context);
	/* Some of an unwatched CPU's pages were read and dropped. */
	void (*shed)(void *context, int cpu);
	void *context;
	size_t page_size;
	struct cpuset cpus, watched;
};

struct backlog *backlog_new(const struct backlog_source *source);
void backlog_free(struct backlog *backlog);
/* The next_page of a struct page_source. */
const void *backlog_next_page(void *backlog, int cpu, size_t *size);
/* After each run of the merger. */
struct reader_pace backlog_end_run(struct backlog *backlog);
/* With recording off, nothing more can be lost by taking time. */
void backlog_stop_shedding(struct backlog *backlog);

#endif
