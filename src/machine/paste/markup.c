// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include <corenoise/base/text.h>
#include <corenoise/machine/markup.h>

#define LONGEST_TAG 512
#define LONGEST_ELISION 48
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* What each stands for. Only known tags go, as traces have <idle> and <stack trace>. */
static const struct markup {
	const char *name;
	char plain; /* 0 for nothing */
} tags[] = {
	{ "br", '\n' },	    { "p", '\n' },   { "div", '\n' },  { "tr", '\n' },
	{ "pre", '\n' },    { "li", '\n' },  { "td", ' ' },    { "th", ' ' },
	{ "code", 0 },	    { "span", 0 },   { "font", 0 },    { "tt", 0 },
	{ "b", 0 },	    { "i", 0 },	     { "u", 0 },       { "a", 0 },
	{ "em", 0 },	    { "strong", 0 }, { "mark", 0 },    { "blockquote", '\n' },
	{ "html", 0 },	    { "body", 0 },   { "table", '\n' }, { "tbody", 0 },
	{ "thead", 0 },
}, entities[] = {
	{ "&nbsp;", ' ' }, { "&#160;", ' ' }, { "&#xa0;", ' ' }, { "&#32;", ' ' },
	{ "&lt;", '<' },   { "&gt;", '>' },   { "&amp;", '&' },	 { "&quot;", '"' },
	{ "&#39;", '\'' }, { "&#43;", '+' },  { "&#x2f;", '/' },
};

/* These three give the length of the markup at the start of the text, or 0. */
static size_t match_tag(const char *text, char *plain)
{
	const char *name = text + 1 + (text[1] == '/'), *end;
	size_t len;

	/* The commonest by far. */
	if (starts_with(name, "idle>") || *name == '.')
		return 0;
	len = strspn(name, LETTERS);
	end = memchr(name, '>', strnlen(name, LONGEST_TAG));
	if (!end || !strchr("> /", name[len]))
		return 0;
	array_for_each(tag, tags) {
		if (strlen(tag->name) == len && !strncasecmp(name, tag->name, len)) {
			*plain = tag->plain;
			return end + 1 - text;
		}
	}
	return 0;
}

static size_t match_entity(const char *text, char *plain)
{
	array_for_each(entity, entities) {
		if (!strncasecmp(text, entity->name, strlen(entity->name))) {
			*plain = entity->plain;
			return strlen(entity->name);
		}
	}
	return 0;
}

/* Colours and their like, and the choice of a character set that tput sgr0 sends with them. */
static size_t match_terminal_code(const char *text)
{
	size_t len = text[1] == '[' ? 2 + strspn(text + 2, "0123456789;?") : 0;

	if (text[1] == '(' || text[1] == ')')
		len = 2;
	return len && text[len] ? len + 1 : 0;
}

void markup_drop_colours(char *line)
{
	char *to = strchr(line, '\033');

	if (!to)
		return;
	for (const char *from = to; *from;) {
		size_t code = starts_with(from, "\033[") ? 2 + strspn(from + 2, "0123456789;") : 0;

		if (code && (from[code] == 'm' || from[code] == 'K'))
			from += code + 1;
		else
			*to++ = *from++;
	}
	*to = '\0';
}

static size_t match_markup(const char *text, char *plain)
{
	*plain = *text == '\t' ? ' ' : 0;
	switch (*text) {
	case '<':
		return match_tag(text, plain);
	case '&':
		return match_entity(text, plain);
	case '\033':
		return match_terminal_code(text);
	default:
		return 1;
	}
}

/* In an event line, markup is part of a name, unless a browser or grep left its marks. */
static bool is_literal(const char *line)
{
	static const char *const marks[] = {
		"<br",	  "<pre",     "</pre>",	 "<code",  "</code>", "</p>",
		"</div>", "</span>",  "</td>",	 "&nbsp;", "&#160;",  "&#xa0;",
		"==&gt;", "&lt;idle", "&lt;...", "&gt; ",  "\033[K",  "\033[?",
	};
	char start[LONGEST_TAG];

	copy_text(start, sizeof(start), line);
	array_for_each(mark, marks)
		if (strcasestr(start, *mark))
			return false;
	return contains(strstr(start, "] "), ": ");
}

/* Returns the end of the plain text. */
static char *strip_to_break(char *line, char **rest)
{
	char *from = line, *to = line;
	bool judged = false, literal = false;

	for (*rest = NULL; !*rest;) {
		size_t len = strcspn(from, "<&\t\033");
		char plain;

		if (to != from)
			memmove(to, from, len);
		from += len;
		to += len;
		if (!*from)
			break;
		len = match_markup(from, &plain);
		if (len && *from != '\t' && !judged) {
			literal = is_literal(line);
			judged = true;
		}
		if (literal && *from != '\t')
			len = 0;
		if (!len)
			*to++ = *from++;
		else if (plain == '\n')
			*rest = from + len;
		else if (plain)
			*to++ = plain;
		from += len;
	}
	return to;
}

/* Markdown's, Jira's and BBCode's may share a line with the first or the last of what they hold. */
static char *strip_fences(char *line, char **end)
{
	static const char *const fences[] = { "```",	    "~~~",    "{code}",
					      "{noformat}", "[code]", "[/code]" };

	array_for_each(fence, fences) {
		size_t len = strlen(*fence);

		if (*end - line >= (ptrdiff_t)len && !strncasecmp(*end - len, *fence, len))
			*(*end -= len) = '\0';
		if (!strncasecmp(line, *fence, len))
			line += len + strspn(line + len, " `");
	}
	return line;
}

char *markup_next_line(char **rest, size_t *len)
{
	static const char script_ending[] = "\\n\\"; /* systrace, inside a JavaScript string */
	const size_t ending_len = sizeof(script_ending) - 1;
	char *line = *rest, *end = strip_to_break(line, rest);

	if (end >= line + ending_len && !memcmp(end - ending_len, script_ending, ending_len))
		end -= ending_len;
	while (end > line && end[-1] == ' ')
		end--;
	*end = '\0';
	while (*line == ' ' || *line == '>')
		line++;
	if (unlikely(*line && (strchr("`~{[", *line) || strchr("`~}]", end[-1]))))
		line = strip_fences(line, &end);
	*len = end - line;
	return line;
}

bool markup_is_elision(const char *line)
{
	static const char *const words[] = { "snip",	      "omitted",   "truncated",
					     "trimmed",	      "skipped",   "elided",
					     "lines removed", "lines cut", "cut here" };
	const char *text = line + strspn(line, "[<(*-= ");

	if (starts_with(text, "..") || starts_with(text, ". . .") ||
	    starts_with(text, "\xe2\x80\xa6") || starts_with(text, "\xe2\x8b\xae") ||
	    starts_with(text, "8<") || streq(text, ".") || streq(text, ":"))
		return true;
	/* "<snip>", "[200 lines omitted]"; a longer line is prose. */
	array_for_each(word, words)
		if (strnlen(text, LONGEST_ELISION) < LONGEST_ELISION && strcasestr(text, *word))
			return true;
	return false;
}
