/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing string. All zeroes is an empty one. */
#ifndef CORENOISE_BASE_STRBUF_H
#define CORENOISE_BASE_STRBUF_H

#include <corenoise/base/util.h>

struct strbuf {
	char *text; /* NUL-terminated; NULL until something is added */
	size_t len, capacity;
};

static inline const char *strbuf_text(const struct strbuf *buf)
{
	return buf->text ?: "";
}

void strbuf_add(struct strbuf *buf, const void *bytes, size_t len);
void strbuf_puts(struct strbuf *buf, const char *text);
void strbuf_putc(struct strbuf *buf, char c);
void strbuf_printf(struct strbuf *buf, const char *format, ...) __printf(2, 3);
/* Adds the separator unless the buffer is empty. */
void strbuf_separate(struct strbuf *buf, const char *separator);
/* The same, and then an item as for printf(). */
#define strbuf_item(buf, separator, ...) \
	(strbuf_separate(buf, separator), strbuf_printf(buf, __VA_ARGS__))
void strbuf_truncate(struct strbuf *buf, size_t len);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *strbuf_take(struct strbuf *buf) __allocates;
void strbuf_free(struct strbuf *buf);

#endif
