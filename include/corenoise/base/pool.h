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
char *pool_printf(struct pool *pool, const char *format, ...) __printf(2, 3) __allocates;
void pool_free(struct pool *pool);

#endif
