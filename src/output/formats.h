/* SPDX-License-Identifier: GPL-2.0-only */
/* The renderers behind render_report(), and the parts that they share. */
#ifndef CORENOISE_OUTPUT_FORMATS_H
#define CORENOISE_OUTPUT_FORMATS_H

#include <corenoise/output/json.h>
#include <corenoise/output/layout.h>
#include <corenoise/output/phrases.h>

typedef void renderer(struct strbuf *out, const struct report *report, const struct style *style);

renderer render_text, render_json, render_html, render_junit, render_prometheus, render_perfetto;

/* Episodes or, where there are only counters, interrupts or else softirqs; or UNMEASURED. */
u64 core_interruptions(const struct core_report *core);
/* For qsort(), of pointers to struct core_report. */
int cores_worst_first(const void *left, const void *right);

/* Sections of the text report. */
void text_check(const struct page *page, const struct report *report);
void text_cores(const struct page *page, const struct report *report);
void text_tasks(const struct page *page, const struct report *report);
void text_core_details(const struct page *page, const struct report *report);
void text_findings(const struct page *page, const struct report *report);
void text_finding(const struct page *page, const struct report *report,
		  const struct finding *finding);

/* Only if there is a report->moment. */
void text_moment(const struct page *page, const struct report *report);

#endif
