/* SPDX-License-Identifier: GPL-2.0-only */
/* libarchive skips gzip's checksum, so a flipped bit would pass for data. All zeroes starts one. */
#ifndef CORENOISE_BASE_GZIP_CHECK_H
#define CORENOISE_BASE_GZIP_CHECK_H

#include <corenoise/base/util.h>

struct gzip_check {
	u32 crc, len; /* of what was unpacked */
	u64 trailer;  /* the last eight bytes that were stored */
};

void gzip_check_stored(struct gzip_check *check, const void *bytes, size_t len);
void gzip_check_unpacked(struct gzip_check *check, const void *bytes, size_t len);

/* At the end. Files that were joined have a trailer each, and the last is not of the whole. */
static inline bool gzip_check_failed(const struct gzip_check *check)
{
	return check->trailer >> 32 == check->len && (u32)check->trailer != check->crc;
}

#endif
