// SPDX-License-Identifier: GPL-2.0-only
/* The report as one page: verdict first, then where, when and why. */
#include <corenoise/compare/budget.h>

#include "html.h"

#define MOST_BUDGETS 24 /* of each result */
#define MOST_TASKS 16

const char *const result_tones[NR_RESULTS] = { "good", "warning", "critical" };

static const char *tone_of(const struct report *report)
{
	enum severity worst = SEVERITY_INFO;
	bool quiet = false, unknown = false;

	vec_for_each_ptr(finding, &report->findings)
		worst = MAX(worst, finding->severity);
	vec_for_each(core, &report->cores) {
		worst = MAX(worst, core->severity);
		quiet |= core->verdict == VERDICT_QUIET;
		unknown |= core->verdict == VERDICT_UNKNOWN;
	}
	if (worst > SEVERITY_INFO)
		return severity_names[worst];
	return quiet && !unknown ? "good" : "plain";
}

static void put_facts(struct strbuf *out, const struct evidence *evidence)
{
	const struct measurement *measurement = evidence->measurement;

	markup(out, "<ul class=\"facts\">");
	html_provenance(out, evidence);
	if (evidence->window_ns != UNMEASURED)
		markup(out, "<li><span>window</span> %s%s</li>",
		       format_duration(evidence->window_ns).text,
		       evidence->complete ? "" : ", cut short");
	if (evidence->engine != ENGINE_NONE)
		markup(out, "<li><span>engine</span> %s</li>", engine_names[evidence->engine]);
	if (measurement)
		markup(out, "<li><span>events</span> %s, %s lost</li>",
		       phrase_count(measurement->events).text,
		       phrase_count(measurement->lost_events).text);
	markup(out, "</ul>\n");
}

static void put_judgement(struct strbuf *out, const struct judgement *judgement)
{
	markup(out, "<tr><td>");
	html_badge(out, result_tones[judgement->result], result_names[judgement->result]);
	markup(out,
	       "</td><td class=\"word\">%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>"
	       "<td class=\"n\">%s</td><td>%s</td></tr>\n",
	       metrics[judgement->metric].name,
	       judgement->cpu == NO_CPU ? "" : label_printf("%d", judgement->cpu).text,
	       format_metric(judgement->metric, judgement->limit).text,
	       format_metric(judgement->metric, judgement->actual).text,
	       judgement->reason ?: judgement->subject);
}

static void put_check(struct strbuf *out, const struct check *check)
{
	size_t counts[NR_RESULTS] = { 0 };

	markup(out, "<h2>Budgets</h2>\n");
	html_table_begin(out, "result|budget|>CPU|>limit|>actual|detail|");
	vec_for_each(judgement, &check->judgements)
		if (++counts[judgement->result] <= MOST_BUDGETS)
			put_judgement(out, judgement);
	html_table_end(out);
	for (int result = NR_RESULTS - 1; result >= 0; result--)
		if (counts[result] > MOST_BUDGETS)
			markup(out, "<p class=\"aside\">%zu more have the result \"%s\".</p>\n",
			       counts[result] - MOST_BUDGETS, result_names[result]);
	vec_for_each(waived, &check->waived)
		markup(out, "<p class=\"aside\">Waived <code>%s</code>%s%s: %s</p>\n",
		       waived->finding->key, waived->expires ? " until " : "",
		       waived->expires ?: "", waived->reason);
}

static void put_moment(struct strbuf *out, const struct report *report)
{
	struct strbuf text __autofree = { 0 };
	const struct page page = { &text, &(struct style){ .unicode = true } };

	text_moments(&page, report);
	markup(out, "<h2>The moment</h2>\n<pre class=\"moment\">");
	for (char *rest = text.text, *line; (line = strsep(&rest, "\n"));)
		if (rest && (*line || *rest))
			markup(out, "%s\n", line);
	markup(out, "</pre>\n");
}

static void put_tasks(struct strbuf *out, const struct report *report)
{
	if (!report->tasks.len)
		return;
	markup(out, "<h2>Threads</h2>\n");
	html_table_begin(out, "thread|policy|may run on|>CPU share|>switches|>migrations|");
	for (size_t i = 0; i < report->tasks.len && i < MOST_TASKS; i++) {
		const struct task_report *task = &report->tasks.items[i];

		markup(out,
		       "<tr><td>%s</td><td>%s</td><td>%s</td><td class=\"n\">%s</td>"
		       "<td class=\"n\">%s</td><td class=\"n\">%s</td></tr>\n",
		       format_who(&task->who).text, policy_name(task->policy) ?: "-",
		       cpuset_empty(&task->affinity) ? "-" : format_cpus(&task->affinity).text,
		       task->cpu_share < 0 ? "-"
					   : label_printf("%.1f%%", task->cpu_share * 100).text,
		       phrase_count(task->switches).text, phrase_count(task->migrations).text);
	}
	html_table_end(out);
	if (report->tasks.len > MOST_TASKS)
		markup(out, "<p class=\"aside\">The JSON report lists %zu more.</p>\n",
		       report->tasks.len - MOST_TASKS);
}

static void put_caveats(struct strbuf *out, const struct report *report)
{
	struct strbuf cost __autofree = { 0 };

	phrase_own_cost(&cost, report->evidence);
	if (!report->blind_spots.len && !report->notes.len && !cost.len)
		return;
	markup(out, "<h2>Limits of this report</h2>\n<dl class=\"caveats\">\n");
	vec_for_each(spot, &report->blind_spots)
		markup(out, "<dt>Not seen</dt><dd>%s</dd>\n", spot->text);
	vec_for_each_ptr(note, &report->notes)
		markup(out, "<dt>Note</dt><dd>%s</dd>\n", note);
	if (cost.len)
		markup(out, "<dt>Own cost</dt><dd>%s</dd>\n", cost.text);
	markup(out, "</dl>\n");
}

void render_html(struct strbuf *out, const struct report *report,
		 const struct style *style __unused)
{
	const struct check *check = report->check;
	const char *lead = check ? check->line : report->spikes ? report->spikes->headline : NULL;

	html_begin(out, check ? "check" : "report", lead ?: report->headline);
	html_verdict(out, check ? result_tones[check->result] : tone_of(report),
		     lead ?: report->headline);
	if (lead)
		markup(out, "<p>%s</p>\n", report->headline);
	put_facts(out, report->evidence);
	if (check)
		put_check(out, check);
	if (report->spikes)
		html_spikes(out, report);
	if (report->moment)
		put_moment(out, report);
	if (html_can_map(report)) {
		markup(out, "<h2>Cores</h2>\n");
		html_map(out, report);
		html_map_legend(out);
	}
	html_cores(out, report);
	html_core_charts(out, report);
	html_findings(out, report);
	html_boot_edit(out, &report->boot);
	html_episodes(out, report);
	put_tasks(out, report);
	put_caveats(out, report);
	html_end(out);
}
