// SPDX-License-Identifier: GPL-2.0-only
/* Findings on a page, each with its chain, its fixes and their undo. */
#include "html.h"

#define MOST_OPEN 6
#define MOST_LISTED 16

static bool only_repeats_summary(const cJSON *finding, const cJSON *link)
{
	return !link->next && !json_get_text(link, "path") &&
	       streq(json_get_text(link, "text"), json_get_text(finding, "summary"));
}

void html_chain(struct strbuf *out, const cJSON *finding)
{
	const cJSON *chain = json_get(finding, "chain");

	if (!json_first(chain) || only_repeats_summary(finding, json_first(chain)))
		return;
	markup(out, "<ol class=\"%s\">\n",
	       json_get_bool(finding, "setting") ? "facts-of" : "chain");
	json_for_each(link, chain) {
		const char *path = json_get_text(link, "path"),
			   *value = json_get_text(link, "value");

		markup(out, "<li>%s", json_get_text(link, "text"));
		if (path)
			markup(out, " <code>%s = %s</code>", path,
			       value && *value ? value : "(empty)");
		markup(out, "</li>\n");
	}
	markup(out, "</ol>\n");
}

static void put_fix(struct strbuf *out, const cJSON *fix, bool first)
{
	const char *command = json_get_text(fix, "command"), *undo = json_get_text(fix, "undo");
	const char *risk = json_get_text(fix, "risk");

	markup(out, "<dt>%s</dt><dd>%s", first ? "Fix" : "Or", json_get_text(fix, "text"));
	if (json_get_bool(fix, "reboot")) {
		markup(out, " ");
		html_badge(out, "plain", "needs a reboot");
	}
	if (command)
		markup(out, "<pre>%s</pre>", command);
	if (undo)
		markup(out, "<p class=\"aside\">Undo: <code>%s</code></p>", undo);
	if (risk)
		markup(out, "<p class=\"aside\">Risk: %s</p>", risk);
	markup(out, "</dd>\n");
}

void html_fixes(struct strbuf *out, const cJSON *finding)
{
	const cJSON *fixes = json_get(finding, "fixes"), *notes = json_get(finding, "notes");

	if (!json_first(fixes) && !json_first(notes))
		return;
	markup(out, "<dl>\n");
	json_for_each(fix, fixes)
		put_fix(out, fix, fix == json_first(fixes));
	json_for_each(note, notes)
		markup(out, "<dt>Note</dt><dd>%s</dd>\n", json_get_text(note, NULL));
	markup(out, "</dl>\n");
}

static void put_finding(struct strbuf *out, const struct evidence *evidence,
			const struct finding *finding, const cJSON *json, bool open)
{
	const char *severity = severity_names[finding->severity];
	struct strbuf figures = { 0 };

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
	strbuf_free(&figures);
	html_chain(out, json);
	html_fixes(out, json);
	markup(out, "</details>\n");
}

void html_findings(struct strbuf *out, const struct report *report, const cJSON *json)
{
	size_t count = report->findings.len, index = 0;

	if (!count)
		return;
	markup(out, "<h2>Findings</h2>\n");
	json_for_each(item, json_get(json, "findings")) {
		const struct finding *finding = report->findings.items[index];
		bool is_audit = !report->cores.len;

		if (index == MOST_LISTED)
			markup(out,
			       "<details><summary>%zu more findings, none of them graver</summary>\n",
			       count - index);
		put_finding(out, report->evidence, finding, item,
			    index++ < MOST_OPEN && (finding->severity > SEVERITY_INFO || is_audit));
	}
	if (count > MOST_LISTED)
		markup(out, "</details>\n");
}
