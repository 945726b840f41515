// SPDX-License-Identifier: GPL-2.0-only
#include <event-parse.h>

#include <corenoise/base/text.h>
#include <corenoise/trace/symbols.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = xcalloc(1, size + 1);
	struct tep_handle *tep = tep_alloc();
	struct symbols *symbols = symbols_load(tep, memcpy(text, data, size));

	if (symbols) {
		require(contains(text, tep_find_function(tep, ~0ULL)));
		require(!tep_find_function(tep, 0));
	}
	tep_free(tep);
	symbols_free(symbols);
	free(text);
	return 0;
}
