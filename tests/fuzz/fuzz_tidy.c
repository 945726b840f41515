// SPDX-License-Identifier: GPL-2.0-only
/* Undoing prefixes and JSON strings, which never makes more text than it was given. */
#include <ctype.h>

#include "../unit/memory_stream.h"
#include "fuzz.h"
#include "input/tidy.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct error err = { 0 };
	struct stream *stream = stream_open_memory("text", data, size, &err);
	struct tidy tidy = { 0 };
	size_t total = 0;
	char *line;
	int got = 0;

	while (stream && (got = tidy_line(&tidy, stream, &line, &err)) > 0) {
		require(!strchr(line, '\n'));
		total += strlen(line);
	}
	require(!got || *err.text);
	/* No compressed file, and no UTF-16, starts with a small letter. */
	require(total <= size || !islower(*data));
	tidy_free(&tidy);
	stream_close(stream);
	return 0;
}
