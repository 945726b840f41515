// SPDX-License-Identifier: GPL-2.0-only
/* An input's bytes, decompressed. */
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <corenoise/base/text.h>

#include "stream_private.h"

#define LONGEST_MAGIC 6
#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

/* gzip goes through zlib: libarchive skips its checksum, so a flipped bit would pass for data. */
struct gzip {
	z_stream zlib;
	bool in_member;
	char unpacked[BLOCK_BYTES];
};

/*
 * libarchive could tell these apart itself, but it runs an external program for one that it was
 * built without, and takes a cut header for plain data. So only the one that is needed is enabled.
 */
static const struct compression {
	const char *name, *magic;
	int (*enable)(struct archive *archive);
} compressions[] = {
	{ "bzip2", "BZh", archive_read_support_filter_bzip2 },
	{ "xz", "\3757zXZ", archive_read_support_filter_xz },
	{ "zstd", "\x28\xb5\x2f\xfd", archive_read_support_filter_zstd },
	{ "lz4", "\x04\x22\x4d\x18", archive_read_support_filter_lz4 },
};

/* Reads into the block, from this offset. */
static ssize_t read_at(struct stream *stream, size_t offset, struct error *err)
{
	char *buffer = stream->block + offset;
	size_t room = BLOCK_BYTES - offset;
	ssize_t got = stream->fd < 0 ? stream->source.read(stream->source.context, buffer, room)
				     : TEMP_FAILURE_RETRY(read(stream->fd, buffer, room));

	if (got < 0)
		return fail(err, "%s: %s", stream->name, strerror(errno));
	stream->stored_bytes += got;
	return got;
}

/* Fills the block. */
static ssize_t read_stored(struct stream *stream, struct error *err)
{
	size_t unread = stream->unread;

	stream->unread = 0;
	return unread ? (ssize_t)unread : read_at(stream, 0, err);
}

static la_ssize_t feed_unpacker(struct archive *archive, void *context, const void **bytes)
{
	struct stream *stream = context;
	struct error err;
	ssize_t got = read_stored(stream, &err);

	if (got < 0)
		archive_set_error(archive, EIO, "%s", err.text);
	*bytes = stream->block;
	return got;
}

static int damaged(const struct stream *stream, const char *how, struct error *err)
{
	return fail(err, "%s: the compressed data is truncated or damaged (%s)", stream->name,
		    how ?: "it ends early");
}

static int unpacker_failed(struct stream *stream, struct error *err)
{
	return damaged(stream, archive_error_string(stream->unpacker), err);
}

static int start_unpacker(struct stream *stream, const struct compression *compression,
			  struct error *err)
{
	struct archive_entry *entry;
	int status;

	stream->unpacker = archive_read_new();
	/* Anything but OK means that libarchive would run an external program. */
	if (!stream->unpacker || compression->enable(stream->unpacker) != ARCHIVE_OK)
		return fail(err, "%s: this libarchive cannot read %s; decompress the file first",
			    stream->name, compression->name);
	archive_read_support_format_raw(stream->unpacker);
	archive_read_support_format_empty(stream->unpacker);
	if (archive_read_open(stream->unpacker, stream, NULL, feed_unpacker, NULL) != ARCHIVE_OK)
		return unpacker_failed(stream, err);
	if (archive_filter_code(stream->unpacker, 0) == ARCHIVE_FILTER_NONE)
		return fail(err, "%s: its %s header is truncated or damaged", stream->name,
			    compression->name);
	status = archive_read_next_header(stream->unpacker, &entry);
	stream->unpacked_all = status == ARCHIVE_EOF;
	return status == ARCHIVE_OK || status == ARCHIVE_EOF ? 0 : unpacker_failed(stream, err);
}

static int recognise_compression(struct stream *stream, struct error *err)
{
	ssize_t got = 1;

	while (got && stream->unread < LONGEST_MAGIC) {
		got = read_at(stream, stream->unread, err);
		if (got < 0)
			return -1;
		stream->unread += got;
	}
	if (starts_with(stream->block, GZIP_MAGIC)) {
		stream->gzip = xcalloc(1, sizeof(*stream->gzip));
		if (inflateInit2(&stream->gzip->zlib, GZIP_WINDOW_BITS) != Z_OK)
			abort();
	}
	array_for_each(compression, compressions)
		if (starts_with(stream->block, compression->magic))
			return start_unpacker(stream, compression, err);
	return 0;
}

static struct stream *start(const char *name, int fd, struct byte_source source, struct error *err)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	stream->name = xstrdup(name);
	stream->fd = fd;
	stream->source = source;
	if (!recognise_compression(stream, err))
		return stream;
	stream_close(stream);
	return NULL;
}

struct stream *stream_open(const char *path, struct error *err)
{
	bool standard = streq(path, "-");
	const char *name = standard ? "standard input" : path;
	int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			  : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return fail_null(err, "%s: %s", name, strerror(errno));
	return start(name, fd, (struct byte_source){ 0 }, err);
}

