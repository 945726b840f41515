// SPDX-License-Identifier: GPL-2.0-only
/* The answer to --spikes: their causes, and a row for each of the worst. */
#include <corenoise/diagnosis/moment.h>

#include "output/formats.h"

#define MOST_ROWS 10

struct label describe_spike(const struct spike *spike)
{
	if (!spike->finding)
		return label_printf(spike->verdict == SPIKE_NOT_KERNEL ? "not the kernel"
								       : "not recorded");
	return label_printf("%s%s%s%s", spike->verdict == SPIKE_PARTLY ? "partly " : "",
			    spike->finding->id, spike->finding->culprit.tid ? ", by " : "",
			    spike->finding->culprit.tid ? format_who(&spike->finding->culprit).text
							: "");
}

static void put_causes(const struct page *page, const struct spikes *spikes, size_t most)
{
	struct grid grid = { .align = "rrl" };

	grid_add_all(&grid, "spikes|worst|cause");
	for (size_t i = 0; i < MIN(spikes->causes.len, most); i++) {
		const struct spike_cause *cause = &spikes->causes.items[i];

		grid_add(&grid, INK_PLAIN, format_count(cause->count).text);
		grid_add(&grid, INK_PLAIN, format_duration(cause->max_ns).text);
		grid_add(&grid, INK_PLAIN, cause->finding->summary);
	}
	page_gap(page);
	page_grid(page, 2, &grid);
}

static void put_worst(const struct page *page, const struct report *report, size_t most)
{
	struct grid grid = { .align = "rlrrrl" };

	grid_add_all(&grid, "line|time|length|explained|CPU|cause");
	for (size_t i = 0; i < MIN(report->spikes->worst.len, most); i++) {
		const struct spike *spike = report->spikes->worst.items[i];

		grid_add(&grid, INK_DIM, label_printf("%u", spike->line).text);
		grid_add(&grid, INK_PLAIN, format_instant(report->evidence, spike->at_ns, 6).text);
		grid_add(&grid, INK_PLAIN, phrase_duration(spike->length_ns).text);
		grid_add(&grid, INK_PLAIN, format_duration(spike->explained_ns).text);
		grid_add(&grid, INK_PLAIN,
			 spike->finding ? label_printf("%d", spike->cpu).text : "");
		grid_add(&grid, INK_PLAIN, describe_spike(spike).text);
	}
	page_gap(page);
	page_grid(page, 2, &grid);
}

void text_spikes(const struct page *page, const struct report *report)
{
	const struct spikes *spikes = report->spikes;
	size_t most = page->style->verbose ? WORST_SPIKES : MOST_ROWS;

	page_flow(page, INK_BOLD, 0, spikes->headline);
	page_end_line(page);
	if (spikes->causes.len)
		put_causes(page, spikes, most);
	if (spikes->worst.len)
		put_worst(page, report, most);
	page_gap(page);
	vec_for_each(note, &spikes->notes)
		page_paragraph(page, note == spikes->notes.items ? "The log: " : "         ",
			       *note);
}
