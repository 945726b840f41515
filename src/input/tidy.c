// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include <corenoise/base/json.h>
#include <corenoise/machine/markup.h>
#include <corenoise/machine/pattern.h>

#include "tidy.h"

#define SAMPLE_LINES 48
#define SAMPLE_BYTES (1 << 20)
#define LONGEST_PREFIX 320

#define HOST "([A-Za-z0-9][-A-Za-z0-9_.]*)"
#define CLOCK "[0-9]{2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?"
#define ISO_DATE "[0-9]{4}-[0-9]{2}-[0-9]{2}[T ]" CLOCK "(Z|[-+][0-9:]+)?"
#define SYSLOG_TAG " (kernel|[^ ]+\\[[0-9]+]): ?"

/* The first that most lines start with is taken off. */
static const struct line_prefix {
	const char *pattern;
	int host;     /* the group that names it, or 0 */
	bool repeats; /* so plain that it counts only where most lines have the same as another */
	bool stays;   /* its reader needs it */
} prefixes[] = {
	/* clang-format off */
	{ "^[A-Z][a-z]{2} +[0-9]+ " CLOCK " " HOST SYSLOG_TAG, .host = 2 },	/* journalctl */
	{ "^" ISO_DATE " (stdout|stderr) [FP] ?", .host = 0 },			/* a container's log */
	{ "^" ISO_DATE " " HOST SYSLOG_TAG, .host = 3 },			/* journalctl -o short-iso */
	{ "^\\[?" ISO_DATE "]? ?", .host = 0 },					/* kubectl --timestamps, CI */
	{ "^\\[pod/" HOST "/[^]]*] ?", .host = 1 },				/* kubectl --prefix */
	{ "^" HOST " +\\| ?", 1, .repeats = true },				/* docker compose */
	{ "^[^ :]*/cpu\\.stat:", .stays = true },				/* it alone names the cgroup */
	{ "^[^ :]*(/[^ :]*|\\.(txt|log|out|stat)|interrupts|softirqs):([0-9]+:)?", .repeats = true }, /* grep -H */
	{ "^" HOST ":( |$)", 1, .repeats = true },				/* pdsh, clush */
	/* clang-format on */
};

/* These start every line of something that has no prefix. */
bool is_own_label(const char *label)
{
	return matches(
		"@(+([0-9])|[A-Z]|[A-Z][A-Z][A-Z]|IPI[0-9]*|NET_?X|IRQ_POLL|HI|TIMER|BLOCK|TASKLET|SCHED|HRTIMER|"
		"Core|Minimum|Average|Maximum|Max-Min|Duration|core_i|cpu_mhz|int_n*|"
		"@(sched|irq|softirq|timer|hrtimer|workqueue)_*|ts|rcu|sched|perf|hrtimer|watchdog|INFO|CPU*)",
		label);
}

/* Returns its length, or 0. The label is its host, or else all of it but a line number. */
static size_t match_prefix(const struct line_prefix *prefix, const char *line, struct label *label)
{
	char start[LONGEST_PREFIX];
	regmatch_t groups[PATTERN_GROUPS];
	const regmatch_t *host;

	copy_text(start, sizeof(start), line);
	if (!pattern_match(prefix->pattern, start, groups))
		return 0;
	host = &groups[prefix->host];
	*label = prefix->host ? label_printf("%.*s", (int)(host->rm_eo - host->rm_so),
					     line + host->rm_so)
			      : label_printf("%.*s", (int)strcspn(start, ":"), start);
	return prefix->host && prefix->repeats && is_own_label(label->text) ? 0 : groups->rm_eo;
}

/* A prompt or two, and a fence, may stand among the lines. */
static bool is_common(const struct line_prefix *prefix, char *const *lines, size_t count)
{
	struct label labels[SAMPLE_LINES];
	size_t matched = 0, repeated = 0;

	for (size_t i = 0; i < count; i++) {
		bool is_repeat = false;

		if (!match_prefix(prefix, lines[i], &labels[matched]))
			continue;
		for (size_t earlier = 0; earlier < matched; earlier++)
			is_repeat |= streq(labels[earlier].text, labels[matched].text);
		repeated += is_repeat;
		matched++;
	}
	return matched && 3 * matched >= 2 * count &&
	       (!prefix->repeats || count == 1 || 2 * repeated >= matched);
}

static void choose_prefixes(struct tidy *tidy, char **lines, size_t count)
{
	struct label label;

	array_for_each(chosen, tidy->prefixes) {
		const struct line_prefix *prefix = prefixes;

		while (prefix < prefixes + ARRAY_SIZE(prefixes) && !is_common(prefix, lines, count))
			prefix++;
		if (prefix == prefixes + ARRAY_SIZE(prefixes) || prefix->stays)
			return;
		*chosen = prefix;
		for (size_t i = 0; i < count; i++)
			lines[i] += match_prefix(prefix, lines[i], &label);
	}
}

