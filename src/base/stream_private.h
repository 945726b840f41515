/* SPDX-License-Identifier: GPL-2.0-only */
/* What the byte layer, stream.c, shares with the text layer, stream_lines.c. */
#ifndef CORENOISE_BASE_STREAM_PRIVATE_H
#define CORENOISE_BASE_STREAM_PRIVATE_H

#include <iconv.h>

#include <corenoise/base/strbuf.h>
#include <corenoise/base/stream.h>

#define BLOCK_BYTES ((size_t)64 << 10)

struct lines {
	bool started, ended, ended_mid_line, after_cr;
	iconv_t decoder;    /* NULL for UTF-8 */
	struct strbuf wide; /* UTF-16 that is not yet decoded */
	struct strbuf text;
	size_t next, tidy; /* in the text: the next line, and the end of what is fit to return */
	u64 number;
};

struct stream {
	char *name;
	int fd; /* or -1, and then the source is read */
	struct byte_source source;

	char block[BLOCK_BYTES]; /* as stored */
	size_t unread;		 /* bytes of the block that were read only to recognise them */
	struct archive *unpacker;
	struct gzip *gzip; /* in its place */
	bool unpacked_all;
	u64 stored_bytes, unpacked_bytes;

	struct strbuf peeked;
	bool peeked_was_read;
	struct lines lines;
};

#endif
