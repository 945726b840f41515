// SPDX-License-Identifier: GPL-2.0-only
/* A simple member as one word of text, and back. */
#include <ctype.h>

#include <corenoise/base/names.h>

#include "field.h"

u64 field_get(const struct field *field, const void *member)
{
	bool is_signed = field->type == FIELD_SIGNED;

	switch (field->size) {
	case sizeof(u8):
		return *(const u8 *)member;
	case sizeof(u16):
		return is_signed ? (u64) * (const s16 *)member : *(const u16 *)member;
	case sizeof(u32):
		return is_signed ? (u64) * (const s32 *)member : *(const u32 *)member;
	default:
		return *(const u64 *)member;
	}
}

const char *field_name(const struct field *field, unsigned int value)
{
	return field->names ? field->names[value] : field->name_of(value);
}

int field_find_name(const struct field *field, const char *name)
{
	for (unsigned int value = 0; value <= field->max; value++)
		if (streq(name, field_name(field, value)))
			return value;
	return -1;
}

/* Printable UTF-8 on one line, with \xNN for any other byte and for a backslash. */
static void add_escaped(struct strbuf *out, const char *text)
{
	const char *backslash;

	while ((backslash = strchr(text, '\\'))) {
		char *before __autofree = xstrndup(text, backslash - text);

		strbuf_add_printable(out, before);
		strbuf_puts(out, "\\x5c");
		text = backslash + 1;
	}
	strbuf_add_printable(out, text);
}

static void unescape(char *text)
{
	char *to = text;

	for (const char *at = text; *at; to++) {
		if (starts_with(at, "\\x") && isxdigit((u8)at[2]) && isxdigit((u8)at[3])) {
			*to = strtol((char[]){ at[2], at[3], '\0' }, NULL, 16);
			at += 4;
		} else {
			*to = *at++;
		}
	}
	*to = '\0';
}

bool field_is_absent(const struct field *field, const void *member)
{
	switch (field->type) {
	case FIELD_NAME:
	case FIELD_COMM:
	case FIELD_TEXT:
		return !*(const char *const *)member;
	case FIELD_INLINE_COMM:
		return !*(const char *)member;
	case FIELD_CPUS:
		return cpuset_empty(member);
	default:
		return field_get(field, member) == field->absent;
	}
}

void field_format(struct strbuf *out, const struct field *field, const void *member)
{
	char comm[COMM_LEN + 1];

	switch (field->type) {
	case FIELD_UNSIGNED:
		strbuf_printf(out, "%llu", field_get(field, member));
		break;
	case FIELD_SIGNED:
		strbuf_printf(out, "%lld", (s64)field_get(field, member));
		break;
	case FIELD_BOOL:
		strbuf_puts(out, field_get(field, member) ? "true" : "false");
		break;
	case FIELD_ENUM:
		strbuf_puts(out, field_name(field, field_get(field, member)));
		break;
	case FIELD_INLINE_COMM:
		copy_text(comm, sizeof(comm), member);
		add_escaped(out, comm);
		break;
	case FIELD_CPUS:
		strbuf_add_cpu_list(out, member);
		break;
	default:
		add_escaped(out, *(const char *const *)member);
	}
}

static bool parse_number(const struct field *field, const char *text, u64 *value)
{
	s64 number = 0;

	switch (field->type) {
	case FIELD_UNSIGNED:
		return parse_u64(text, value) && *value <= field->max;
	case FIELD_SIGNED:
		if (!parse_s64(text, &number))
			return false;
		*value = number;
		return number >= field->min && number <= (s64)field->max;
	case FIELD_BOOL:
		*value = streq(text, "true");
		return *value || streq(text, "false");
	default:
		*value = number = field_find_name(field, text);
		return number >= 0;
	}
}

bool field_parse(const struct field *field, void *member, char *text, struct pool *pool)
{
	u64 value;

	unescape(text);
	switch (field->type) {
	case FIELD_NAME:
		*(const char **)member = intern_long(text);
		return true;
	case FIELD_COMM:
		*(const char **)member = intern_comm(text);
		return true;
	case FIELD_INLINE_COMM:
		copy_text(member, COMM_LEN, text);
		return true;
	case FIELD_TEXT:
		*(const char **)member = pool_strdup(pool, text);
		return true;
	case FIELD_CPUS:
		return !cpuset_parse_list(member, text, NO_CPU, NULL);
	default:
		if (!parse_number(field, text, &value))
			return false;
		store_integer(member, field->size, value);
		return true;
	}
}
