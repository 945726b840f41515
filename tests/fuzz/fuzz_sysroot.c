// SPDX-License-Identifier: GPL-2.0-only
/* Archives of /proc and /sys, with their links. */
#include <corenoise/machine/machine.h>

#include "../unit/memory_stream.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct error err;
	struct stream *stream = stream_open_memory("input", data, size, &err);
	struct root *root = stream ? root_open_archive(stream, NULL, &err) : NULL;

	require(root || starts_with(err.text, "input"));
	machine_free(machine_read(root, NULL));
	stream_close(stream);
	return 0;
}
