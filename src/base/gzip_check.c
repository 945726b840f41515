// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <string.h>

#include "gzip_check.h"

#define POLYNOMIAL 0xedb88320

/* What each byte adds to the CRC when 0 to 7 more follow it. */
static u32 tables[sizeof(u64)][256];

static void fill_tables(void)
{
	for (u32 byte = 0; byte < 256; byte++) {
		u32 crc = byte;

		array_for_each(table, tables) {
			for (int bit = 0; bit < 8; bit++)
				crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
			(*table)[byte] = crc;
		}
	}
}

void gzip_check_stored(struct gzip_check *check, const void *bytes, size_t len)
{
	for (size_t i = len - MIN(len, sizeof(check->trailer)); i < len; i++)
		check->trailer = check->trailer >> 8 | (u64)((const u8 *)bytes)[i] << 56;
}

void gzip_check_unpacked(struct gzip_check *check, const void *bytes, size_t len)
{
	const u8 *at = bytes;
	u32 crc = ~check->crc;
	u64 word;

	if (!tables[0][1])
		fill_tables();
	check->len += len;
	for (; len >= sizeof(word); at += sizeof(word), len -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		word = le64toh(word) ^ crc;
		crc = 0;
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			crc ^= tables[7 - i][(u8)(word >> 8 * i)];
	}
	for (; len; len--)
		crc = crc >> 8 ^ tables[0][(u8)(crc ^ *at++)];
	check->crc = ~crc;
}
