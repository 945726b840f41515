/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORENOISE_UNIT_MEMORY_STREAM_H
#define CORENOISE_UNIT_MEMORY_STREAM_H

#include <corenoise/base/stream.h>

/* One at a time. The bytes must outlive the stream. */
static inline struct stream *stream_open_memory(const char *name, const void *bytes, size_t len,
						struct error *err)
{
	static struct byte_run unread;

	unread = (struct byte_run){ bytes, len };
	return stream_open_bytes(name, &unread, err);
}

#endif