/* Ansible, grep and Docker colour the very prefix or JSON that is to be recognised. */
static int read_line(struct stream *stream, char **line, struct error *err)
{
	size_t len;
	int got = stream_line(stream, line, &len, err);

	if (got > 0 && unlikely((*line)[strspn(*line, " ")] == '\033') &&
	    (strstr(*line, "\033[0m") || strstr(*line, "\033[m")))
		markup_drop_colours(*line);
	return got;
}

static int take_sample(struct tidy *tidy, struct stream *stream, struct error *err)
{
	char *lines[SAMPLE_LINES], *copy __autofree = NULL, *line;
	size_t count = 0;
	int got = 1;

	tidy->has_sampled = true;
	for (int i = 0; i < SAMPLE_LINES && tidy->sample.len < SAMPLE_BYTES &&
			(got = read_line(stream, &line, err)) > 0;
	     i++) {
		strbuf_printf(&tidy->sample, "%s%s", i ? "\n" : "", line);
		tidy->sample_rest = tidy->sample.text;
	}
	copy = xstrdup(strbuf_text(&tidy->sample));
	for (char *rest = copy; (line = strsep(&rest, "\n"));)
		if (line[strspn(line, " \t")])
			lines[count++] = line;
	choose_prefixes(tidy, lines, count);
	return got < 0 ? -1 : 0;
}

static int strip_prefixes(struct tidy *tidy, char **line, struct error *err)
{
	struct label label;

	array_for_each(prefix, tidy->prefixes) {
		size_t len = *prefix ? match_prefix(*prefix, *line, &label) : 0;

		*line += len;
		if (!len || !(*prefix)->host || (prefix > tidy->prefixes && prefix[-1]->host))
			continue;
		if (*tidy->host.text && strcasecmp(tidy->host.text, label.text) != 0)
			return fail(
				err,
				"holds lines from several hosts (%s and %s); compare them with corenoise fleet",
				tidy->host.text, label.text);
		tidy->host = label;
	}
	return 0;
}

/* The string that starts at this quote, to free(); NULL if it is not one. */
static char *json_string_at(const char *quote, const char **end)
{
	cJSON *json = cJSON_ParseWithOpts(quote, end, false);
	char *text = cJSON_IsString(json) ? xstrdup(json->valuestring) : NULL;

	cJSON_Delete(json);
	return text;
}

/*
 * Output as Ansible, Docker or journalctl -o json holds it: one string of many lines, or a string
 * for each line. Ansible gives both, so after the former the latter is a repeat.
 */
static bool take_json_string(struct tidy *tidy, const char *line)
{
	const char *at = line + strspn(line, " \t"), *end;
	bool is_wanted = *at == '"' && matches("*\"?(,)", at);

	if (*at != '"' && *at != '{' && !contains(at, " => {"))
		return false;
	strbuf_truncate(&tidy->string, 0);
	for (at = strchr(at, '"'); at; at = strchr(end, '"')) {
		char *text __autofree = json_string_at(at, &end);
		bool is_long = text && strchr(text, '\n') && strchr(text, '\n')[1];

		if (!text)
			return tidy->string.len;
		if (end[strspn(end, " ")] == ':') {
			is_wanted = matches("@(stdout|stdout_lines|log|MESSAGE|msg)", text);
		} else if (is_long || (is_wanted && !tidy->had_long_string)) {
			strbuf_item(&tidy->string, "\n", "%s", text);
			tidy->had_long_string |= is_long;
		}
	}
	return true;
}

/* ESC [ ROW ; COLUMN H moves the cursor, so the bytes are not in the order of the screen. */
static bool moves_cursor(const char *line)
{
	for (const char *at = line; (at = strstr(at, "\033[")); at++)
		if (at[2 + strspn(at + 2, "0123456789;")] == 'H' && strtoul(at + 2, NULL, 10) > 1)
			return true;
	return false;
}

static int next_line(struct tidy *tidy, struct stream *stream, char **line, struct error *err)
{
	int got = 1;

	if (!tidy->has_sampled && take_sample(tidy, stream, err))
		return -1;
	if (tidy->sample_rest)
		*line = strsep(&tidy->sample_rest, "\n");
	else
		got = read_line(stream, line, err);
	if (got > 0 && *tidy->prefixes && strip_prefixes(tidy, line, err))
		return error_context(err, stream_name(stream));
	if (got > 0 && unlikely(strchr(*line, '\033')) && moves_cursor(*line))
		return fail(
			err,
			"%s: is a recording of a terminal's screen, whose text is out of order; save the command's own output",
			stream_name(stream));
	return got;
}

int tidy_line(struct tidy *tidy, struct stream *stream, char **line, struct error *err)
{
	while (!tidy->string_rest) {
		int got = next_line(tidy, stream, line, err);

		if (got <= 0 || likely(!strchr(*line, '"')) || !take_json_string(tidy, *line))
			return got;
		tidy->string_rest = tidy->string.len ? tidy->string.text : NULL;
	}
	*line = strsep(&tidy->string_rest, "\r\n");
	return 1;
}

void tidy_free(struct tidy *tidy)
{
	strbuf_free(&tidy->sample);
	strbuf_free(&tidy->string);
}
