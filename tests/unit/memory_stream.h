/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORENOISE_UNIT_MEMORY_STREAM_H
#define CORENOISE_UNIT_MEMORY_STREAM_H

#include <string.h>

#include <corenoise/base/stream.h>

struct unread {
	const char *at;
	size_t len;
};

static inline ssize_t read_unread(void *context, void *buffer, size_t room)
{
	struct unread *unread = context;
	size_t len = MIN(room, unread->len);

	if (len) {
		memcpy(buffer, unread->at, len);
		*unread = (struct unread){ unread->at + len, unread->len - len };
	}
	return len;
}

/* One at a time. The bytes must outlive the stream. */
static inline struct stream *stream_open_memory(const char *name, const void *bytes, size_t len,
						struct error *err)
{
	static struct unread unread;

	unread = (struct unread){ bytes, len };
	return stream_open_source(name, (struct byte_source){ read_unread, &unread }, err);
}

#endif
