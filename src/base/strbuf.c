// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/strbuf.h>

void strbuf_add(struct strbuf *buf, const void *bytes, size_t len)
{
	if (!buf->text || buf->len + len >= buf->capacity) {
		buf->capacity = MAX(buf->capacity * 2, buf->len + len + 32);
		buf->text = xrealloc(buf->text, buf->capacity);
	}
	if (len)
		memcpy(buf->text + buf->len, bytes, len);
	buf->len += len;
	buf->text[buf->len] = '\0';
}

void strbuf_puts(struct strbuf *buf, const char *text)
{
	strbuf_add(buf, text, strlen(text));
}

void strbuf_putc(struct strbuf *buf, char c)
{
	strbuf_add(buf, &c, 1);
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
	char *text __autofree = formatted(format);

	strbuf_puts(buf, text);
}

void strbuf_separate(struct strbuf *buf, const char *separator)
{
	if (buf->len)
		strbuf_puts(buf, separator);
}

void strbuf_truncate(struct strbuf *buf, size_t len)
{
	if (len < buf->len) {
		buf->len = len;
		buf->text[len] = '\0';
	}
}

char *strbuf_take(struct strbuf *buf)
{
	char *text = buf->text ?: xstrdup("");

	*buf = (struct strbuf){ 0 };
	return text;
}

void strbuf_free(struct strbuf *buf)
{
	free(buf->text);
	*buf = (struct strbuf){ 0 };
}
