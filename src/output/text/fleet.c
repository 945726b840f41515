// SPDX-License-Identifier: GPL-2.0-only
/* A fleet as text, about as long for a thousand hosts as for twenty. */
#include "output/formats.h"

#define MOST_HOSTS 12
#define MOST_CAUSES 5
#define MOST_FINDINGS 8
#define MOST_DIFFERENCES 12
#define MOST_VALUES 4
#define MOST_NAMED 8
#define TITLE_WIDTH 10
#define BODY_INDENT 8

static const enum ink standing_inks[NR_STANDINGS] = {
	[STANDING_UNREADABLE] = INK_WARNING,
	[STANDING_UNKNOWN] = INK_DIM,
	[STANDING_QUIET] = INK_GOOD,
};

struct label describe_host_basis(const struct host *host)
{
	const char *what = host->since_boot ? "since boot" : "counters";

	if (host->standing == STANDING_UNREADABLE)
		return label_printf("%s", "");
	if (host->sight == SIGHT_NONE)
		return label_printf("no measurement");
	if (host->sight == SIGHT_TIMES)
		what = host->engine;
	if (host->tally.window_ns == UNMEASURED || host->since_boot)
		return label_printf("%s", what);
	return label_printf("%s, %s", what, format_duration(host->tally.window_ns).text);
}

void describe_tie(struct strbuf *out, const struct fleet_fact *fact)
{
	const struct noise_count *with = fact->tie ? &fact->tied->with : NULL;

	if (!with)
		return;
	strbuf_printf(out, "Noisy: %s of %s with ", format_count(with->noisy).text,
		      format_count(with->hosts).text);
	fleet_say_value(out, fact, fact->tied);
	strbuf_printf(out, ", and %s of the other %s.%s", format_count(fact->without.noisy).text,
		      format_count(fact->without.hosts).text,
		      fact->tie == TIE_POSSIBLE ? " So few hosts cannot rule out chance." : "");
}

void describe_holders(struct strbuf *out, const struct fleet_fact *fact,
		      const struct fact_value *value, size_t most)
{
	if (fact->usual && value == fact->usual)
		strbuf_printf(out, "the other %s", format_count(value->count).text);
	else
		fleet_name_hosts(out, &value->hosts, most);
}

void describe_sightings(struct strbuf *out, const struct fleet_finding *finding, size_t most)
{
	for (int severity = NR_SEVERITIES - 1; severity >= 0; severity--) {
		host_vec hosts __autofree = { 0 };

		vec_for_each(sighting, &finding->sightings)
			if ((int)sighting->severity == severity)
				*vec_push(&hosts) = sighting->host;
		if (hosts.len && severity != (int)finding->sightings.items->severity)
			strbuf_printf(out, "; as %s on ", severity ? "a warning" : "mere info");
		fleet_name_hosts(out, &hosts, most);
	}
}

static size_t limit(const struct page *page, size_t most)
{
	return page->style->verbose ? SIZE_MAX : most;
}

/* So that a column that nothing fills is left out. */
static void add_figure(struct grid *grid, struct label figure)
{
	grid_add(grid, INK_PLAIN, streq(figure.text, "-") ? "" : figure.text);
}

static void add_host(struct grid *grid, const struct host *host)
{
	bool is_rated = tally_rate(&host->tally) >= 0;

	grid_add(grid, INK_BOLD, host->name);
	grid_add(grid,
		 host->severity ? severity_ink(host->severity) : standing_inks[host->standing],
		 standing_names[host->standing]);
	grid_add(grid, result_inks[host->result],
		 host->check_line ? result_names[host->result] : "");
	add_figure(grid, label_printf(host->cpu == NO_CPU ? "-" : "%d", host->cpu));
	add_figure(grid, describe_share(&host->tally));
	add_figure(grid, phrase_duration(host->tally.max_ns));
	add_figure(grid, is_rated ? describe_rate(&host->tally) : label_printf("-"));
	add_figure(grid, phrase_count(is_rated ? UNMEASURED : host->tally.count));
	add_figure(grid, describe_host_basis(host));
	grid_add(grid, INK_PLAIN, host->worst ? host->worst->id : "");
}

static void put_hosts(const struct page *page, const struct fleet *fleet)
{
	struct grid grid = { .align = "lllrrrrrll" };
	struct strbuf rest __autofree = { 0 };
	size_t unlisted[NR_STANDINGS] = { 0 };

	grid_add_all(&grid, "host|verdict|budget|CPU|lost|worst|per second|count|from|mostly");
	vec_for_each_ptr(host, &fleet->hosts) {
		if (host->rank < limit(page, MOST_HOSTS) ||
		    (fleet->odd.len == 1 && host == fleet->odd.items[0]))
			add_host(&grid, host);
		else
			unlisted[host->standing]++;
	}
	page_gap(page);
	page_grid(page, 0, &grid);
	for (enum standing standing = 0; standing < NR_STANDINGS; standing++)
		if (unlisted[standing])
			strbuf_item(&rest, ", ", "%s %s", format_count(unlisted[standing]).text,
				    standing_names[standing]);
	if (rest.len)
		page_line(page, INK_DIM, "-v lists the rest: %s.", rest.text);
}

static const char *why_unread(const struct host *host)
{
	return host->standing == STANDING_UNREADABLE ? host->summary : NULL;
}

static const char *why_not_passed(const struct host *host)
{
	return host->result != RESULT_PASS && !why_unread(host) ? host->check_line : NULL;
}

