/* SPDX-License-Identifier: GPL-2.0-only */
/* Event formats, records, ring-buffer pages and trace.dat files, as various kernels make them. */
#ifndef CORENOISE_UNIT_FAKE_KERNEL_H
#define CORENOISE_UNIT_FAKE_KERNEL_H

#include <stdio.h>

#include <corenoise/base/vec.h>
#include <corenoise/trace/decoder.h>

#define FAKE_PAGE_SIZE 4096
#define FAKE_HARDIRQ 0x08
#define FAKE_SOFTIRQ 0x10

/* All zeroes is a recent, little-endian, 64-bit kernel. */
struct fake_style {
	bool big_endian, short_longs;
	bool long_header;  /* a further common field moves all the others, as in RHEL 9.4 */
	bool dynamic_comm; /* as in 6.18 */
	bool rhel7; /* its own sched_wakeup, tick_stop and workqueue events; no sched_waking */
	unsigned int ns_per_cycle; /* which a trace.dat then states */
};

struct fake_record {
	size_t size;
	u8 bytes[256];
};

struct fake_cpu {
	struct strbuf pages;
	size_t used, served; /* bytes of the last page's data; pages given out */
	u64 time, marks, lost;
};

struct fake_kernel {
	struct fake_style style;
	size_t long_size;
	struct tep_handle *tep;
	struct symbols *symbols;
	VEC(struct fake_format {
		const char *system;
		char *text;
	})
	formats;
	struct strbuf kallsyms, printk_formats, header_page;
	VEC(struct fake_cpu) cpus;
};

struct fake_kernel *fake_kernel_new(struct fake_style style);
void fake_kernel_free(struct fake_kernel *kernel);
/* Of one of the functions or strings that fake_formats.c lists. */
u64 fake_address(const struct fake_kernel *kernel, const char *name);
void fake_store(const struct fake_kernel *kernel, void *at, size_t size, u64 value);

/*
 * The event's name, then its fields in order, between bars: "softirq_entry|3". @name is an
 * address, with any +offset; a CPU mask is a list, and so is a stack.
 */
struct fake_record fake_record(const struct fake_kernel *kernel, int tid, int flags,
			       const char *format, ...) __printf(4, 5);
void fake_log(struct fake_kernel *kernel, int cpu, u64 time, const struct fake_record *record);
/* Starts a page that is marked as following a loss; 0 leaves the count out. */
void fake_lose(struct fake_kernel *kernel, int cpu, u64 time, u64 count);
struct page_source fake_page_source(struct fake_kernel *kernel);

/* Version 6. The instance, which may be NULL, must be of the same style. */
void fake_write_dat(FILE *file, const struct fake_kernel *top, const struct fake_kernel *instance,
		    const char *clock, const char *cmdlines);

#endif
