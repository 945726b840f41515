// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as text. */
#include "output/formats.h"

#define MOST_CORES 16
#define MOST_FINDINGS 12
#define MOST_SETTINGS 20
#define BODY_INDENT 9
#define SHORT_CHANGE 40

static const enum ink trend_inks[NR_TRENDS] = {
	[TREND_WORSE] = INK_CRITICAL, [TREND_NEW] = INK_CRITICAL, [TREND_MOVED] = INK_WARNING,
	[TREND_BETTER] = INK_GOOD,    [TREND_GONE] = INK_GOOD,	  [TREND_UNKNOWN] = INK_DIM,
};

struct label describe_run(const struct run *run)
{
	const char *what = run->capabilities & SEES_GAPS ? run->engine : "counters";

	if (!(run->capabilities & (SEES_GAPS | SEES_INTERRUPTS | SEES_SOFTIRQS)))
		return label_printf("%s", run->capabilities ? "settings only" : "nothing measured");
	if (run->since_boot)
		what = "totals since boot";
	if (run->window_ns == UNMEASURED)
		return label_printf("%s", what);
	return label_printf("%s, %s", what, format_duration(run->window_ns).text);
}

struct label describe_share(const struct tally *tally)
{
	return tally_share(tally) < 0 ? label_printf("-") : format_share(tally_share(tally));
}

struct label describe_rate(const struct tally *tally)
{
	return tally_rate(tally) < 0 ? phrase_count(tally->count) : format_rate(tally_rate(tally));
}

struct label describe_tally(const struct tally *tally)
{
	struct strbuf text __autofree = { 0 };
	struct label label;

	if (tally->count == 1)
		strbuf_puts(&text, "once");
	else if (tally->count != UNMEASURED)
		strbuf_printf(&text, "%s %s", describe_rate(tally).text,
			      tally_rate(tally) < 0 ? "times" : "a second");
	if (tally_share(tally) >= 0)
		strbuf_item(&text, ", ", "%s of the time", describe_share(tally).text);
	if (tally->max_ns != UNMEASURED)
		strbuf_item(&text, ", ", "worst %s", format_duration(tally->max_ns).text);
	label = label_printf("%s", strbuf_text(&text));
	return label;
}

static const char *arrow(const struct page *page)
{
	return page->style->unicode ? "\u2192" : "->";
}

static void add_pair(const struct page *page, struct grid *grid, const char *before,
		     const char *after)
{
	if (streq(before, after))
		grid_add(grid, INK_PLAIN, streq(before, "-") ? "" : before);
	else
		grid_add(grid, INK_PLAIN,
			 label_printf("%s %s %s", before, arrow(page), after).text);
}

static void add_core(const struct page *page, struct grid *grid, const struct core_change *change)
{
	const struct tally *before = &change->before_tally, *after = &change->after_tally;

	grid_add(grid, INK_PLAIN, label_printf("%d", change->cpu).text);
	grid_add(grid, trend_inks[change->trend], trend_names[change->trend]);
	add_pair(page, grid, change->before ? verdict_names[change->before->verdict] : "-",
		 change->after ? verdict_names[change->after->verdict] : "-");
	add_pair(page, grid, describe_share(before).text, describe_share(after).text);
	add_pair(page, grid, phrase_duration(before->max_ns).text,
		 phrase_duration(after->max_ns).text);
	add_pair(page, grid, describe_rate(before).text, describe_rate(after).text);
	grid_add(grid, INK_DIM, change->reason ?: "");
}

void text_rest(const struct page *page, size_t count, const char *what)
{
	if (!count)
		return;
	page_line(page, INK_DIM, "-v lists %s more %s%s.", format_count(count).text, what,
		  plural(count));
}

static void put_cores(const struct page *page, const struct diff *diff)
{
	bool rated = diff->before->window_ns != UNMEASURED && diff->after->window_ns != UNMEASURED;
	bool unrated =
		diff->before->window_ns == UNMEASURED && diff->after->window_ns == UNMEASURED;
	bool all = page->style->verbose || diff->cores.len <= MOST_CORES, informative = false;
	struct grid grid = { .align = "rllllll" };
	struct cpuset shown = { 0 };

	vec_for_each(change, &diff->cores)
		informative |= change->before_tally.count != UNMEASURED ||
			       change->after_tally.count != UNMEASURED;
	if (!informative || rated == unrated)
		return;
	for (enum trend trend = 0; trend < NR_TRENDS; trend++)
		vec_for_each(change, &diff->cores)
			if (change->trend == trend && (all || cpuset_count(&shown) < MOST_CORES))
				cpuset_add(&shown, change->cpu);
	grid_add_all(&grid, "CPU|change|verdict|lost|worst");
	grid_add_all(&grid, rated ? "per second|" : "count|");
	vec_for_each(change, &diff->cores)
		if (cpuset_has(&shown, change->cpu))
			add_core(page, &grid, change);
	page_gap(page);
	page_grid(page, 0, &grid);
	text_rest(page, diff->cores.len - cpuset_count(&shown), "core");
}

