/* SPDX-License-Identifier: GPL-2.0-only */
/* Durations, in nanoseconds. */
#ifndef CORENOISE_BASE_DURATION_H
#define CORENOISE_BASE_DURATION_H

#include <time.h>

#include <corenoise/base/error.h>
#include <corenoise/base/text.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_SEC 1000000000ULL

/* Stands for a count or a time that was not measured. It is null in JSON. */
#define UNMEASURED (~0ULL)
/* Like COMPARE(), with UNMEASURED as the least. */
#define COMPARE_MEASURED(a, b) COMPARE((u64)(a) + 1, (u64)(b) + 1)

/* Where a figure is a double, any value below 0 stands for UNMEASURED. */
static inline double figure(u64 value)
{
	return value == UNMEASURED ? -1 : (double)value;
}

/* 500ms, 1.5s, 2h. The unit is required. */
int parse_duration(const char *text, u64 *ns, struct error *err);
/* Three significant digits: 0, 840 ns, 1.90 us, 6.14 ms, 10.0 s, 2.00 h */
struct label format_duration(u64 ns);
u64 clock_ns(clockid_t clock);

#endif
