/* SPDX-License-Identifier: GPL-2.0-only */
/* What every cmocka test needs. */
#ifndef CORENOISE_UNIT_UNIT_H
#define CORENOISE_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's fail() gives way to ours; tests have fail_msg(). */
#undef fail
#undef fail_msg
#define fail_msg(...) \
	(print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())

#include <stdlib.h>

#include <corenoise/base/util.h>

#define TEST(name) static void name(void **state __unused)

/* A seeded generator (splitmix64) for property tests: a number from 0 to below - 1. */
static inline u64 random_below(u64 *seed, u64 below)
{
	u64 mixed = *seed += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return (mixed ^ mixed >> 31) % below;
}

#endif
