// SPDX-License-Identifier: GPL-2.0-only
/* The worst episodes as timelines: a row for each thing that ran, under the one it interrupted. */
#include "html.h"

#define MOST_EPISODES 6
#define LEAST_EPISODES 3
#define MOST_ROWS 12
#define DEEPEST 4
#define MARGIN 4.0 /* percent of a lane, on each side of the gap */
#define THINNEST 0.4

/* Where an instant lies across a lane, in percent. */
static double place(const struct episode *episode, u64 ns)
{
	double part =
		(double)(s64)(ns - episode->start_ns) / (episode->end_ns - episode->start_ns ?: 1);

	return MIN(MAX(MARGIN + part * (100 - 2 * MARGIN), 0.0), 100.0);
}

static void put_bar(struct strbuf *out, const char *class, double from, double to)
{
	markup(out, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>", class,
	       from, MAX(to - from, THINNEST));
}

static void put_victim(struct strbuf *out, const struct shown_episode *shown)
{
	const struct episode *episode = shown->episode;

	if (shown->wait)
		markup(out, "<tr><td><b>%s</b> waits</td>", shown->wait->function ?: "work");
	else
		markup(out, "<tr><td><b>%s</b> waits</td>",
		       episode->victim.tid ? format_who(&episode->victim).text : "A spinner");
	markup(out, "<td class=\"n\"></td><td class=\"n\"><b>%s</b></td><td class=\"lane\"><svg>",
	       format_duration(episode->noise_ns).text);
	put_bar(out, "gap", MARGIN, 100 - MARGIN);
	markup(out, "</svg></td></tr>\n");
}

static void put_origin(struct strbuf *out, const struct span *span)
{
	struct label sender = phrase_sender(&span->origin);
	s64 lead = span->start_ns - span->sent_ns;

	if (!*sender.text)
		return;
	markup(out, "<small>from %s", sender.text);
	if (span->origin.cpu != NO_CPU)
		markup(out, " on CPU %d", span->origin.cpu);
	if (span->sent_ns != UNMEASURED && lead > 0)
		markup(out, ", %s earlier", format_duration(lead).text);
	markup(out, "</small>");
}

static void put_span(struct strbuf *out, const struct episode *episode, const struct span *span)
{
	markup(out, "<tr><td class=\"depth%d\">%s", MIN(span->depth, DEEPEST),
	       phrase_span(span).text);
	put_origin(out, span);
	markup(out, "</td><td class=\"n\">%s</td><td class=\"n\">%s</td><td class=\"lane\"><svg>",
	       format_duration(span->start_ns - MIN(span->start_ns, episode->start_ns)).text,
	       phrase_duration(span->length_ns).text);
	put_bar(out, source_kind_names[span->kind], place(episode, span->start_ns),
		place(episode, span->start_ns + span->length_ns));
	markup(out, "</svg></td></tr>\n");
}

/* No parent is shorter than its child, so keeping the longest keeps the nesting. */
static bool is_among_longest(const struct episode *episode, unsigned int index)
{
	u64 length = episode->spans[index].length_ns;
	unsigned int longer = 0;

	for (unsigned int i = 0; i < episode->nr_spans; i++)
		longer += episode->spans[i].length_ns > length ||
			  (episode->spans[i].length_ns == length && i < index);
	return longer < MOST_ROWS;
}

static void put_episode(struct strbuf *out, const struct evidence *evidence,
			const struct shown_episode *shown)
{
	const struct episode *episode = shown->episode;
	size_t left_out = episode->spans_dropped;

	markup(out, "<article class=\"episode\"><h3>%s%s", episode->cut ? "At least " : "",
	       format_duration(episode->noise_ns).text);
	if (episode->cpu != NO_CPU)
		markup(out, " on CPU %d", episode->cpu);
	markup(out, " <span>at %s</span> ", phrase_instant(evidence, episode->start_ns).text);
	if (shown->finding)
		html_badge(out, severity_names[shown->finding->severity], shown->finding->id);
	markup(out, "</h3>\n");
	html_table_begin(out, "what ran|>after|>for||");
	put_victim(out, shown);
	for (unsigned int i = 0; i < episode->nr_spans; i++) {
		if (is_among_longest(episode, i))
			put_span(out, episode, &episode->spans[i]);
		else
			left_out++;
	}
	html_table_end(out);
	if (left_out)
		markup(out, "<p class=\"aside\">%zu more are not drawn.</p>\n", left_out);
	markup(out, "</article>\n");
}

void html_episodes(struct strbuf *out, const struct report *report)
{
	struct shown_episodes chosen;

	shown_episodes_choose(&chosen, report, MOST_EPISODES);
	if (chosen.list.len)
		markup(out, "<h2>Worst gaps</h2>\n");
	vec_for_each(shown, &chosen.list)
		if (shown - chosen.list.items < LEAST_EPISODES ||
		    (shown->leading && shown->finding->severity > SEVERITY_INFO))
			put_episode(out, report->evidence, shown);
	shown_episodes_free(&chosen);
}
