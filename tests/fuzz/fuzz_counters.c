// SPDX-License-Identifier: GPL-2.0-only
/* Tables of counters. A NUL parts an earlier table from a later one. */
#include <corenoise/machine/counters.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *first = xstrndup((const char *)data, size);
	size_t split = MIN(strlen(first) + 1, size);
	char *second = xstrndup((const char *)data + split, size - split);
	struct error err;
	struct counters *before = counters_parse(first, &err),
			*after = counters_parse(second, &err);
	struct counters *nothing = before ? counters_subtract(before, before) : NULL;

	if (nothing)
		vec_for_each(row, &nothing->rows)
			require(!counter_total(nothing, row));
	if (before && after)
		counters_free(counters_subtract(after, before));
	counters_free(nothing);
	counters_free(before);
	counters_free(after);
	free(first);
	free(second);
	return 0;
}
