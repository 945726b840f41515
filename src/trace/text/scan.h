/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Scanning the fields of an event line. Each scanner takes a position and returns the one after
 * what it read, or NULL; given NULL it returns NULL, so that a chain is checked once, at its end.
 */
#ifndef CORENOISE_TRACE_TEXT_SCAN_H
#define CORENOISE_TRACE_TEXT_SCAN_H

#include <corenoise/trace/event.h>

/* For a scanner that is fast only where the compiler can see its text. */
#define literal_inline static inline __attribute__((always_inline))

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

/* Exactly this text. Unrolled for a literal; unlike memcmp(), it never reads past the line. */
literal_inline const char *scan_text(const char *at, const char *text)
{
	size_t len = strlen(text);

	if (!at)
		return NULL;
#pragma GCC unroll 16
	for (size_t i = 0; i < len; i++)
		if (at[i] != text[i])
			return NULL;
	return at + len;
}

/* This text, after any spaces. */
literal_inline const char *scan_word(const char *at, const char *text)
{
	return scan_text(skip_spaces(at), text);
}

/* The first word that starts with the key, such as "pid=". */
literal_inline const char *find_field(const char *at, const char *key)
{
	while (at) {
		const char *value = scan_text(at = skip_spaces(at), key);

		if (value)
			return value;
		at = strchr(at, ' ');
	}
	return NULL;
}

const char *scan_hex(const char *at, u64 *value);

/* Decimal, or hex after 0x. A negative number wraps. */
static inline const char *scan_number(const char *at, u64 *value)
{
	bool negative = at && *at == '-';
	u64 sum = 0;

	*value = 0;
	if (!at || !is_digit(at[negative]))
		return NULL;
	if (at[0] == '0' && at[1] == 'x')
		return scan_hex(at, value);
	for (at += negative; is_digit(*at); at++)
		sum = sum * 10 + (*at - '0');
	*value = negative ? -sum : sum;
	return at;
}

/* Tools print a negative int as signed, as unsigned, or in 64 bits. */
static inline const char *scan_int(const char *at, s32 *value)
{
	u64 wide;

	at = scan_number(at, &wide);
	*value = (s32)wide;
	return wide <= UINT32_MAX || (s64)wide == *value ? at : NULL;
}

/* Seconds with a fraction, or a bare count of nanoseconds. */
const char *scan_time(const char *at, u64 *ns);
/* The bare name, interned; NULL for an address. */
const char *scan_function(const char *at, const char **name);

/* The text before a field, which may hold spaces; returns that field's value. */
literal_inline const char *scan_until_field(const char *at, const char *key, size_t *len)
{
	const char *value = at ? find_field(strchr(at, ' '), key) : NULL;

	*len = value ? value - strlen(key) - at : 0;
	while (*len && at[*len - 1] == ' ')
		(*len)--;
	return value;
}

/* "NAME:NUMBER MARK", where the name may hold anything; returns what follows the mark. */
literal_inline const char *scan_name_and_number(const char *at, const char *mark, size_t *len,
						s32 *number)
{
	*len = 0;
	for (const char *colon = at; colon && (colon = strchr(colon, ':')); colon++) {
		const char *end = scan_int(colon + 1, number);

		if (end && *end == ' ' && (end = scan_word(end, mark))) {
			*len = colon - at;
			return end;
		}
	}
	return NULL;
}

void set_comm(struct event_task *task, const char *comm, size_t len);

#endif
