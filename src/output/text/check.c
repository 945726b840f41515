// SPDX-License-Identifier: GPL-2.0-only
/* What check puts before the text report: its verdict, then each budget. */
#include <corenoise/compare/budget.h>

#include "output/formats.h"

#define MOST_ROWS 12 /* of each result */

const enum ink result_inks[NR_RESULTS] = { INK_GOOD, INK_WARNING, INK_CRITICAL };

static void add_row(struct grid *grid, const struct judgement *judgement)
{
	static const char *const words[NR_RESULTS] = { "pass", "UNKNOWN", "FAIL" };
	const char *why = judgement->subject ?: "";

	if (judgement->result == RESULT_UNKNOWN)
		why = judgement->reason;
	else if (judgement->finding)
		why = judgement->finding->key;
	grid_add(grid, result_inks[judgement->result], words[judgement->result]);
	grid_add(grid, INK_PLAIN, metrics[judgement->metric].name);
	grid_add(grid, INK_PLAIN,
		 judgement->cpu == NO_CPU ? "" : label_printf("%d", judgement->cpu).text);
	grid_add(grid, INK_PLAIN, format_metric(judgement->metric, judgement->limit).text);
	grid_add(grid, INK_PLAIN, format_metric(judgement->metric, judgement->actual).text);
	grid_add(grid, INK_PLAIN, why);
}

static void put_budgets(const struct page *page, const struct check *check)
{
	size_t counts[NR_RESULTS] = { 0 };
	struct grid grid = { .align = "llrrrl" };

	grid_add_all(&grid, "result|budget|CPU|limit|actual|detail");
	vec_for_each(judgement, &check->judgements)
		if (++counts[judgement->result] <= MOST_ROWS || page->style->verbose)
			add_row(&grid, judgement);
	page_grid(page, 0, &grid);
	for (int result = NR_RESULTS - 1; result >= 0 && !page->style->verbose; result--) {
		if (counts[result] <= MOST_ROWS)
			continue;
		page_line(page, INK_PLAIN, "Also %s more with the result \"%s\". -v lists them.",
			  format_count(counts[result] - MOST_ROWS).text, result_names[result]);
	}
}

void text_check(const struct page *page, const struct report *report)
{
	const struct check *check = report->check;

	/* Never wrapped: a monitoring system takes only the first line. */
	page_line(page, result_inks[check->result], "%s", check->line);
	page_gap(page);
	put_budgets(page, check);
	if (check->default_failed)
		page_paragraph(
			page, "",
			"Critical noise fails by default, whatever the limits; `--fail-on never` lets it pass.");
	vec_for_each(waived, &check->waived) {
		char *text __autofree = xasprintf("%s%s%s: %s", waived->finding->key,
						  waived->expires ? " until " : "",
						  waived->expires ?: "", waived->reason);

		page_paragraph(page, "Waived ", text);
	}
}
