/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Scanning the fields of an event line. Each scanner takes a position and returns the one after
 * what it read, or NULL; given NULL it returns NULL, so that a chain is checked once, at its end.
 */
#ifndef CORENOISE_TRACE_TEXT_SCAN_H
#define CORENOISE_TRACE_TEXT_SCAN_H

#include <corenoise/trace/event.h>

/* So many hex digits are a pointer, not a name. */
#define SHORTEST_ADDRESS 8

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline const char *skip_spaces(const char *at)
{
	while (at && *at == ' ')
		at++;
	return at;
}

/* Exactly this text. */
static inline const char *scan_text(const char *at, const char *text)
{
	for (; at && *text; text++)
		if (*at++ != *text)
			return NULL;
	return at;
}

/* This text, after any spaces. */
static inline const char *scan_word(const char *at, const char *text)
{
	return scan_text(skip_spaces(at), text);
}

/* The first word that starts with the key, such as "pid=". */
static inline const char *find_field(const char *at, const char *key)
{
	while (at) {
		const char *value = scan_text(at = skip_spaces(at), key);

		if (value)
			return value;
		at = strchr(at, ' ');
	}
	return NULL;
}

/* Decimal, or hex after 0x. A negative number wraps. */
const char *scan_number(const char *at, u64 *value);
const char *scan_hex(const char *at, u64 *value);
/* Tools print a negative int as signed, as unsigned, or in 64 bits. */
const char *scan_int(const char *at, s32 *value);
/* Seconds with a fraction, or a bare count of nanoseconds. */
const char *scan_time(const char *at, u64 *ns);
/* The bare name, interned; NULL for an address. */
const char *scan_function(const char *at, const char **name);
/* The text before a field, which may hold spaces; returns that field's value. */
const char *scan_until_field(const char *at, const char *key, size_t *len);
/* "NAME:NUMBER MARK", where the name may hold anything; returns what follows the mark. */
const char *scan_name_and_number(const char *at, const char *mark, size_t *len, s32 *number);

void set_comm(struct event_task *task, const char *comm, size_t len);

#endif
