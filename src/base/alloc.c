// SPDX-License-Identifier: GPL-2.0-only
/* Allocation: single blocks, growable arrays and pools. */
#include <stdio.h>

#include <corenoise/base/pool.h>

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
	return formatted(format);
}

void *vec_make_room(void *items, size_t len, size_t *capacity, size_t item_size)
{
	if (len == *capacity) {
		*capacity = *capacity ? *capacity * 2 : 4;
		items = xrealloc(items, *capacity * item_size);
	}
	memset((char *)items + len * item_size, 0, item_size);
	return items;
}

void *pool_adopt(struct pool *pool, void *memory)
{
	*vec_push(&pool->blocks) = memory;
	return memory;
}

void *pool_zalloc(struct pool *pool, size_t size)
{
	return pool_adopt(pool, xcalloc(1, size));
}

char *pool_strdup(struct pool *pool, const char *text)
{
	return text ? pool_adopt(pool, xstrdup(text)) : NULL;
}

void pool_free(struct pool *pool)
{
	vec_for_each_ptr(block, &pool->blocks)
		free(block);
	vec_free(&pool->blocks);
}
