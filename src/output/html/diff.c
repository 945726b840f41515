// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as one page, with before on the left and after on the right. */
#include "html.h"

#define MOST_ROWS 16
#define MOST_CHARTED 4
#define MOST_OPEN 10

static const char *const trend_tones[NR_TRENDS] = {
	[TREND_WORSE] = "critical", [TREND_NEW] = "critical", [TREND_MOVED] = "warning",
	[TREND_BETTER] = "good",    [TREND_GONE] = "good",    [TREND_UNKNOWN] = "plain",
	[TREND_SAME] = "plain",
};

static const char *const outcome_tones[NR_OUTCOMES] = {
	[OUTCOME_UNKNOWN] = "plain",  [OUTCOME_SAME] = "plain",	   [OUTCOME_BETTER] = "good",
	[OUTCOME_WORSE] = "critical", [OUTCOME_MIXED] = "warning",
};

typedef VEC(const struct core_change *) change_vec;

static void put_run(struct strbuf *out, const char *side, const struct run *run)
{
	markup(out, "<div><h2>%s <span>%s</span></h2>\n<ul class=\"facts\"><li>%s</li>", side,
	       run->name, describe_run(run).text);
	html_provenance(out, &run->evidence);
	markup(out, "</ul>\n<p>%s</p>\n", run->report->headline);
	if (html_can_map(run->report))
		html_map(out, run->report);
	markup(out, "</div>\n");
}

static void put_settings(struct strbuf *out, const struct diff *diff)
{
	if (!diff->settings.len)
		return;
	markup(out, "<h2>Settings that differ</h2>\n");
	html_table_begin(out, "setting|before|after|");
	vec_for_each(change, &diff->settings)
		markup(out,
		       "<tr><td>%s</td><td><code>%s</code></td><td><code>%s</code></td></tr>\n",
		       change->name, *change->before ? change->before : "(none)",
		       *change->after ? change->after : "(none)");
	html_table_end(out);
}

static void put_core_side(struct strbuf *out, const struct core_report *core,
			  const struct tally *tally)
{
	if (core)
		markup(out, "<td><b>%s</b> %s</td>", verdict_names[core->verdict],
		       describe_tally(tally).text);
	else
		markup(out, "<td class=\"aside\">not watched</td>");
}

static void put_core_table(struct strbuf *out, const struct core_change *const *changes,
			   size_t count)
{
	html_table_begin(out, ">CPU|change|before|after|");
	for (size_t i = 0; i < count; i++) {
		const struct core_change *change = changes[i];

		markup(out, "<tr><td class=\"n\">%d</td><td>", change->cpu);
		html_badge(out, trend_tones[change->trend], trend_names[change->trend]);
		markup(out, "<small>%s</small></td>", change->reason);
		put_core_side(out, change->before, &change->before_tally);
		put_core_side(out, change->after, &change->after_tally);
		markup(out, "</tr>\n");
	}
	html_table_end(out);
}

static bool has_gaps(const struct core_report *core)
{
	return core && histogram_count(&core->measured->histogram);
}

static void put_histogram(struct strbuf *out, const char *side, const struct core_report *core,
			  const struct histogram_scales *scales)
{
	markup(out, "<div><h4>%s</h4>\n", side);
	if (has_gaps(core))
		html_histogram(out, core->measured, scales);
	else
		markup(out, "<p class=\"aside\">%s</p>",
		       core && !core->max_ns ? "No gap was seen." : "Gaps were not measured.");
	markup(out, "</div>\n");
}

static void put_histograms(struct strbuf *out, const struct core_change *change)
{
	struct histogram_scales scales = { 0 };

	if (change->before)
		histogram_scales_include(&scales, change->before->measured);
	if (change->after)
		histogram_scales_include(&scales, change->after->measured);
	markup(out, "<article class=\"charts\"><h3>CPU %d</h3>\n<div class=\"sides\">\n",
	       change->cpu);
	put_histogram(out, "Before", change->before, &scales);
	put_histogram(out, "After", change->after, &scales);
	markup(out, "</div></article>\n");
}

