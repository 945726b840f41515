/* SPDX-License-Identifier: GPL-2.0-only */
/* One input, file or standard input, as bytes or as lines, however it was compressed or encoded. */
#ifndef CORENOISE_BASE_STREAM_H
#define CORENOISE_BASE_STREAM_H

#include <sys/types.h>

#include <corenoise/base/error.h>

#define MAX_LINE_BYTES (8ULL << 20)
#define MAX_UNPACKED_BYTES (256ULL << 30)
/* Past this size, input that has grown by more than this factor is a decompression bomb. */
#define BOMB_BYTES (1ULL << 30)
#define BOMB_RATIO 500

struct stream;

/* Bytes that are in no file of their own. The function behaves as read(2) does. */
struct byte_source {
	ssize_t (*read)(void *context, void *buffer, size_t room);
	void *context;
};

/* Bytes in memory. Reading moves it on. */
struct byte_run {
	const char *at;
	size_t len;
};

/* "-" is standard input. Every error from a stream begins with its name. */
struct stream *stream_open(const char *path, struct error *err);
struct stream *stream_open_source(const char *name, struct byte_source source, struct error *err);
/* The run must outlive the stream. */
struct stream *stream_open_bytes(const char *name, struct byte_run *run, struct error *err);
void stream_close(struct stream *stream);
const char *stream_name(const struct stream *stream);

/* Up to "want" decompressed bytes from the start, which later reads return again. */
ssize_t stream_peek(struct stream *stream, size_t want, const char **bytes, struct error *err);
/* The next run of decompressed bytes, valid until the next call; 0 at the end. */
ssize_t stream_read(struct stream *stream, const char **bytes, struct error *err);
/* Copies the rest into a temporary file, and returns its descriptor, or -1. */
int stream_to_scratch(struct stream *stream, struct error *err);

/*
 * The next line as NUL-terminated UTF-8 without its line ending, which the caller may change
 * and use until the next call. Byte order marks are dropped, and non-breaking spaces become
 * spaces. Returns 1, 0 at the end, or -1. Do not mix it with stream_read().
 */
int stream_line(struct stream *stream, char **line, size_t *len, struct error *err);
/* Where the next line is, as yet without its NUL; NULL if that would take a read. */
const char *stream_peek_line(const struct stream *stream, size_t *len);
/* Passes over the line that was just peeked at. */
void stream_skip_line(struct stream *stream, size_t len);
/* True if the last line had no line ending, so it may have been cut short. */
bool stream_ended_mid_line(const struct stream *stream);
/* 1 if it starts like text or with a UTF-16 byte order mark, 0 if it is binary, or -1. */
int stream_is_text(struct stream *stream, struct error *err);

#endif
