// SPDX-License-Identifier: GPL-2.0-only
/* Findings as text: the worst in full, the rest in brief. */
#include "output/formats.h"

#define MOST_IN_FULL 4
#define MOST_IN_BRIEF 6
#define MOST_ALIKE 2
#define BODY_INDENT 2
#define ENTRY_INDENT 8
#define BRIEF_INDENT 10
#define SIDE_GAP 3

const char *const severity_titles[NR_SEVERITIES] = { "info", "WARNING", "CRITICAL" };

static void put_title(const struct page *page, const struct finding *finding)
{
	page_put(page, severity_ink(finding->severity), severity_titles[finding->severity]);
	page_pad(page, BRIEF_INDENT);
	if (!cpuset_empty(&finding->cpus))
		page_printf(page, INK_PLAIN, "%s  ", format_cpus(&finding->cpus).text);
	page_put(page, INK_BOLD, finding->id);
	if (finding->expected)
		page_put(page, INK_PLAIN, " (expected)");
	else if (finding->inferred)
		page_put(page, INK_PLAIN, " (inferred)");
}

/* Puts text beside what the line holds, from this column, if it fits whole; or else below it. */
static void put_aside(const struct page *page, enum ink ink, size_t column, size_t indent,
		      const char *text)
{
	size_t width = page_measure(page, text);

	column = MAX(column, page_column(page) + SIDE_GAP);
	if (column + width > PAGE_WIDTH) {
		page_end_line(page);
		column = indent;
	}
	page_pad(page, column);
	page_flow(page, ink, indent, text);
}

static char *setting_of(const struct link *link)
{
	return xasprintf("%s = %s", link->path, *link->value ? link->value : "(empty)");
}

/* Where the settings line up: after the longest link that has room for its own. */
static size_t setting_column(const struct page *page, const struct finding *finding)
{
	size_t column = 0;

	vec_for_each(link, &finding->chain) {
		char *setting __autofree = link->path ? setting_of(link) : NULL;
		size_t end =
			BODY_INDENT + strlen("-> ") + page_measure(page, link->text) + SIDE_GAP;

		if (setting && end + page_measure(page, setting) <= PAGE_WIDTH)
			column = MAX(column, end);
	}
	return column;
}

static void put_chain(const struct page *page, const struct finding *finding)
{
	const char *arrow = page->style->unicode ? "\u2192 " : "-> ";
	size_t column = setting_column(page, finding);
	size_t indent = BODY_INDENT + page_measure(page, arrow);

	vec_for_each(link, &finding->chain) {
		page_pad(page, BODY_INDENT);
		if (link != finding->chain.items && !finding->setting)
			page_put(page, INK_PLAIN, arrow);
		page_flow(page, INK_PLAIN, indent, link->text);
		if (link->path) {
			char *setting __autofree = setting_of(link);

			put_aside(page, INK_DIM, column, ENTRY_INDENT, setting);
		}
		page_end_line(page);
	}
}

static void start_entry(const struct page *page, size_t indent, enum ink ink, const char *label)
{
	page_pad(page, indent);
	page_put(page, ink, label);
	page_pad(page, indent + ENTRY_INDENT - BODY_INDENT);
}

static void put_entry(const struct page *page, size_t indent, const char *label, const char *text)
{
	start_entry(page, indent, INK_PLAIN, label);
	page_paragraph(page, "", text);
}

/* What follows a command is a shell comment, so that the whole line can be pasted. */
static void put_fix(const struct page *page, size_t indent, const char *label,
		    const struct fix *fix)
{
	char *comment __autofree = xasprintf("# %s", fix->text);
	size_t column;

	start_entry(page, indent, INK_GOOD, label);
	column = page_column(page);
	if (!fix->command) {
		page_flow(page, INK_PLAIN, column, fix->text);
	} else {
		page_put(page, INK_BOLD, fix->command);
		if (*fix->text)
			put_aside(page, INK_PLAIN, 0, column, comment);
	}
	page_end_line(page);
	if (fix->risk) {
		page_pad(page, column);
		page_paragraph(page, "risk: ", fix->risk);
	}
	if (fix->undo && page->style->verbose) {
		page_pad(page, column);
		page_line(page, INK_PLAIN, "undo: %s", fix->undo);
	}
}