static void put_causes(const struct page *page, const struct fleet *fleet, const char *title,
		       const char *(*cause_of)(const struct host *host))
{
	size_t count = 0, most = limit(page, MOST_CAUSES);

	vec_for_each_ptr(host, &fleet->hosts) {
		char *text __autofree = NULL;

		if (!cause_of(host) || count++ >= most)
			continue;
		if (count == 1) {
			page_gap(page);
			page_line(page, INK_BOLD, "%s", title);
		}
		text = xasprintf("%s: %s", host->name, cause_of(host));
		page_pad(page, 2);
		page_flow(page, INK_PLAIN, 4, text);
		page_end_line(page);
	}
	text_rest(page, count - MIN(count, most), "host");
}

static void put_entry(const struct page *page, const char *label, const char *text)
{
	page_pad(page, 2);
	page_put(page, INK_PLAIN, label);
	page_pad(page, BODY_INDENT);
	page_paragraph(page, "", text);
}

static void put_finding(const struct page *page, const struct fleet_finding *finding)
{
	const struct sighting *worst = finding->sightings.items;
	struct strbuf text __autofree = { 0 };
	size_t count = finding->sightings.len, gravest = 0;

	vec_for_each(sighting, &finding->sightings)
		gravest += sighting->severity == worst->severity;
	page_gap(page);
	page_put(page, severity_ink(worst->severity), severity_titles[worst->severity]);
	page_pad(page, TITLE_WIDTH);
	page_put(page, INK_BOLD, finding->id);
	page_line(page, INK_PLAIN, "%s%s  on %s host%s", *finding->subject ? " " : "",
		  finding->subject, format_count(gravest).text, plural(gravest));
	describe_sightings(&text, finding, limit(page, MOST_NAMED));
	if (count > 1)
		put_entry(page, "hosts", text.text);
	strbuf_truncate(&text, 0);
	strbuf_printf(&text, "%s: %s", worst->host->name, worst->summary);
	if (*describe_tally(&worst->tally).text)
		strbuf_printf(&text, " (%s)", describe_tally(&worst->tally).text);
	put_entry(page, count > 1 ? "worst" : "host", text.text);
	if (worst->fix_text && (worst->severity || page->style->verbose))
		text_fix(page, &(struct fix){ .text = worst->fix_text,
					      .command = worst->fix_command,
					      .risk = worst->fix_risk });
}

/* Mere info that every host has tells none from another. */
static void put_findings(const struct page *page, const struct fleet *fleet)
{
	size_t read = fleet->hosts.len - fleet->standings[STANDING_UNREADABLE], shown = 0;

	vec_for_each_ptr(finding, &fleet->findings) {
		bool dull = !finding->sightings.items->severity &&
			    (finding->sightings.len == read || shown >= MOST_FINDINGS / 2);

		if (page->style->verbose || (!dull && shown < MOST_FINDINGS)) {
			put_finding(page, finding);
			shown++;
		}
	}
	page_gap(page);
	text_rest(page, fleet->findings.len - shown, "finding");
}

static void put_difference(const struct page *page, const struct fleet_fact *fact)
{
	static const char *const ties[NR_TIES] = { "", "  may go with the noise",
						   "  goes with the noise" };
	size_t count = fact->values.len, shown = MIN(count, limit(page, MOST_VALUES));
	struct strbuf text __autofree = { 0 };

	page_printf(page, INK_BOLD, "  %s%s", fact->kind == FACT_BOOT ? "boot line: " : "",
		    fact->name);
	page_line(page, INK_WARNING, "%s", ties[fact->tie]);
	/* The usual value comes last, as "the other". */
	for (size_t i = 0; i < shown; i++) {
		const struct fact_value *value = fact->values.items[(i + !!fact->usual) % shown];

		fleet_say_value(&text, fact, value);
		strbuf_puts(&text, " on ");
		describe_holders(&text, fact, value, limit(page, MOST_NAMED));
		page_pad(page, 4);
		page_flow(page, value == fact->usual ? INK_DIM : INK_PLAIN, 6, text.text);
		page_end_line(page);
		strbuf_truncate(&text, 0);
	}
	if (shown < count)
		page_line(page, INK_DIM, "    and %zu rarer value%s", count - shown,
			  plural(count - shown));
	describe_tie(&text, fact);
	if (text.len)
		page_paragraph(page, "    ", text.text);
}

static void put_differences(const struct page *page, const struct fleet *fleet)
{
	size_t count = fleet->differences.len, shown = MIN(count, limit(page, MOST_DIFFERENCES));

	if (!count)
		return;
	page_gap(page);
	page_line(page, INK_BOLD, "Where the hosts differ");
	for (size_t i = 0; i < shown; i++)
		put_difference(page, fleet->differences.items[i]);
	text_rest(page, count - shown, "difference");
}

void render_fleet_text(struct strbuf *out, const struct fleet *fleet, const struct style *style)
{
	const struct page page = { out, style };

	page_flow(&page, INK_BOLD, 0, fleet->headline);
	page_end_line(&page);
	if (fleet->gated) {
		page_flow(&page, result_inks[fleet->result], 0, fleet->check_line);
		page_end_line(&page);
	}
	put_hosts(&page, fleet);
	put_causes(&page, fleet, "Could not be read", why_unread);
	put_causes(&page, fleet, "Did not pass", why_not_passed);
	put_findings(&page, fleet);
	put_differences(&page, fleet);
	page_gap(&page);
	vec_for_each_ptr(note, &fleet->notes)
		page_paragraph(&page, "Note: ", note);
	if (ends_with(out->text, "\n\n"))
		strbuf_truncate(out, out->len - 1);
}
