// SPDX-License-Identifier: GPL-2.0-only
/* An input's lines, freed of what editors, mailers and browsers do to text. */
#include <errno.h>

#include <corenoise/base/text.h>

#include "stream_private.h"

#define SNIFF_BYTES 4096
#define LONGEST_ODDITY 3

static const struct oddity {
	const char *bytes;
	bool is_space; /* otherwise it is dropped */
} oddities[] = {
	{ "\xc2\xa0", true },	   /* no-break space */
	{ "\xe2\x80\x87", true },  /* figure space */
	{ "\xe2\x80\xaf", true },  /* narrow no-break space */
	{ "\xe2\x80\x8b", false }, /* zero-width space */
	{ "\xef\xbb\xbf", false }, /* byte order mark */
};

/* PowerShell's > and Notepad write UTF-16, with a byte order mark that iconv goes by. */
static bool is_utf16(const char *bytes)
{
	return starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
}

int stream_is_text(struct stream *stream, struct error *err)
{
	const char *bytes;
	ssize_t len = stream_peek(stream, SNIFF_BYTES, &bytes, err), controls = 0;

	if (len < 0)
		return -1;
	if (is_utf16(bytes))
		return 1;
	for (ssize_t i = 0; i < len; i++)
		controls +=
			(u8)bytes[i] < ' ' && (!bytes[i] || !strchr("\t\n\r\f\b\033", bytes[i]));
	/* A few are damage; random bytes have one in ten. */
	return controls <= len / 32;
}

static int choose_decoder(struct stream *stream, struct error *err)
{
	const char *bytes;
	iconv_t decoder;

	if (stream_peek(stream, SNIFF_BYTES, &bytes, err) < 0)
		return -1;
	stream->lines.started = true;
	if (!is_utf16(bytes))
		return 0;
	decoder = iconv_open("UTF-8", "UTF-16");
	if (decoder == (iconv_t)-1)
		return fail(err, "%s: this system's iconv cannot read UTF-16", stream->name);
	stream->lines.decoder = decoder;
	return 0;
}

static void drop_front(struct strbuf *buf, size_t len)
{
	if (!len)
		return;
	memmove(buf->text, buf->text + len, buf->len - len);
	strbuf_truncate(buf, buf->len - len);
}

static void decode(struct lines *lines, const char *bytes, size_t len)
{
	size_t left;
	char *from;

	strbuf_add(&lines->wide, bytes, len);
	from = lines->wide.text;
	left = lines->wide.len;
	while (left) {
		char utf8[4096], *to = utf8;
		size_t room = sizeof(utf8);
		int why = iconv(lines->decoder, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;

		strbuf_add(&lines->text, utf8, to - utf8);
		if (why == EILSEQ && left >= 2) {
			strbuf_putc(&lines->text, '?');
			from += 2;
			left -= 2;
		} else if (why != E2BIG) {
			break;
		}
	}
	drop_front(&lines->wide, lines->wide.len - left);
}

/* Whether there is a carriage return or anything but ASCII, which is seldom. */
static bool needs_tidying(const char *text, size_t len)
{
	u8 __attribute__((vector_size(16))) bytes, seen = { 0 };
	u8 all = 0;

#pragma GCC unroll 4
	for (; len >= sizeof(bytes); text += sizeof(bytes), len -= sizeof(bytes)) {
		memcpy(&bytes, text, sizeof(bytes));
		seen |= bytes | (typeof(bytes))(bytes == '\r');
	}
	for (size_t i = 0; i < sizeof(seen); i++)
		all |= seen[i];
	while (len--)
		all |= text[len] == '\r' ? 0x80 : text[len];
	return all & 0x80;
}

/* Copies one character that is not ASCII, or what stands for it, and returns what follows. */
static char *tidy_high_byte(char *from, char **to, const char *start)
{
	array_for_each(oddity, oddities) {
		if (!starts_with(from, oddity->bytes))
			continue;
		if (oddity->is_space)
			*(*to)++ = ' ';
		return from + strlen(oddity->bytes);
	}
	/* After ASCII this byte is no part of UTF-8: it is Latin-1's no-break space. */
	if (*from == '\xa0' && (*to == start || (u8)(*to)[-1] < 0x80))
		*from = ' ';
	*(*to)++ = *from;
	return from + 1;
}

/* Tidies the new text in place, but for a last character that the next block may complete. */
static void tidy(struct lines *lines)
{
	char *text = lines->text.text, *end = text + lines->text.len;
	char *from = text + lines->tidy, *to = from;

	if (!lines->after_cr && !needs_tidying(from, end - from))
		from = to = end;
	while (from < end) {
		char c = *from;

		if ((u8)c < 0x80) {
			if ((c != '\r' && c != '\n') || !lines->after_cr)
				*to++ = c == '\r' ? '\n' : c;
			from++;
		} else if (lines->ended || end - from >= LONGEST_ODDITY) {
			from = tidy_high_byte(from, &to, text);
		} else {
			break;
		}
		lines->after_cr = c == '\r';
	}
	memmove(to, from, end - from);
	lines->tidy = to - text;
	strbuf_truncate(&lines->text, lines->tidy + (end - from));
}

static int refill(struct stream *stream, struct error *err)
{
	struct lines *lines = &stream->lines;
	const char *bytes;
	ssize_t got;

	if (!lines->started && choose_decoder(stream, err))
		return -1;
	got = stream_read(stream, &bytes, err);
	if (got < 0)
		return -1;
	drop_front(&lines->text, lines->next);
	lines->tidy -= lines->next;
	lines->next = 0;
	lines->ended = !got;
	if (got && lines->decoder)
		decode(lines, bytes, got);
	else if (got)
		strbuf_add(&lines->text, bytes, got);
	if (lines->text.len)
		tidy(lines);
	return 0;
}

int stream_line(struct stream *stream, char **line, size_t *len, struct error *err)
{
	struct lines *lines = &stream->lines;

	for (;;) {
		size_t have = lines->tidy - lines->next;
		char *start = have ? lines->text.text + lines->next : NULL;
		char *newline = have ? memchr(start, '\n', have) : NULL;

		*len = newline ? (size_t)(newline - start) : have;
		if (*len > MAX_LINE_BYTES)
			return fail(err, "%s: line %llu is longer than the limit of %llu MiB",
				    stream->name, lines->number + 1, MAX_LINE_BYTES >> 20);
		if (newline || (have && lines->ended)) {
			start[*len] = '\0';
			*line = start;
			lines->next += *len + !!newline;
			lines->ended_mid_line = !newline;
			lines->number++;
			return 1;
		}
		if (lines->ended)
			return 0;
		if (refill(stream, err))
			return -1;
	}
}

const char *stream_peek_line(const struct stream *stream, size_t *len)
{
	const struct lines *lines = &stream->lines;
	size_t have = lines->tidy - lines->next;
	const char *start = have ? lines->text.text + lines->next : NULL;
	const char *newline = have ? memchr(start, '\n', have) : NULL;

	*len = newline ? newline - start : 0;
	return newline ? start : NULL;
}

void stream_skip_line(struct stream *stream, size_t len)
{
	stream->lines.next += len + 1;
	stream->lines.number++;
}

bool stream_ended_mid_line(const struct stream *stream)
{
	return stream->lines.ended_mid_line;
}
