// SPDX-License-Identifier: GPL-2.0-only
/* The answer to --spikes. */
#include <corenoise/diagnosis/moment.h>

#include "html.h"

#define MOST_ROWS 20

static void put_causes(struct strbuf *out, const struct spikes *spikes)
{
	html_table_begin(out, ">spikes|>worst|cause|");
	for (size_t i = 0; i < MIN(spikes->causes.len, (size_t)MOST_ROWS); i++) {
		const struct spike_cause *cause = &spikes->causes.items[i];

		markup(out, "<tr><td class=\"n\">%s</td><td class=\"n\">%s</td><td>%s</td></tr>\n",
		       format_count(cause->count).text, format_duration(cause->max_ns).text,
		       cause->finding->summary);
	}
	html_table_end(out);
}

static void put_worst(struct strbuf *out, const struct report *report)
{
	markup(out, "<details><summary>The worst spikes</summary>\n");
	html_table_begin(out, ">line|time|>length|>explained|cause|");
	vec_for_each_ptr(spike, &report->spikes->worst)
		markup(out,
		       "<tr><td class=\"n\">%zu</td><td>%s</td><td class=\"n\">%s</td>"
		       "<td class=\"n\">%s</td><td>%s</td></tr>\n",
		       (size_t)spike->line, format_instant(report->evidence, spike->at_ns, 6).text,
		       phrase_duration(spike->length_ns).text,
		       format_duration(spike->explained_ns).text, describe_spike(spike).text);
	html_table_end(out);
	markup(out, "</details>\n");
}

void html_spikes(struct strbuf *out, const struct report *report)
{
	const struct spikes *spikes = report->spikes;

	markup(out, "<h2>The application's spikes</h2>\n");
	if (spikes->worst.len)
		html_spikes_over_gaps(out, report);
	if (spikes->causes.len)
		put_causes(out, spikes);
	if (spikes->worst.len)
		put_worst(out, report);
	vec_for_each_ptr(note, &spikes->notes)
		markup(out, "<p class=\"aside\">%s</p>\n", note);
}
