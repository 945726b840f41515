// SPDX-License-Identifier: GPL-2.0-only
/* Findings on a page, each with its chain, its fixes and their undo. */
#include "html.h"

#define MOST_OPEN 6
#define MOST_LISTED 16

static bool only_repeats_summary(const struct finding *finding)
{
	const struct link *first = finding->chain.items;

	return finding->chain.len == 1 && !first->path && streq(first->text, finding->summary);
}

void html_chain(struct strbuf *out, const struct finding *finding)
{
	if (!finding->chain.len || only_repeats_summary(finding))
		return;
	markup(out, "<ol class=\"%s\">\n", finding->setting ? "facts-of" : "chain");
	vec_for_each(link, &finding->chain) {
		markup(out, "<li>%s", link->text);
		if (link->path)
			markup(out, " <code>%s = %s</code>", link->path,
			       *link->value ? link->value : "(empty)");
		markup(out, "</li>\n");
	}
	markup(out, "</ol>\n");
}

static void put_fix(struct strbuf *out, const struct fix *fix, bool first)
{
	markup(out, "<dt>%s</dt><dd>%s", first ? "Fix" : "Or", fix->text);
	if (fix->reboot) {
		markup(out, " ");
		html_badge(out, "plain", "needs a reboot");
	}
	if (fix->command)
		markup(out, "<pre>%s</pre>", fix->command);
	if (fix->undo)
		markup(out, "<p class=\"aside\">Undo: <code>%s</code></p>", fix->undo);
	if (fix->risk)
		markup(out, "<p class=\"aside\">Risk: %s</p>", fix->risk);
	markup(out, "</dd>\n");
}

void html_fixes(struct strbuf *out, const struct finding *finding)
{
	if (!finding->fixes.len && !finding->notes.len)
		return;
	markup(out, "<dl>\n");
	vec_for_each(fix, &finding->fixes)
		put_fix(out, fix, fix == finding->fixes.items);
	vec_for_each_ptr(note, &finding->notes)
		markup(out, "<dt>Note</dt><dd>%s</dd>\n", note);
	markup(out, "</dl>\n");
}

static void put_finding(struct strbuf *out, const struct evidence *evidence,
			const struct finding *finding, bool open)
{
	const char *severity = severity_names[finding->severity];
	struct strbuf figures __autofree = { 0 };

	if (open)
		markup(out, "<details class=\"finding %s\" open=\"\"><summary>", severity);
	else
		markup(out, "<details class=\"finding %s\"><summary>", severity);
	html_badge(out, severity, severity);
	markup(out, " <b>%s</b> <span class=\"where\">%s%s%s</span><span class=\"gist\">%s</span>",
	       finding->id, cpuset_empty(&finding->cpus) ? "" : format_cpus(&finding->cpus).text,
	       finding->inferred ? " (inferred)" : "", finding->expected ? " (expected)" : "",
	       finding->summary);
	markup(out, "</summary>\n");
	phrase_figures(&figures, evidence, finding);
	if (figures.len)
		markup(out, "<p class=\"aside\">%s</p>\n", figures.text);
	html_chain(out, finding);
	html_fixes(out, finding);
	markup(out, "</details>\n");
}

void html_findings(struct strbuf *out, const struct report *report)
{
	size_t count = report->findings.len;

	if (!count)
		return;
	markup(out, "<h2>Findings</h2>\n");
	for (size_t index = 0; index < count; index++) {
		const struct finding *finding = report->findings.items[index];
		bool is_audit = !report->cores.len;

		if (index == MOST_LISTED)
			markup(out,
			       "<details><summary>%zu more findings, none of them graver</summary>\n",
			       count - index);
		put_finding(out, report->evidence, finding,
			    index < MOST_OPEN && (finding->severity > SEVERITY_INFO || is_audit));
	}
	if (count > MOST_LISTED)
		markup(out, "</details>\n");
}

void html_boot_edit(struct strbuf *out, const struct boot_edit *boot)
{
	if (!boot->added)
		return;
	markup(out,
	       "<h2>One boot line</h2>\n<p>For every fix that needs a reboot. Its other words stay as they are.</p>\n<dl>\n");
	if (*boot->removed)
		markup(out, "<dt>Remove</dt><dd><pre>%s</pre></dd>\n", boot->removed);
	markup(out, "<dt>Add</dt><dd><pre>%s</pre></dd>\n", boot->added);
	vec_for_each_ptr(risk, &boot->risks)
		markup(out, "<dt>Risk</dt><dd>%s</dd>\n", risk);
	vec_for_each(command, &boot->commands)
		markup(out,
		       "<dt>%s</dt><dd><pre>%s</pre><p class=\"aside\">Undo: <code>%s</code></p></dd>\n",
		       command == boot->commands.items ? "Run" : "Or", command->command,
		       command->undo);
	vec_for_each_ptr(note, &boot->notes)
		markup(out, "<dt>Note</dt><dd>%s</dd>\n", note);
	markup(out, "</dl>\n");
}
