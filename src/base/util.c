// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <corenoise/base/util.h>

static void *or_abort(void *memory)
{
	if (!memory) {
		fputs("corenoise: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return or_abort(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return or_abort(calloc(count ?: 1, size ?: 1));
}

void *xrealloc(void *old, size_t size)
{
	return or_abort(realloc(old, size ?: 1));
}

char *xstrdup(const char *text)
{
	return or_abort(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return or_abort(strndup(text, len));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return or_abort(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}
