// SPDX-License-Identifier: GPL-2.0-only
/* Splitting what pdsh, Ansible and the like print into what each host printed. */
#include <corenoise/base/json.h>
#include <corenoise/input/hosts.h>
#include <corenoise/machine/markup.h>
#include <corenoise/machine/pattern.h>

#include "inputs.h"

#define SAMPLE_BYTES (64 << 10)
#define SAMPLE_LINES 200
#define MAX_PASTE_MB 1024
#define LONGEST_HEADING 512

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define HOST_CHARS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "-_."
#define HOST "([A-Za-z0-9][-A-Za-z0-9_.:@]*)"
#define FAILED_RUN "non-zero return code"

/* Lines that come between the hosts' own. */
static const char *const chatter[] = {
	"```",
	"[WARNING]",
	"[DEPRECATION WARNING]",
	"Warning: Permanently added",
	"Shared connection to ",
	"corenoise: saved ",
};
static const char prose_labels[] = "@(From|To|Cc|Subject|Date|Sent|Note|Warning)";

enum body {
	BODY_LINES,
	BODY_JSON,    /* from the heading's last character */
	BODY_ESCAPED, /* the rest of the line, with \n for each end of line */
};

static const struct heading {
	const char *sign, *pattern; /* the sign spares most lines the pattern */
	enum body body;
	int host, failure; /* groups of the pattern; the latter matches only a failure */
} headings[] = {
	/* clang-format off */
	/* ansible, ansible -o, and a module's result from ansible and from ansible-playbook */
	{ " >>", "^" HOST " \\| (CHANGED|SUCCESS|(FAILED)) \\| rc=-?[0-9]+ >> *$", BODY_LINES, 1, .failure = 3 },
	{ "(stdout)", "^" HOST " \\| (CHANGED|SUCCESS|(FAILED)) \\| rc=-?[0-9]+ \\| \\(stdout\\) ?", BODY_ESCAPED, 1, .failure = 3 },
	{ "UNREACHABLE!: ", "^" HOST " \\| (UNREACHABLE)!: ", BODY_ESCAPED, 1, .failure = 2 },
	{ " => {", "^" HOST " \\| [A-Z]+!? => \\{", BODY_JSON, .host = 1 },
	{ " => {", "^[a-z]+: \\[" HOST "( -> [^]]*)?](: [A-Z]+!)? => \\{", BODY_JSON, .host = 1 },
	/* pssh -i */
	{ "] ", "^\\[[0-9]+] [0-9:]+ \\[(SUCCESS|(FAILURE))] ([^ ]*@)?" HOST ".*", BODY_LINES, 4, .failure = 2 },
	/* clang-format on */
};

enum layout {
	LAYOUT_NONE,
	LAYOUT_PREFIXES,
	LAYOUT_HEADINGS,
	LAYOUT_DOCUMENT, /* Ansible's JSON callback, or a file of its --tree */
};

struct splitter {
	struct host_paste *paste;
	struct host_part *part; /* whose lines these are, or NULL */
	struct strbuf json;	/* a result that is not yet whole */
	struct strbuf ruled;	/* a rule and the name after it, which may be dshbak's heading */
	int ruled_lines;
	size_t headings;
	bool in_document;
};

static struct host_part *find_part(struct host_paste *paste, const char *name, size_t len)
{
	u64 key = hash_bytes(name ?: "", len);
	struct host_part *part = table_get(&paste->by_name, key);

	if (part)
		return part;
	part = pool_zalloc(&paste->pool, sizeof(*part));
	part->name = name ? pool_adopt(&paste->pool, xstrndup(name, len)) : NULL;
	table_put(&paste->by_name, key, part);
	return *vec_push(&paste->parts) = part;
}

static void add_line(struct host_part *part, const char *line)
{
	array_for_each(start, chatter)
		if (starts_with(line, *start))
			return;
	strbuf_puts(&part->text, line);
	strbuf_putc(&part->text, '\n');
}

