/* SPDX-License-Identifier: GPL-2.0-only */
/* Binary trace records and ring-buffer pages, turned into events by their kernel's own formats. */
#ifndef CORENOISE_TRACE_DECODER_H
#define CORENOISE_TRACE_DECODER_H

#include <corenoise/trace/event.h>

struct tep_handle;
struct decoder;

/* Borrows the handle, which must already hold the formats, symbols and printk strings. */
struct decoder *decoder_new(struct tep_handle *tep);
/* Without this it ignores system calls, whose numbers differ between architectures. */
void decoder_set_native(struct decoder *decoder);
void decoder_free(struct decoder *decoder);

/* Where the ring-buffer pages of each CPU come from. */
struct page_source {
	/* The next page, valid until the next call for that CPU; NULL if there is none for now. */
	const void *(*next_page)(void *context, int cpu, size_t *size);
	void *context;
};

/* Merges the CPUs' pages into one stream, holding one page of each. */
struct page_merger;

struct page_merger *page_merger_new(struct decoder *decoder, const struct cpuset *cpus,
				    struct page_source source);
void page_merger_free(struct page_merger *merger);
/*
 * Gives the sink every event up to this time, with EVENT_LOST where a page is marked so. A CPU
 * that had no page is asked again on the next call.
 */
void page_merger_run(struct page_merger *merger, u64 until, const struct event_sink *sink);

#endif
