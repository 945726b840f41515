/* SPDX-License-Identifier: GPL-2.0-only */
/* Strings, and escaping untrusted text. */
#ifndef CORENOISE_BASE_TEXT_H
#define CORENOISE_BASE_TEXT_H

#include <corenoise/base/strbuf.h>

/* Short text returned by value, to go straight into printf(): format_count(n).text */
struct label {
	char text[96];
};

/* These four treat NULL as matching nothing. */
static inline bool streq(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix));
}

static inline bool contains(const char *text, const char *part)
{
	return text && strstr(text, part);
}

bool ends_with(const char *text, const char *suffix);
/* Against a shell pattern, in which @(a|b) and the like work, and * also matches a slash. */
bool matches(const char *pattern, const char *text);
bool matches_len(const char *pattern, const char *text, size_t len);

/* Cuts white space off both ends, in place. */
char *trim(char *text);
/* Copies what fits, and always terminates. */
void copy_text(char *to, size_t size, const char *from);
/* The whole of the text must be a decimal number that fits. */
bool parse_u64(const char *text, u64 *value);
bool parse_s64(const char *text, s64 *value);

struct label label_printf(const char *format, ...) __printf(1, 2);
#define plural(count) ((count) == 1 ? "" : "s")
/* 9,153,934 */
struct label format_count(u64 count);
/* A fraction as a percentage: 0, 0.00%, 0.04%, 2.1%, 88% */
struct label format_share(double share);
/* 0, 0.1, 12, 2,510 */
struct label format_rate(double rate);

/*
 * Adds the text as valid UTF-8 on one line. Control characters, invalid bytes and characters
 * that reorder a display become \xNN. Cleaning twice changes nothing.
 */
void strbuf_add_printable(struct strbuf *buf, const char *text);
/* The same, as a string to free(). */
char *printable(const char *text) __allocates;
/* Adds one POSIX shell word that stands for exactly this text. */
void strbuf_add_shell_word(struct strbuf *buf, const char *text);
/* Adds text that is printable already, for an element or an attribute of XML or HTML. */
void strbuf_add_xml(struct strbuf *buf, const char *text);
/* -1 if it is none of them. */
int name_index(const char *name, const char *const *names, size_t count);
#define is_one_of(name, array) (name_index(name, array, ARRAY_SIZE(array)) >= 0)
/* The choice that is the fewest edits away, or NULL if there are none. */
const char *nearest_name(const char *name, const char *const *choices, size_t count);

#endif
