// SPDX-License-Identifier: GPL-2.0-only
/* The answer about one moment, and its timeline, as text and as JSON. */
#include <corenoise/diagnosis/moment.h>

#include "formats.h"

/* The columns at which the timeline's figures end, and its words begin. */
#define TIME_END 12
#define LENGTH_END 21
#define CPU_END 27
#define WHAT_START 29
#define NESTING 2
#define DEEPEST 10

static const char *const trigger_names[NR_MOMENT_TRIGGERS] = { "asked", "gap", "mark" };
static const char *const answer_names[NR_MOMENT_ANSWERS] = { "not_recorded", "quiet",
							     "interrupted" };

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

static void put_timeline(const struct page *page, const struct report *report)
{
	const struct moment *moment = report->moment;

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

void text_moment(const struct page *page, const struct report *report)
{
	const struct moment *moment = report->moment;

	page_flow(page, INK_BOLD, 0, moment->headline);
	page_end_line(page);
	if (moment->note)
		page_paragraph(page, "", moment->note);
	if (moment->episode)
		put_timeline(page, report);
	if (moment->nr_cores)
		put_other_cores(page, moment);
}

static void add_episode(cJSON *json, const struct moment *moment)
{
	const struct episode *episode = moment->episode;
	cJSON *list;

	json_add_int(json, "cpu", episode->cpu);
	json_add_who(json, "victim", &episode->victim);
	json_add_u64(json, "start_ns", episode->start_ns);
	json_add_u64(json, "end_ns", episode->end_ns);
	json_add_u64(json, "noise_ns", episode->noise_ns);
	json_add_bool(json, "cut", episode->cut);
	json_add_text(json, "finding", moment->finding ? moment->finding->key : NULL);
	list = json_add_array(json, "timeline");
	for (size_t i = 0; i < moment->nr_steps; i++) {
		const struct moment_step *step = &moment->steps[i];
		cJSON *item = json_add_object(list, NULL);

		json_add(item, "offset_ns", cJSON_CreateNumber(step->offset_ns));
		json_add_u64(item, "length_ns", step->length_ns);
		json_add_int(item, "cpu", step->cpu);
		json_add_int(item, "depth", step->depth);
		json_add_text(item, "text", step->text);
		json_add_text(item, "origin", step->origin);
		json_add_text(item, "stack", step->stack);
	}
}

void json_add_moment(cJSON *root, const struct report *report)
{
	const struct moment *moment = report->moment;
	cJSON *json = json_add_object(root, "moment"), *list;

	json_add_text(json, "trigger", trigger_names[moment->trigger]);
	json_add_text(json, "answer", answer_names[moment->answer]);
	json_add_text(json, "text", moment->headline);
	json_add_text(json, "note", moment->note);
	json_add_u64(json, "from_ns", moment->nr_cores ? moment->range.from_ns : UNMEASURED);
	json_add_u64(json, "to_ns", moment->nr_cores ? moment->range.to_ns : UNMEASURED);
	list = json_add_array(json, "cpus");
	for (size_t i = 0; i < moment->nr_cores; i++) {
		const struct moment_core *core = &moment->cores[i];
		cJSON *item = json_add_object(list, NULL);

		json_add_int(item, "cpu", core->cpu);
		json_add_text(item, "answer", answer_names[core->answer]);
		json_add_u64(item, "max_ns", core->max_ns);
		json_add_text(item, "text", core->text);
	}
	if (moment->episode)
		add_episode(json_add_object(json, "episode"), moment);
	else
		json_add_null(json, "episode");
}