struct stream *stream_open_source(const char *name, struct byte_source source, struct error *err)
{
	return start(name, -1, source, err);
}

static ssize_t read_run(void *context, void *buffer, size_t room)
{
	struct byte_run *run = context;
	size_t len = MIN(room, run->len);

	if (len) {
		memcpy(buffer, run->at, len);
		*run = (struct byte_run){ run->at + len, run->len - len };
	}
	return len;
}

struct stream *stream_open_bytes(const char *name, struct byte_run *run, struct error *err)
{
	return stream_open_source(name, (struct byte_source){ read_run, run }, err);
}

void stream_close(struct stream *stream)
{
	if (!stream)
		return;
	archive_read_free(stream->unpacker);
	if (stream->gzip)
		inflateEnd(&stream->gzip->zlib);
	free(stream->gzip);
	if (stream->fd >= 0)
		close(stream->fd);
	if (stream->lines.decoder)
		iconv_close(stream->lines.decoder);
	strbuf_free(&stream->lines.wide);
	strbuf_free(&stream->lines.text);
	strbuf_free(&stream->peeked);
	free(stream->name);
	free(stream);
}

const char *stream_name(const struct stream *stream)
{
	return stream->name;
}

static ssize_t unpack(struct stream *stream, const char **bytes, struct error *err)
{
	la_int64_t offset;
	size_t len = 0;

	*bytes = NULL;
	while (!len && !stream->unpacked_all) {
		int status = archive_read_data_block(stream->unpacker, (const void **)bytes, &len,
						     &offset);

		if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
			return unpacker_failed(stream, err);
		stream->unpacked_all = status == ARCHIVE_EOF;
	}
	return len;
}

static ssize_t gunzip(struct stream *stream, const char **bytes, struct error *err)
{
	struct gzip *gzip = stream->gzip;
	z_stream *zlib = &gzip->zlib;

	*bytes = gzip->unpacked;
	zlib->next_out = (Bytef *)gzip->unpacked;
	zlib->avail_out = BLOCK_BYTES;
	while (zlib->avail_out == BLOCK_BYTES && !stream->unpacked_all) {
		ssize_t got = zlib->avail_in ?: read_stored(stream, err);
		int status;

		if (got < 0)
			return -1;
		if (!got && gzip->in_member)
			return damaged(stream, "it ends early", err);
		stream->unpacked_all = !got;
		if (!zlib->avail_in)
			zlib->next_in = (Bytef *)stream->block;
		/* Files that were joined have a member each, and padding may follow the last. */
		for (zlib->avail_in = got;
		     !gzip->in_member && zlib->avail_in && strchr("\r\n", *zlib->next_in);
		     zlib->avail_in--)
			zlib->next_in++;
		if (!zlib->avail_in)
			continue;
		status = inflate(zlib, Z_NO_FLUSH);
		if (status != Z_OK && status != Z_STREAM_END)
			return damaged(stream, zlib->msg, err);
		gzip->in_member = status == Z_OK;
		if (!gzip->in_member)
			inflateReset(zlib);
	}
	return BLOCK_BYTES - zlib->avail_out;
}

static ssize_t check_growth(struct stream *stream, ssize_t len, struct error *err)
{
	stream->unpacked_bytes += MAX(len, (ssize_t)0);
	if (stream->unpacked_bytes > MAX_UNPACKED_BYTES)
		return fail(err, "%s: unpacks to more than the limit of %llu GiB", stream->name,
			    MAX_UNPACKED_BYTES >> 30);
	if (stream->unpacked_bytes > MAX(BOMB_BYTES, stream->stored_bytes * BOMB_RATIO))
		return fail(err,
			    "%s: unpacks to more than %llu GiB and the limit of %d times its size",
			    stream->name, BOMB_BYTES >> 30, BOMB_RATIO);
	return len;
}

static ssize_t next_block(struct stream *stream, const char **bytes, struct error *err)
{
	ssize_t got;

	if (stream->gzip || stream->unpacker)
		return check_growth(stream, (stream->gzip ? gunzip : unpack)(stream, bytes, err),
				    err);
	/* A terminal would wait for more after its end of file. */
	got = stream->unpacked_all ? 0 : read_stored(stream, err);
	stream->unpacked_all = !got;
	*bytes = stream->block;
	return got;
}

ssize_t stream_peek(struct stream *stream, size_t want, const char **bytes, struct error *err)
{
	while (!stream->peeked_was_read && stream->peeked.len < want) {
		ssize_t got = next_block(stream, bytes, err);

		if (got < 0)
			return -1;
		if (!got)
			break;
		strbuf_add(&stream->peeked, *bytes, got);
	}
	*bytes = strbuf_text(&stream->peeked);
	return MIN(want, stream->peeked.len);
}

ssize_t stream_read(struct stream *stream, const char **bytes, struct error *err)
{
	bool replay = !stream->peeked_was_read && stream->peeked.len;

	stream->peeked_was_read = true;
	if (!replay)
		return next_block(stream, bytes, err);
	*bytes = stream->peeked.text;
	return stream->peeked.len;
}
