// SPDX-License-Identifier: GPL-2.0-only
/* gzip, through zlib: libarchive skips its checksum, so a flipped bit would pass for data. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "stream_private.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct gzip {
	z_stream zlib;
	bool in_member;
	char unpacked[BLOCK_BYTES];
};

struct gzip *gzip_new(void)
{
	struct gzip *gzip = xcalloc(1, sizeof(*gzip));

	if (inflateInit2(&gzip->zlib, GZIP_WINDOW_BITS) != Z_OK)
		abort();
	return gzip;
}

void gzip_free(struct gzip *gzip)
{
	if (gzip)
		inflateEnd(&gzip->zlib);
	free(gzip);
}

ssize_t gzip_read(struct stream *stream, const char **bytes, struct error *err)
{
	struct gzip *gzip = stream->gzip;
	z_stream *zlib = &gzip->zlib;

	*bytes = gzip->unpacked;
	zlib->next_out = (Bytef *)gzip->unpacked;
	zlib->avail_out = BLOCK_BYTES;
	while (zlib->avail_out == BLOCK_BYTES && !stream->unpacked_all) {
		ssize_t got = zlib->avail_in ?: stream_read_stored(stream, err);
		int status;

		if (got < 0)
			return -1;
		if (!got && gzip->in_member)
			return stream_damaged(stream, "it ends early", err);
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
			return stream_damaged(stream, zlib->msg, err);
		gzip->in_member = status == Z_OK;
		if (!gzip->in_member)
			inflateReset(zlib);
	}
	return BLOCK_BYTES - zlib->avail_out;
}
