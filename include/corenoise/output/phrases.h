/* SPDX-License-Identifier: GPL-2.0-only */
/* Words that every format uses for the same thing. They are not yet inert. */
#ifndef CORENOISE_OUTPUT_PHRASES_H
#define CORENOISE_OUTPUT_PHRASES_H

#include <corenoise/diagnosis/report.h>

/* Each gives "-" for what was not measured. */
struct label phrase_duration(u64 ns);
struct label phrase_count(u64 count);
/* A time as a share of the window, and a count as so many a second. */
struct label phrase_share(const struct evidence *evidence, u64 ns);
struct label phrase_rate(const struct evidence *evidence, u64 count);

/* "IRQ 47 ahci", "BLOCK softirq" */
struct label phrase_source(enum source_kind kind, const char *name, int irq);
/* An offset in the window by the machine's clock, 14:02:11.833, or else by the trace's own. */
struct label phrase_instant(const struct evidence *evidence, u64 offset_ns);
/* "2026-12-25T14:02:05Z" */
struct label phrase_utc(u64 ns_since_1970);

/* These three append, and add nothing if there is nothing to say. */
/* "BLOCK softirq 88%, IRQ 47 ahci 9%": by time or else by count, as many as fit the width. */
void phrase_mostly(struct strbuf *out, const struct core_report *core, size_t width);
/* "25,090 times, 203 ms in all, worst 6.14 ms at 14:02:11.833, every 4.00 ms" */
void phrase_figures(struct strbuf *out, const struct evidence *evidence,
		    const struct finding *finding);
/* "612 IPIs per core to arm and disarm." */
void phrase_own_cost(struct strbuf *out, const struct evidence *evidence);

#endif
