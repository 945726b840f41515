// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/stream.h>
#include <corenoise/base/text.h>

#include "../unit/memory_stream.h"
#include "fuzz.h"

/* A few compressed bytes can stand for more lines than there is time for. */
#define ENOUGH_LINES 100000

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct error err;
	struct stream *stream = stream_open_memory("input", data, size, &err);
	int got = stream && stream_is_text(stream, &err) >= 0 ? 1 : -1;
	size_t len;
	char *line;

	for (int lines = 0; got > 0 && lines < ENOUGH_LINES; lines++) {
		got = stream_line(stream, &line, &len, &err);
		if (got > 0)
			require(!line[len] && !memchr(line, '\n', len) && !memchr(line, '\r', len));
	}
	require(got >= 0 || starts_with(err.text, "input: "));
	stream_close(stream);
	return 0;
}