static void put_cores(struct strbuf *out, const struct diff *diff)
{
	size_t shown = MIN(diff->cores.len, (size_t)MOST_ROWS), charted = 0;
	change_vec order __autofree = { 0 };

	for (enum trend trend = 0; trend < NR_TRENDS; trend++)
		vec_for_each(change, &diff->cores)
			if (change->trend == trend)
				*vec_push(&order) = change;
	if (!order.len)
		return;
	markup(out, "<h2>Cores</h2>\n");
	put_core_table(out, order.items, shown);
	if (shown < order.len) {
		markup(out, "<details><summary>%zu more cores</summary>\n", order.len - shown);
		put_core_table(out, order.items + shown, order.len - shown);
		markup(out, "</details>\n");
	}
	vec_for_each_ptr(change, &order)
		if ((has_gaps(change->before) || has_gaps(change->after)) &&
		    charted++ < MOST_CHARTED)
			put_histograms(out, change);
}

static void put_finding_side(struct strbuf *out, const char *side, const struct finding *finding,
			     const struct tally *tally)
{
	markup(out, "<div><h4>%s</h4>\n", side);
	if (!finding) {
		markup(out, "<p class=\"aside\">Not seen.</p></div>\n");
		return;
	}
	markup(out, "<p>");
	html_badge(out, severity_names[finding->severity], severity_names[finding->severity]);
	markup(out, " %s</p>\n<p>%s</p>\n", describe_tally(tally).text, finding->summary);
	html_chain(out, finding);
	markup(out, "</div>\n");
}

static void put_finding(struct strbuf *out, const struct finding_change *change, bool open)
{
	const struct finding *finding = change_finding(change);
	const char *tone = trend_tones[change->trend];

	if (open)
		markup(out, "<details class=\"finding %s\" open=\"\"><summary>", tone);
	else
		markup(out, "<details class=\"finding %s\"><summary>", tone);
	html_badge(out, tone, trend_names[change->trend]);
	markup(out, " <b>%s</b> <span class=\"where\">", finding->id);
	if (change->before && !cpuset_equal(&change->before->cpus, &finding->cpus))
		markup(out, "%s \u2192 ", format_cpus(&change->before->cpus).text);
	markup(out, "%s %s</span><span class=\"gist\">%s</span></summary>\n<div class=\"sides\">\n",
	       cpuset_empty(&finding->cpus) ? "" : format_cpus(&finding->cpus).text,
	       finding->subject, change->reason);
	put_finding_side(out, "Before", change->before, &change->before_tally);
	put_finding_side(out, "After", change->after, &change->after_tally);
	markup(out, "</div>\n");
	if (change->after && change->after->severity > SEVERITY_INFO)
		html_fixes(out, change->after);
	markup(out, "</details>\n");
}

static void put_findings(struct strbuf *out, const struct diff *diff)
{
	size_t opened = 0;

	if (diff->findings.len)
		markup(out, "<h2>Findings</h2>\n");
	vec_for_each(change, &diff->findings)
		put_finding(out, change,
			    (change->severity > SEVERITY_INFO || change->trend == TREND_MOVED) &&
				    opened++ < MOST_OPEN);
}

void render_diff_html(struct strbuf *out, const struct diff *diff,
		      const struct style *style __unused)
{
	html_begin(out, "diff", diff->headline);
	html_verdict(out, outcome_tones[diff->outcome], diff->headline);
	vec_for_each_ptr(caveat, &diff->caveats)
		markup(out, "<p class=\"aside\">%s</p>\n", caveat);
	markup(out, "<div class=\"sides\">\n");
	put_run(out, "Before", diff->before);
	put_run(out, "After", diff->after);
	markup(out, "</div>\n");
	if (html_can_map(diff->before->report) || html_can_map(diff->after->report))
		html_map_legend(out);
	put_settings(out, diff);
	put_findings(out, diff);
	put_cores(out, diff);
	html_end(out);
}