/* The length of the name in "NAME: text", or 0. */
static size_t prefix_length(const struct host_paste *paste, const char *line)
{
	size_t len = strspn(line, HOST_CHARS);
	struct label name = label_printf("%.*s", (int)len, line);

	if (!len || line[len] != ':' || (line[len + 1] && line[len + 1] != ' '))
		return 0;
	if (table_get(&paste->by_name, hash_bytes(line, len)) ||
	    (strpbrk(name.text, LOWER) && strpbrk(name.text, DIGITS)))
		return len;
	return is_own_label(name.text) || matches(prose_labels, name.text) ? 0 : len;
}

/* Returns what follows the prefix, or NULL if there is none. */
static const char *take_prefixed(struct splitter *splitter, const char *line)
{
	bool from_tool = starts_with(line, "pdsh@") || starts_with(line, "clush: ");
	const char *name = from_tool ? strchrnul(line, ' ') : line, *rest;
	size_t len;

	name += from_tool && *name;
	len = prefix_length(splitter->paste, name);
	if (!len)
		return NULL;
	rest = name + len + 1 + !!name[len + 1];
	splitter->part = find_part(splitter->paste, name, len);
	if (from_tool)
		splitter->part->failure = pool_strdup(&splitter->paste->pool, rest);
	else
		add_line(splitter->part, rest);
	return rest;
}

/* A result is shown twice where one task runs a command and the next one prints it. */
static void add_output(struct host_part *part, const cJSON *output)
{
	struct strbuf text __autofree = { 0 };

	if (cJSON_IsString(output))
		strbuf_printf(&text, "%s\n", output->valuestring);
	json_for_each(line, cJSON_IsArray(output) ? output : NULL)
		strbuf_printf(&text, "%s\n", json_get_text(line, NULL) ?: "");
	if (text.len > 1 && !ends_with(strbuf_text(&part->text), text.text))
		strbuf_puts(&part->text, text.text);
}

static const cJSON *output_of(const cJSON *result)
{
	return json_get(result, "stdout") ?: json_get(result, "stdout_lines");
}

static void take_result(struct host_paste *paste, struct host_part *part, const cJSON *result,
			bool failed)
{
	const char *message = json_get_text(result, "msg"),
		   *errors = json_get_text(result, "stderr");

	failed |= json_get_bool(result, "failed") || json_get_bool(result, "unreachable");
	if (failed)
		part->failure = pool_strdup(&paste->pool,
					    errors && *errors ? errors : message ?: "the task failed");
	if (output_of(result)) {
		add_output(part, output_of(result));
		return;
	}
	/* The debug module's: a message, or a variable under its own name. */
	json_for_each(member, cJSON_IsObject(result) && !failed ? result : NULL)
		if (matches("@(msg|*.stdout?(_lines))", member->string))
			add_output(part, member);
		else if (output_of(member))
			add_output(part, output_of(member));
}

static void take_document(struct host_paste *paste, const cJSON *json)
{
	if (!json_get(json, "plays"))
		take_result(paste, find_part(paste, NULL, 0), json, false);
	json_for_each(play, json_get(json, "plays")) {
		json_for_each(task, json_get(play, "tasks")) {
			const cJSON *hosts = json_get(task, "hosts");

			json_for_each(host, cJSON_IsObject(hosts) ? hosts : NULL)
				take_result(paste,
					    find_part(paste, host->string, strlen(host->string)),
					    host, false);
		}
	}
}

static void end_result(struct splitter *splitter)
{
	struct host_part *part = splitter->part;
	const char *text = splitter->json.text;
	cJSON *json;

	if (!splitter->json.len)
		return;
	json = json_parse(strchr(text, '{'), strlen(strchr(text, '{')), NULL);
	if (json)
		take_result(splitter->paste, part, json, *text == '!');
	else
		part->failure = "its result is cut short, or is not valid JSON";
	cJSON_Delete(json);
	strbuf_truncate(&splitter->json, 0);
	splitter->part = NULL;
}

static void add_escaped(struct host_part *part, char *text)
{
	for (char *end; (end = strstr(text, "\\n")); text = end + 2) {
		*end = '\0';
		add_line(part, text);
	}
	add_line(part, text);
}

