/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocations that are freed together. All zeroes is an empty pool. */
#ifndef CORENOISE_BASE_POOL_H
#define CORENOISE_BASE_POOL_H

#include <corenoise/base/vec.h>

struct pool {
	VEC(void *) blocks;
};

/* Takes over memory from malloc() and returns it. */
void *pool_adopt(struct pool *pool, void *memory);
void *pool_zalloc(struct pool *pool, size_t size) __allocates;
/* NULL stays NULL. */
char *pool_strdup(struct pool *pool, const char *text);
#define pool_printf(pool, ...) ((char *)pool_adopt(pool, xasprintf(__VA_ARGS__)))
/* Takes the buffer's text, and leaves it empty. */
#define pool_take(pool, buf) ((char *)pool_adopt(pool, strbuf_take(buf)))
/* For anything that has a pool and notes. */
#define add_note(owner, ...) (*vec_push(&(owner)->notes) = pool_printf(&(owner)->pool, __VA_ARGS__))
void pool_free(struct pool *pool);

#endif
