// SPDX-License-Identifier: GPL-2.0-only
/* The answer about one moment, and its timeline. */
#include <corenoise/diagnosis/moment.h>

#include "output/formats.h"

/* The columns at which the timeline's figures end, and its words begin. */
#define TIME_END 12
#define LENGTH_END 21
#define CPU_END 27
#define WHAT_START 29
#define NESTING 2
#define DEEPEST 10

static void put_figures(const struct page *page, enum ink ink, const char *time, const char *length,
			const char *cpu)
{
	page_printf(page, ink, "%*s%*s%*s", TIME_END, time, LENGTH_END - TIME_END, length,
		    CPU_END - LENGTH_END, cpu);
}

static void put_words(const struct page *page, enum ink ink, size_t column, const char *lead,
		      const char *text)
{
	page_pad(page, column);
	page_put(page, ink, lead);
	page_flow(page, ink, page_column(page) + NESTING, text);
	page_end_line(page);
}

static void put_step(const struct page *page, const struct moment_step *step)
{
	size_t column = WHAT_START + NESTING * MIN(step->depth, DEEPEST);
	bool earlier = step->offset_ns < 0;
	enum ink ink = earlier ? INK_DIM : INK_PLAIN;
	u64 distance = earlier ? -(u64)step->offset_ns : (u64)step->offset_ns;

	put_figures(page, ink,
		    label_printf("%s%s",
				 earlier    ? "-"
				 : distance ? "+"
					    : "",
				 format_duration(distance).text)
			    .text,
		    step->length_ns == UNMEASURED ? "" : format_duration(step->length_ns).text,
		    label_printf("%d", step->cpu).text);
	put_words(page, ink, column, "", step->text);
	if (step->origin)
		put_words(page, INK_DIM, column + NESTING, page->style->unicode ? "\u2190 " : "<- ",
			  step->origin);
	if (step->stack)
		put_words(page, INK_DIM, column + NESTING, "stack: ", step->stack);
}

static void put_timeline(const struct page *page, const struct report *report,
			 const struct moment *moment)
{
	page_gap(page);
	put_figures(page, INK_DIM, "time", "for", "CPU");
	put_words(page, INK_DIM, WHAT_START, "",
		  label_printf("what happened, with 0 at %s",
			       format_instant(report->evidence, moment->episode->start_ns, 6).text)
			  .text);
	for (size_t i = 0; i < moment->nr_steps; i++)
		put_step(page, &moment->steps[i]);
	page_gap(page);
	if (moment->finding)
		page_paragraph(page, label_printf("  Cause: %s. ", moment->finding->id).text,
			       moment->finding->summary);
}

/* Cores of which the same is said share a line. */
static void put_other_cores(const struct page *page, const struct moment *moment)
{
	struct cpuset told =
		moment->episode ? cpuset_of(moment->episode->cpu) : (struct cpuset){ 0 };
	const struct moment_core *end = moment->cores + moment->nr_cores;

	for (const struct moment_core *core = moment->cores; core < end; core++) {
		struct cpuset alike = { 0 };

		if (cpuset_has(&told, core->cpu))
			continue;
		for (const struct moment_core *other = core; other < end; other++)
			if (!cpuset_has(&told, other->cpu) && streq(other->text, core->text))
				cpuset_add(&alike, other->cpu);
		cpuset_or(&told, &alike);
		/* Then the headline has said it. */
		if ((size_t)cpuset_count(&alike) < moment->nr_cores)
			page_paragraph(page, label_printf("  %s: ", format_cpus(&alike).text).text,
				       core->text);
	}
}

static void put_moment(const struct page *page, const struct report *report,
		       const struct moment *moment)
{
	page_gap(page);
	page_flow(page, INK_BOLD, 0, moment->headline);
	page_end_line(page);
	if (moment->note)
		page_paragraph(page, "", moment->note);
	if (moment->episode)
		put_timeline(page, report, moment);
	if (moment->nr_cores)
		put_other_cores(page, moment);
}

void text_moments(const struct page *page, const struct report *report)
{
	for (const struct moment *moment = report->moment; moment; moment = moment->next)
		put_moment(page, report, moment);
}