static void begin_body(struct splitter *splitter, enum body body, const char *line, char *rest)
{
	if (body == BODY_ESCAPED) {
		add_escaped(splitter->part, rest);
		splitter->part = NULL;
	} else if (body == BODY_JSON) {
		/* A leading ! keeps the heading's word that it failed. */
		strbuf_printf(&splitter->json, "%s{%s", memchr(line, '!', rest - line) ? "!" : "",
			      rest);
		if (*trim(rest))
			end_result(splitter);
	}
}

static bool take_heading(struct splitter *splitter, char *line)
{
	char start[LONGEST_HEADING];
	regmatch_t groups[PATTERN_GROUPS];

	copy_text(start, sizeof(start), line);
	array_for_each(known, headings) {
		const regmatch_t *host = &groups[known->host];

		if (!contains(start, known->sign) || !pattern_match(known->pattern, start, groups))
			continue;
		end_result(splitter);
		splitter->headings++;
		splitter->part =
			find_part(splitter->paste, line + host->rm_so, host->rm_eo - host->rm_so);
		if (known->failure && groups[known->failure].rm_so >= 0)
			splitter->part->failure = "the command failed";
		begin_body(splitter, known->body, line, line + groups->rm_eo);
		return true;
	}
	return false;
}

/* "node7", or "node[1-3,5] (4)" */
static bool is_host_range(const char *line)
{
	size_t len = strspn(line, HOST_CHARS "[],");

	return len && (!line[len] || matches(" ([0-9]*)", line + len));
}

/* dshbak and clush -b put the hosts between two rules. */
static bool take_ruled(struct splitter *splitter, const char *line)
{
	bool is_rule = strlen(line) >= 8 && !line[strspn(line, "-")];

	if (is_rule && splitter->ruled_lines == 2) {
		const char *name = strchrnul(strbuf_text(&splitter->ruled), '\n') + 1;

		splitter->headings++;
		splitter->part = find_part(splitter->paste, name, strcspn(name, " \n"));
	} else if (splitter->ruled_lines == 1 ? !is_rule && is_host_range(line) : is_rule) {
		strbuf_printf(&splitter->ruled, "%s\n", line);
		splitter->ruled_lines++;
		return true;
	} else if (splitter->part) {
		strbuf_puts(&splitter->part->text, strbuf_text(&splitter->ruled));
	}
	is_rule &= splitter->ruled_lines == 2;
	splitter->ruled_lines = 0;
	strbuf_truncate(&splitter->ruled, 0);
	return is_rule;
}

static void take_headed(struct splitter *splitter, char *line)
{
	if (take_heading(splitter, line))
		return;
	if (splitter->json.len) {
		strbuf_printf(&splitter->json, "\n%s", line);
		if (*line == '}')
			end_result(splitter);
	} else if (!take_ruled(splitter, line) && splitter->part) {
		if (splitter->part->failure && ends_with(line, FAILED_RUN))
			line[strlen(line) - strlen(FAILED_RUN)] = '\0';
		add_line(splitter->part, line);
	}
}

static void splitter_free(struct splitter *splitter)
{
	strbuf_free(&splitter->json);
	strbuf_free(&splitter->ruled);
}

/* The callback's may come after a prompt or a warning. */
static bool is_document(const struct strbuf *start)
{
	const char *text = strbuf_text(start);

	if (contains(text, "\"schema\""))
		return false;
	return contains(text, "\"plays\":") || contains(text, "\"custom_stats\":") ||
	       (starts_like_json(text, start->len) && contains(text, "\"changed\":"));
}

/* Splits a copy of the start each way. A bare "word: " is a prefix only if lines share it. */
static enum layout layout_of(const char *bytes, size_t len)
{
	struct host_paste prefixed __cleanup(host_paste_free) = { 0 };
	struct host_paste headed __cleanup(host_paste_free) = { 0 };
	struct splitter by_prefix = { .paste = &prefixed };
	struct splitter by_heading __cleanup(splitter_free) = { .paste = &headed };
	struct strbuf text __autofree = { 0 };
	struct byte_run unread = { bytes, len };
	struct stream *sample = stream_open_bytes("", &unread, NULL);
	size_t lines = 0, with_prefix = 0, whole = 0;
	char *line;

