// SPDX-License-Identifier: GPL-2.0-only
/* A fleet as one page. It holds every host, with the long lists folded. */
#include "html.h"

#define MOST_ROWS 20
#define MOST_OPEN 6
#define MOST_NAMED 12

static const char *host_tone(const struct host *host)
{
	if (host->severity)
		return severity_names[host->severity];
	return host->standing == STANDING_QUIET ? "good" : "plain";
}

typedef void rows_writer(struct strbuf *out, const struct fleet *fleet, size_t from, size_t to);

static void put_folded(struct strbuf *out, const struct fleet *fleet, const char *title,
		       size_t count, rows_writer *put_rows)
{
	size_t shown = MIN(count, (size_t)MOST_ROWS);

	if (!count)
		return;
	markup(out, "<h2>%s</h2>\n", title);
	put_rows(out, fleet, 0, shown);
	if (shown == count)
		return;
	markup(out, "<details><summary>%s more</summary>\n", format_count(count - shown).text);
	put_rows(out, fleet, shown, count);
	markup(out, "</details>\n");
}

static void put_host(struct strbuf *out, const struct host *host)
{
	markup(out, "<tr><td><b>%s</b></td><td class=\"word\">", host->name);
	html_badge(out, host_tone(host), standing_names[host->standing]);
	if (host->check_line) {
		markup(out, " ");
		html_badge(out, result_tones[host->result], result_names[host->result]);
	}
	markup(out,
	       "</td><td class=\"n\">%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>"
	       "<td class=\"n\">%s</td><td class=\"word\">%s</td><td>",
	       host->cpu == NO_CPU ? "-" : label_printf("%d", host->cpu).text,
	       describe_share(&host->tally).text, phrase_duration(host->tally.max_ns).text,
	       tally_rate(&host->tally) < 0 ? "-" : describe_rate(&host->tally).text,
	       describe_host_basis(host).text);
	if (host->standing != STANDING_QUIET)
		markup(out, "%s", host->summary);
	if (host->result != RESULT_PASS)
		markup(out, "<small>%s</small>", host->check_line);
	markup(out, "</td></tr>\n");
}

static void put_hosts(struct strbuf *out, const struct fleet *fleet, size_t from, size_t to)
{
	html_table_begin(out, "host|verdict|>CPU|>lost|>worst|>per second|from|summary|");
	for (size_t i = from; i < to; i++)
		put_host(out, fleet->hosts.items[i]);
	html_table_end(out);
}

static void put_finding(struct strbuf *out, const struct fleet_finding *finding, bool open)
{
	const struct sighting *worst = finding->sightings.items;
	const char *severity = severity_names[worst->severity];
	struct fix fix = { .text = worst->fix_text,
			   .command = worst->fix_command,
			   .risk = worst->fix_risk };
	struct strbuf hosts __autofree = { 0 };
	size_t count = finding->sightings.len;

	if (open && worst->severity)
		markup(out, "<details class=\"finding %s\" open=\"\"><summary>", severity);
	else
		markup(out, "<details class=\"finding %s\"><summary>", severity);
	html_badge(out, severity, severity);
	describe_sightings(&hosts, finding, MOST_NAMED);
	markup(out,
	       " <b>%s</b> <span class=\"where\">%s</span><span class=\"gist\">On %s</span>"
	       "</summary>\n<p><b>%s</b>: %s</p>\n<p class=\"aside\">%s</p>\n",
	       finding->id, finding->subject, hosts.text, worst->host->name, worst->summary,
	       describe_tally(&worst->tally).text);
	if (fix.text)
		html_fixes(out, &(struct finding){ .fixes = { .items = &fix, .len = 1 } });
	if (count > MOST_NAMED + 1) {
		strbuf_truncate(&hosts, 0);
		describe_sightings(&hosts, finding, count);
		markup(out, "<details><summary>All %s hosts</summary><p>%s</p></details>\n",
		       format_count(count).text, hosts.text);
	}
	markup(out, "</details>\n");
}

static void put_findings(struct strbuf *out, const struct fleet *fleet, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++)
		put_finding(out, fleet->findings.items[i], i < MOST_OPEN);
}

static void put_value(struct strbuf *out, const struct fleet_fact *fact,
		      const struct fact_value *value)
{
	struct strbuf hosts __autofree = { 0 }, text __autofree = { 0 };

	fleet_say_value(&text, fact, value);
	describe_holders(&hosts, fact, value, MOST_NAMED);
	markup(out, "<p><code>%s</code> on %s</p>", text.text, hosts.text);
	if (value->hosts.len <= MOST_NAMED + 1)
		return;
	strbuf_truncate(&hosts, 0);
	describe_holders(&hosts, fact, value, value->count);
	markup(out, "<details><summary>All %s hosts</summary><p>%s</p></details>",
	       format_count(value->count).text, hosts.text);
}

static void put_differences(struct strbuf *out, const struct fleet *fleet, size_t from, size_t to)
{
	html_table_begin(out, "kind|setting|values|");
	for (size_t i = from; i < to; i++) {
		const struct fleet_fact *fact = fleet->differences.items[i];
		struct strbuf tie __autofree = { 0 };

		markup(out, "<tr><td class=\"word\">%s</td><td><code>%s</code> ",
		       fact_kind_names[fact->kind], fact->name);
		if (fact->tie == TIE_LIKELY)
			html_badge(out, "critical", "goes with the noise");
		else if (fact->tie == TIE_POSSIBLE)
			html_badge(out, "warning", "may go with the noise");
		markup(out, "</td><td>");
		vec_for_each_ptr(value, &fact->values)
			if (value != fact->usual)
				put_value(out, fact, value);
		if (fact->usual)
			put_value(out, fact, fact->usual);
		describe_tie(&tie, fact);
		markup(out, "<small>%s</small></td></tr>\n", tie.text);
	}
	html_table_end(out);
}

void render_fleet_html(struct strbuf *out, const struct fleet *fleet,
		       const struct style *style __unused)
{
	html_begin(out, "fleet", fleet->headline);
	html_verdict(out, fleet->hosts.len ? host_tone(fleet->hosts.items[0]) : "plain",
		     fleet->headline);
	markup(out, "<ul class=\"facts\">");
	for (enum standing standing = 0; standing < NR_STANDINGS; standing++)
		if (fleet->standings[standing])
			markup(out, "<li>%s <span>%s</span></li>",
			       format_count(fleet->standings[standing]).text,
			       standing_names[standing]);
	markup(out, "</ul>\n");
	if (fleet->gated)
		markup(out, "<p><b>%s</b></p>\n", fleet->check_line);
	vec_for_each_ptr(note, &fleet->notes)
		markup(out, "<p class=\"aside\">%s</p>\n", note);
	put_folded(out, fleet, "Hosts", fleet->hosts.len, put_hosts);
	put_folded(out, fleet, "Findings", fleet->findings.len, put_findings);
	put_folded(out, fleet, "Where the hosts differ", fleet->differences.len, put_differences);
	html_end(out);
}
