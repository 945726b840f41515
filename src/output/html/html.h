/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a page. */
#ifndef CORENOISE_OUTPUT_HTML_HTML_H
#define CORENOISE_OUTPUT_HTML_HTML_H

#include "output/formats.h"

/*
 * The only way to write to a page: like printf(), but every %s is escaped, so that markup can
 * come only from the format. It knows %s, %d, %zu, %f with a precision, and %%.
 */
void markup(struct strbuf *out, const char *format, ...) __printf(2, 3);

/* page.c */
void html_begin(struct strbuf *out, const char *kind, const char *title);
void html_end(struct strbuf *out);
/* The tone is a severity's name, "good" or "plain". */
void html_badge(struct strbuf *out, const char *tone, const char *text);
extern const char *const result_tones[NR_RESULTS];
void html_verdict(struct strbuf *out, const char *tone, const char *headline);
/* Each cell of the heading ends at a '|'. One that starts with '>' is over numbers. */
void html_table_begin(struct strbuf *out, const char *heading);
void html_table_end(struct strbuf *out);
/* The host, kernel and time of a run, as far as they are known, as items of a list. */
void html_provenance(struct strbuf *out, const struct evidence *evidence);

/* map.c */
bool html_can_map(const struct report *report);
void html_map(struct strbuf *out, const struct report *report);
void html_map_legend(struct strbuf *out);

/* charts.c. Charts that share a scale can be compared by eye. */
struct log_scale {
	int low, high; /* powers of ten; all zeroes before anything is on it */
};

struct histogram_scales {
	struct log_scale gaps, counts;
};

void histogram_scales_include(struct histogram_scales *scales, const struct core *core);
void html_histogram(struct strbuf *out, const struct core *core,
		    const struct histogram_scales *scales);
void html_series(struct strbuf *out, const struct evidence *evidence, const struct core *core,
		 const struct log_scale *gaps);
void html_series_rows(struct strbuf *out, const struct report *report, const struct cpuset *cpus);
void html_spikes_over_gaps(struct strbuf *out, const struct report *report);

/* Sections of a report. */
void html_spikes(struct strbuf *out, const struct report *report);
void html_cores(struct strbuf *out, const struct report *report);
void html_core_charts(struct strbuf *out, const struct report *report);
void html_boot_edit(struct strbuf *out, const struct boot_edit *boot);
void html_findings(struct strbuf *out, const struct report *report);
void html_episodes(struct strbuf *out, const struct report *report);
void html_chain(struct strbuf *out, const struct finding *finding);
void html_fixes(struct strbuf *out, const struct finding *finding);

#endif