void text_fix(const struct page *page, const struct fix *fix)
{
	put_fix(page, BODY_INDENT, "fix", fix);
}

static void put_heading(const struct page *page, const struct report *report,
			const struct finding *finding)
{
	struct strbuf figures __autofree = { 0 };

	put_title(page, finding);
	phrase_figures(&figures, report->evidence, finding);
	if (figures.len)
		put_aside(page, INK_PLAIN, 0, BRIEF_INDENT, figures.text);
	page_end_line(page);
}

void text_finding(const struct page *page, const struct report *report,
		  const struct finding *finding)
{
	put_heading(page, report, finding);
	/* A chain tells the same story as the summary, in more detail. */
	if (*finding->summary && (finding->setting || !finding->chain.len))
		page_paragraph(page, "  ", finding->summary);
	put_chain(page, finding);
	vec_for_each(fix, &finding->fixes)
		put_fix(page, BODY_INDENT, fix == finding->fixes.items ? "fix" : "or", fix);
	vec_for_each_ptr(note, &finding->notes)
		put_entry(page, BODY_INDENT, "note", note);
}

static void put_brief(const struct page *page, const struct report *report,
		      const struct finding *finding)
{
	if (finding->severity > SEVERITY_INFO) {
		put_heading(page, report, finding);
		page_pad(page, BRIEF_INDENT);
		page_paragraph(page, "", finding->summary);
		return;
	}
	put_title(page, finding);
	put_aside(page, INK_PLAIN, 0, BRIEF_INDENT, finding->summary);
	page_end_line(page);
	if (!report->cores.len && finding->fixes.len)
		put_fix(page, BRIEF_INDENT, "fix", finding->fixes.items);
}

static void put_pointer(const struct page *page, const size_t *unlisted)
{
	struct strbuf line __autofree = { 0 };

	for (int severity = NR_SEVERITIES - 1; severity >= 0; severity--) {
		if (!unlisted[severity])
			continue;
		strbuf_item(&line, ", ", "%s %s", format_count(unlisted[severity]).text,
			    severity_names[severity]);
	}
	page_pad(page, BRIEF_INDENT);
	if (line.len)
		page_printf(page, INK_DIM, "Not listed: %s. ", line.text);
	page_line(page, INK_DIM, "-v shows every finding in full.");
}

/* An audit lists them all. Elsewhere one kind of info must not crowd out the others. */
static void put_briefs(const struct page *page, const struct report *report, size_t first)
{
	size_t unlisted[NR_SEVERITIES] = { 0 };
	string_vec listed __autofree = { 0 };

	for (size_t i = first; i < report->findings.len; i++) {
		const struct finding *finding = report->findings.items[i];
		size_t alike = 0;

		vec_for_each_ptr(id, &listed)
			alike += streq(id, finding->id) && finding->severity == SEVERITY_INFO;
		if (report->cores.len && (listed.len == MOST_IN_BRIEF || alike >= MOST_ALIKE)) {
			unlisted[finding->severity]++;
			continue;
		}
		*vec_push(&listed) = finding->id;
		put_brief(page, report, finding);
	}
	put_pointer(page, unlisted);
}

static bool goes_in_full(const struct report *report, size_t rank)
{
	if (report->findings.items[rank]->severity > SEVERITY_INFO)
		return rank < MOST_IN_FULL || !report->cores.len;
	/* With counts alone, the best lead is the answer, and it says what to collect next. */
	return !rank && report->cores.len && !report->evidence->measurement;
}

void text_findings(const struct page *page, const struct report *report)
{
	size_t count = report->findings.len, shown = 0;

	while (shown < count && (page->style->verbose || goes_in_full(report, shown))) {
		page_gap(page);
		text_finding(page, report, report->findings.items[shown++]);
	}
	if (shown < count) {
		page_gap(page);
		put_briefs(page, report, shown);
	}
}