	while (sample && lines < SAMPLE_LINES && stream_line(sample, &line, &len, NULL) > 0) {
		const char *rest;

		markup_drop_colours(line);
		strbuf_puts(&text, line);
		lines += !!line[strspn(line, " \t")];
		rest = take_prefixed(&by_prefix, line);
		with_prefix += !!rest;
		/* A boot line, a report on one line, or ssh's complaint. */
		whole += rest && (strchr(rest, '=') || *rest == '{' || starts_with(rest, "ssh"));
		take_headed(&by_heading, line);
	}
	stream_close(sample);
	if (by_heading.headings)
		return LAYOUT_HEADINGS;
	if (is_document(&text))
		return LAYOUT_DOCUMENT;
	if (with_prefix && 3 * with_prefix >= 2 * lines &&
	    (with_prefix >= 2 * prefixed.parts.len || 2 * whole > with_prefix))
		return LAYOUT_PREFIXES;
	return LAYOUT_NONE;
}

/* What comes before it is left as blank lines, so that an error's line number is the file's. */
static void add_to_document(struct splitter *splitter, const char *line)
{
	splitter->in_document |= line[strspn(line, " \t")] == '{';
	strbuf_printf(&splitter->json, "%s\n", splitter->in_document ? line : "");
}

static int end_document(struct splitter *splitter, const char *name, struct error *err)
{
	const char *text = strbuf_text(&splitter->json), *end = strrchr(text, '}');
	cJSON *json = json_parse(text, end ? (size_t)(end + 1 - text) : splitter->json.len, err);

	if (!json)
		return error_context(err, name);
	take_document(splitter->paste, json);
	cJSON_Delete(json);
	return 0;
}

static int split(struct splitter *splitter, struct stream *stream, enum layout layout,
		 struct error *err)
{
	struct strbuf *last;
	size_t len;
	char *line;
	int got;

	while ((got = stream_line(stream, &line, &len, err)) > 0) {
		splitter->paste->bytes += len + 1;
		if (splitter->paste->bytes > MAX_PASTE_MB * BIT(20))
			return fail(err, "%s: is over the limit of %d MB for a paste of many hosts",
				    stream_name(stream), MAX_PASTE_MB);
		markup_drop_colours(line);
		if (layout == LAYOUT_DOCUMENT)
			add_to_document(splitter, line);
		else if (layout == LAYOUT_HEADINGS)
			take_headed(splitter, line);
		else if (!take_prefixed(splitter, line))
			splitter->part = NULL;
	}
	if (layout == LAYOUT_DOCUMENT)
		return got ?: end_document(splitter, stream_name(stream), err);
	end_result(splitter);
	/* So that the host's own reader can tell that it was cut short. */
	last = splitter->part ? &splitter->part->text : NULL;
	if (last && last->len && stream_ended_mid_line(stream))
		strbuf_truncate(last, last->len - 1);
	return got;
}

int host_paste_read(struct host_paste *paste, struct stream *stream, struct error *err)
{
	struct splitter splitter __cleanup(splitter_free) = { .paste = paste };
	int is_text = stream_is_text(stream, err);
	const char *bytes;
	ssize_t len = is_text > 0 ? stream_peek(stream, SAMPLE_BYTES, &bytes, err) : is_text;
	enum layout layout = len > 0 ? layout_of(bytes, len) : LAYOUT_NONE;

	if (layout == LAYOUT_NONE)
		return len < 0 ? -1 : 0;
	if (split(&splitter, stream, layout, err))
		return -1;
	return paste->parts.len ? 1 : fail(err, "%s: holds no host's output", stream_name(stream));
}

void host_paste_free(struct host_paste *paste)
{
	vec_for_each_ptr(part, &paste->parts)
		strbuf_free(&part->text);
	vec_free(&paste->parts);
	table_free(&paste->by_name);
	pool_free(&paste->pool);
}
