/* SPDX-License-Identifier: GPL-2.0-only */
/* What every libFuzzer harness needs. */
#ifndef CORENOISE_FUZZ_FUZZ_H
#define CORENOISE_FUZZ_FUZZ_H

#include <stdlib.h>

#include <corenoise/base/util.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* A property that must hold of every input. */
static inline void require(bool holds)
{
	if (!holds)
		abort();
}

#endif
