/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture's members, read into memory but not yet understood. */
#ifndef CORENOISE_CAPTURE_UNPACK_H
#define CORENOISE_CAPTURE_UNPACK_H

#include "members.h"

struct unpacker {
	struct stream *stream; /* or */
	const char *directory;
	struct error *err;
	bool stream_failed; /* so the error has the name already */
	u64 bytes;

	char *members[NR_MEMBERS];
	struct side {
		const char *folder;
		struct root *root;
		u64 files;
	} sides[2];
};

int unpack_stream(struct unpacker *unpacker);
int unpack_directory(struct unpacker *unpacker);
/* To cJSON_Delete(); NULL if the member is missing or no JSON object. */
cJSON *parse_member(const struct unpacker *unpacker, enum member member);
/* Says of the error that it is damage in this member. Returns -1. */
int blame_member(struct error *err, enum member member);

#endif
