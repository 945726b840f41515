// SPDX-License-Identifier: GPL-2.0-only
/* Escaping untrusted text, for a terminal or a shell. */
#include <corenoise/base/text.h>

/* The length of the UTF-8 character here, or 0 if it is malformed. */
static size_t decode_utf8(const u8 *at, u32 *point)
{
	static const u32 lowest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t len = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;

	if (*at < 0x80) {
		*point = *at;
		return 1;
	}
	if (*at < 0xc0 || *at > 0xf4)
		return 0;
	*point = *at & 0x7f >> len;
	for (size_t i = 1; i < len; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (at[i] & 0x3f);
	}
	return *point >= lowest[len] && *point <= 0x10ffff ? len : 0;
}

static bool is_harmless(u32 point)
{
	static const struct {
		u32 first, last;
	} harmful[] = {
		{ 0x00, 0x1f },	    /* C0 controls */
		{ 0x7f, 0x9f },	    /* DEL and C1 controls */
		{ 0x200e, 0x200f }, /* direction marks */
		{ 0x2028, 0x202e }, /* line separators, direction overrides */
		{ 0x2066, 0x2069 }, /* direction isolates */
		{ 0xd800, 0xdfff }, /* surrogates */
		{ 0xfffe, 0xffff }, /* not allowed in XML */
	};

	array_for_each(range, harmful)
		if (point >= range->first && point <= range->last)
			return false;
	return true;
}

void strbuf_add_printable(struct strbuf *buf, const char *text)
{
	for (const u8 *at = (const u8 *)text; *at;) {
		u32 point;
		size_t len = decode_utf8(at, &point);

		if (len && is_harmless(point)) {
			strbuf_add(buf, at, len);
			at += len;
		} else {
			strbuf_printf(buf, "\\x%02x", *at++);
		}
	}
}

char *printable(const char *text)
{
	struct strbuf buf = { 0 };

	strbuf_add_printable(&buf, text);
	return strbuf_take(&buf);
}

void strbuf_add_shell_word(struct strbuf *buf, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+./:,@";

	if (*text && !text[strspn(text, plain)]) {
		strbuf_puts(buf, text);
		return;
	}
	strbuf_putc(buf, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			strbuf_puts(buf, "'\\''");
		else
			strbuf_putc(buf, *text);
	}
	strbuf_putc(buf, '\'');
}

void strbuf_add_xml(struct strbuf *buf, const char *text)
{
	for (; *text; text++) {
		if (strchr("&<>\"'", *text))
			strbuf_printf(buf, "&#%d;", *text);
		else
			strbuf_putc(buf, *text);
	}
}
