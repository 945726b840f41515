// SPDX-License-Identifier: GPL-2.0-only
/* The text report: verdict first, worst first. */
#include <corenoise/diagnosis/moment.h>

#include "output/formats.h"

/* Writes the label before the first entry, and lines the others up with that one. */
static void put_entry(const struct page *page, const char *label, bool first, const char *text)
{
	page_put(page, INK_BOLD, first ? label : "");
	page_pad(page, strlen("Not seen: "));
	page_flow(page, INK_PLAIN, page_column(page) + 2, text);
	page_end_line(page);
}

static void put_caveats(const struct page *page, const struct report *report)
{
	struct strbuf cost __autofree = { 0 };

	vec_for_each(spot, &report->blind_spots)
		put_entry(page, "Not seen:", spot == report->blind_spots.items, spot->text);
	vec_for_each(note, &report->notes)
		put_entry(page, "Note:", note == report->notes.items, *note);
	phrase_own_cost(&cost, report->evidence);
	if (cost.len)
		put_entry(page, "Own cost:", true, cost.text);
}

static void put_diagnosis(const struct page *page, const struct report *report)
{
	page_gap(page);
	page_flow(page, page->out->len ? INK_PLAIN : INK_BOLD, 0, report->headline);
	page_end_line(page);
	text_cores(page, report);
	text_findings(page, report);
	if (report->boot.added && (!report->cores.len || page->style->verbose)) {
		page_gap(page);
		page_line(page, INK_BOLD,
			  "One boot line for all of that; its other words stay as they are:");
		text_boot_edit(page, &report->boot);
	}
	text_tasks(page, report);
	if (page->style->verbose)
		text_core_details(page, report);
	page_gap(page);
	put_caveats(page, report);
}

void render_text(struct strbuf *out, const struct report *report, const struct style *style)
{
	const struct page page = { out, style };

	if (report->check)
		text_check(&page, report);
	if (report->spikes)
		text_spikes(&page, report);
	text_moments(&page, report);
	if (!report->moment || report->moment->trigger != MOMENT_ASKED || style->verbose)
		put_diagnosis(&page, report);
	if (ends_with(out->text, "\n\n"))
		strbuf_truncate(out, out->len - 1);
}