static void put_entry(const struct page *page, const char *label, const char *text)
{
	page_pad(page, BODY_INDENT);
	page_paragraph(page, label, text);
}

static void put_side(const struct page *page, const char *label, const struct finding *finding,
		     const struct tally *tally)
{
	struct label figures;

	if (!finding)
		return;
	figures = describe_tally(tally);
	put_entry(page, label,
		  label_printf("%s%s%s", severity_names[finding->severity],
			       *figures.text ? ": " : "", figures.text)
			  .text);
}

static void put_finding(const struct page *page, const struct finding_change *change)
{
	const struct finding *finding = change_finding(change);

	page_gap(page);
	page_put(page, trend_inks[change->trend], trend_names[change->trend]);
	page_pad(page, BODY_INDENT);
	if (change->before && !cpuset_equal(&change->before->cpus, &finding->cpus))
		page_printf(page, INK_PLAIN, "%s %s ", format_cpus(&change->before->cpus).text,
			    arrow(page));
	if (!cpuset_empty(&finding->cpus))
		page_printf(page, INK_PLAIN, "%s  ", format_cpus(&finding->cpus).text);
	page_line(page, INK_BOLD, "%s", finding->id);
	if (*finding->summary)
		put_entry(page, "", finding->summary);
	put_side(page, "before  ", change->before, &change->before_tally);
	put_side(page, "after   ", change->after, &change->after_tally);
	if (change->reason)
		put_entry(page, "but     ", change->reason);
}

static void put_findings(const struct page *page, const struct diff *diff)
{
	size_t shown = 0;

	vec_for_each(change, &diff->findings) {
		bool dull = change->severity == SEVERITY_INFO && change->trend >= TREND_UNKNOWN;

		if (!page->style->verbose && (dull || shown == MOST_FINDINGS))
			break;
		put_finding(page, change);
		shown++;
	}
	page_gap(page);
	text_rest(page, diff->findings.len - shown, "finding");
}

static void put_setting(const struct page *page, const struct setting_change *change)
{
	const char *before = *change->before ? change->before : "(none)";
	const char *after = *change->after ? change->after : "(none)";

	page_printf(page, INK_PLAIN, "  %s: ", change->name);
	if (page_measure(page, before) + page_measure(page, after) <= SHORT_CHANGE) {
		page_line(page, INK_BOLD, "%s %s %s", before, arrow(page), after);
		return;
	}
	strbuf_truncate(page->out, page->out->len - 1);
	page_end_line(page);
	put_entry(page, "before  ", before);
	put_entry(page, "after   ", after);
}

static void put_settings(const struct page *page, const struct diff *diff)
{
	size_t count = diff->settings.len;
	size_t shown = page->style->verbose ? count : MIN(count, (size_t)MOST_SETTINGS);

	if (!count)
		return;
	page_gap(page);
	page_line(page, INK_BOLD, "Settings that differ");
	for (size_t i = 0; i < shown; i++)
		put_setting(page, &diff->settings.items[i]);
	text_rest(page, count - shown, "setting");
}

static void put_run(const struct page *page, const char *label, const struct run *run)
{
	page_line(page, INK_PLAIN, "%-*s%s (%s)", BODY_INDENT, label, run->name,
		  describe_run(run).text);
}

void render_diff_text(struct strbuf *out, const struct diff *diff, const struct style *style)
{
	const struct page page = { out, style };

	page_flow(&page, INK_BOLD, 0, diff->headline);
	page_end_line(&page);
	page_gap(&page);
	put_run(&page, "before", diff->before);
	put_run(&page, "after", diff->after);
	put_cores(&page, diff);
	put_findings(&page, diff);
	put_settings(&page, diff);
	page_gap(&page);
	vec_for_each_ptr(caveat, &diff->caveats)
		page_paragraph(&page, "Note: ", caveat);
	if (ends_with(out->text, "\n\n"))
		strbuf_truncate(out, out->len - 1);
}
