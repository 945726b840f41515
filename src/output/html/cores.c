// SPDX-License-Identifier: GPL-2.0-only
/* The table of cores on a page, and each core's charts. */
#include "html.h"

#define MOST_ROWS 16
#define MOST_CHARTED 6
#define MOST_SOURCES 5
#define MOSTLY_WIDTH 60

static void put_verdict(struct strbuf *out, const struct core_report *core)
{
	const char *tone = core->verdict == VERDICT_QUIET ? "good" : "plain";

	html_badge(out, core->verdict == VERDICT_NOISY ? severity_names[core->severity] : tone,
		   verdict_names[core->verdict]);
}

static void put_row(struct strbuf *out, const struct evidence *evidence,
		    const struct core_report *core)
{
	struct strbuf mostly __autofree = { 0 };

	markup(out, "<tr><td class=\"n\">%d</td><td>", core->cpu);
	put_verdict(out, core);
	markup(out, "</td><td>%s</td>", core->victim.comm);
	if (evidence->measurement)
		markup(out, "<td class=\"n\">%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>",
		       phrase_share(evidence, core->noise_ns).text,
		       phrase_duration(core->max_ns).text, phrase_duration(core->p99_ns).text);
	else
		markup(out, "<td class=\"n\">%s</td>", phrase_count(core_interruptions(core)).text);
	phrase_mostly(&mostly, core, MOSTLY_WIDTH);
	markup(out, "<td class=\"n\">%s</td><td>%s</td></tr>\n",
	       phrase_rate(evidence, core_interruptions(core)).text, mostly.text);
}

static void put_table(struct strbuf *out, const struct evidence *evidence,
		      const struct core_report *const *cores, size_t count)
{
	const char *heading = ">CPU|verdict|task|>interrupts|>per second|mostly|";

	if (evidence->measurement)
		heading = ">CPU|verdict|task|>lost|>worst|>p99|>per second|mostly|";
	else if (evidence->machine->basis == BASIS_SINCE_BOOT)
		heading = ">CPU|verdict|task|>interrupts since boot|>per second|mostly|";
	html_table_begin(out, heading);
	for (size_t i = 0; i < count; i++)
		put_row(out, evidence, cores[i]);
	html_table_end(out);
}

void html_cores(struct strbuf *out, const struct report *report)
{
	core_vec order __autofree = cores_by_noise(report);
	size_t shown = order.len <= MOST_ROWS ? order.len : MOST_ROWS / 2;

	if (shown)
		put_table(out, report->evidence, order.items, shown);
	if (shown < order.len) {
		markup(out, "<details><summary>%zu more cores, none of them worse</summary>\n",
		       order.len - shown);
		put_table(out, report->evidence, order.items + shown, order.len - shown);
		markup(out, "</details>\n");
	}
}

static void put_sources(struct strbuf *out, const struct core_report *core)
{
	html_table_begin(out, "source|>count|>in all|>worst|share of the time lost|");
	for (size_t i = 0; i < core->sources.len && i < MOST_SOURCES; i++) {
		const struct source *source = &core->sources.items[i];

		markup(out,
		       "<tr><td>%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>"
		       "<td class=\"n\">%s</td><td class=\"lane\"><svg><rect class=\"%s\" "
		       "width=\"%.1f%%\" height=\"100%%\"/></svg></td></tr>\n",
		       phrase_source(source->kind, source->name, source->irq).text,
		       phrase_count(source->count).text, phrase_duration(source->total_ns).text,
		       phrase_duration(source->max_ns).text, source_kind_names[source->kind],
		       100.0 * source->total_ns / (core->noise_ns ?: 1));
	}
	html_table_end(out);
}

/* Returns whether it has opened a fold, so that quiet cores do not push the findings far down. */
static bool put_charts(struct strbuf *out, const struct report *report, const core_vec *charted)
{
	struct histogram_scales scales = { 0 };
	bool has_noisy = charted->items[0]->verdict == VERDICT_NOISY, is_folded = false;

	vec_for_each_ptr(core, charted)
		histogram_scales_include(&scales, core->measured);
	vec_for_each_ptr(core, charted) {
		if (has_noisy && !is_folded && core->verdict != VERDICT_NOISY) {
			markup(out, "<details><summary>The cores that are not noisy</summary>\n");
			is_folded = true;
		}
		markup(out, "<article class=\"charts\"><h3>CPU %d <span>%s</span> ", core->cpu,
		       core->victim.tid ? format_who(&core->victim).text
					: "as a spinner would have felt it");
		put_verdict(out, core);
		markup(out, "</h3>\n<div class=\"pair\">\n");
		html_series(out, report->evidence, core->measured, &scales.gaps);
		html_histogram(out, core->measured, &scales);
		markup(out, "</div>\n");
		put_sources(out, core);
		markup(out, "</article>\n");
	}
	return is_folded;
}

void html_core_charts(struct strbuf *out, const struct report *report)
{
	struct cpuset others = { 0 }, gapless = { 0 };
	core_vec order __autofree = cores_by_noise(report), charted __autofree = { 0 };
	bool is_folded = false;

	vec_for_each_ptr(core, &order) {
		if (!core->measured)
			continue;
		if (!core->measured->episodes)
			cpuset_add(&gapless, core->cpu);
		else if (charted.len < MOST_CHARTED)
			*vec_push(&charted) = core;
		else
			cpuset_add(&others, core->cpu);
	}
	if (charted.len) {
		markup(out, "<h2>Gaps</h2>\n");
		is_folded = put_charts(out, report, &charted);
	}
	if (!cpuset_empty(&others)) {
		markup(out, "<h3>The other cores, over time</h3>\n");
		html_series_rows(out, report, &others);
	}
	if (is_folded)
		markup(out, "</details>\n");
	if (charted.len && !cpuset_empty(&gapless))
		markup(out, "<p class=\"aside\">No gap was seen on %s.</p>\n",
		       format_cpus(&gapless).text);
}
