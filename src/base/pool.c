// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/pool.h>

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

char *pool_printf(struct pool *pool, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return pool_adopt(pool, text);
}

void pool_free(struct pool *pool)
{
	vec_for_each(block, &pool->blocks)
		free(*block);
	vec_free(&pool->blocks);
}
