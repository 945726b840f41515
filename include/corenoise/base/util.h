/* SPDX-License-Identifier: GPL-2.0-only */
/* Integer types, small macros and allocation. */
#ifndef CORENOISE_BASE_UTIL_H
#define CORENOISE_BASE_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int16_t s16;
typedef int32_t s32;
typedef long long s64;

#define BIT(n) (1ULL << (n))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define array_for_each(item, array) \
	for (__auto_type item = &(array)[0]; item < (array) + ARRAY_SIZE(array); item++)

#define MIN(a, b)                              \
	({                                     \
		__auto_type min_a = (a);       \
		__auto_type min_b = (b);       \
		min_a < min_b ? min_a : min_b; \
	})
#define MAX(a, b)                              \
	({                                     \
		__auto_type max_a = (a);       \
		__auto_type max_b = (b);       \
		max_a > max_b ? max_a : max_b; \
	})
/* -1, 0 or 1, for qsort(). */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define __printf(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define __unused __attribute__((unused))
#define __allocates __attribute__((returns_nonnull))
#define __cleanup(function) __attribute__((cleanup(function)))
/* Frees a local pointer, strbuf or vector as it leaves its scope. Each starts with its memory. */
#define __autofree __cleanup(free_first_member)

static inline void free_first_member(void *variable)
{
	void *memory;

	memcpy(&memory, variable, sizeof(memory));
	free(memory);
}

/* For tables that describe an integer member by its size. */
static inline void store_integer(void *at, size_t size, u64 value)
{
	if (size == sizeof(u8))
		*(u8 *)at = value;
	else if (size == sizeof(u16))
		*(u16 *)at = value;
	else if (size == sizeof(u32))
		*(u32 *)at = value;
	else
		*(u64 *)at = value;
}

/*
 * Readers bound every size that comes from outside, so these fail only when the machine is
 * out of memory. They then abort(), and the fatal-signal handler puts tracing back.
 */
void *xmalloc(size_t size) __allocates;
void *xcalloc(size_t count, size_t size) __allocates;
void *xrealloc(void *old, size_t size) __allocates;
char *xstrdup(const char *text) __allocates;
char *xstrndup(const char *text, size_t len) __allocates;
char *xvasprintf(const char *format, va_list args) __printf(1, 0) __allocates;
char *xasprintf(const char *format, ...) __printf(1, 2) __allocates;

/* In a function that ends in "format, ...": what printf() would make of those, to free(). */
#define formatted(format)                        \
	({                                       \
		va_list args;                    \
		char *made;                      \
		va_start(args, format);          \
		made = xvasprintf(format, args); \
		va_end(args);                    \
		made;                            \
	})

#endif
