/* SPDX-License-Identifier: GPL-2.0-only */
/* One input, file or standard input, as bytes or as lines, however it was compressed or encoded. */
#ifndef CORENOISE_BASE_STREAM_H
#define CORENOISE_BASE_STREAM_H

#include <sys/types.h>

#include <corenoise/base/error.h>

struct stream;

/* "-" is standard input. Every error from a stream begins with its name. */
struct stream *stream_open(const char *path, struct error *err);
/* The bytes must outlive the stream. */
struct stream *stream_open_memory(const char *name, const void *bytes, size_t len,
				  struct error *err);
void stream_close(struct stream *stream);
const char *stream_name(const struct stream *stream);

/* Up to "want" decompressed bytes from the start, which later reads return again. */
ssize_t stream_peek(struct stream *stream, size_t want, const char **bytes, struct error *err);
/* The next run of decompressed bytes, valid until the next call; 0 at the end. */
ssize_t stream_read(struct stream *stream, const char **bytes, struct error *err);

/*
 * The next line as NUL-terminated UTF-8 without its line ending, which the caller may change
 * and use until the next call. Returns 1, 0 at the end, or -1.
 */
int stream_line(struct stream *stream, char **line, size_t *len, struct error *err);

#endif
