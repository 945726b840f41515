/* SPDX-License-Identifier: GPL-2.0-only */
/* The members of a capture, and the tables that say what is in them. */
#ifndef CORENOISE_CAPTURE_MEMBERS_H
#define CORENOISE_CAPTURE_MEMBERS_H

#include <corenoise/capture/capture.h>

#include "field.h"

enum member {
	MEMBER_MANIFEST,
	MEMBER_REPORT_TEXT,
	MEMBER_REPORT_JSON,
	MEMBER_MEASUREMENT,
	MEMBER_EPISODES,
	MEMBER_EVENTS,
	MEMBER_GAPS,
	NR_MEMBERS
};

extern const char *const member_names[NR_MEMBERS];

/* The folders of the machine's two roots. */
#define BEFORE "before"
#define AFTER "after"
/* No file of /proc or /sys that is kept has this mode, so it stands for an unknown one. */
#define UNKNOWN_MODE 0640

/* One that stays inside its folder when it is unpacked. */
static inline bool is_plain_path(const char *path)
{
	return *path == '/' && !contains(path, "/../") && !ends_with(path, "/..") &&
	       !ends_with(path, "/");
}

/* What the manifest says is there, by which a capture that was cut short is known. */
struct contents {
	u64 before_files, after_files; /* UNMEASURED where there is no such root */
	bool measurement;
	u64 events, episodes; /* UNMEASURED where there is no log */
	u64 gaps;
};

extern const struct field contents_fields[], evidence_fields[], measurement_fields[], log_fields[];

#define MANIFEST_KEY "corenoise_capture"

cJSON *manifest_make(const struct evidence *evidence, const struct contents *contents,
		     const struct event_log *log);
int manifest_check_format(const cJSON *json, struct error *err);
int manifest_read(const cJSON *json, struct evidence *evidence, struct contents *contents,
		  struct error *err);

void events_format(struct strbuf *out, const struct event_log *log);
/* Changes the text. */
int events_parse(char *text, struct event_log *log, struct error *err);

void gaps_format(struct strbuf *out, const struct event_log *log,
		 const struct measurement *measurement);
/* Changes the text, which may be NULL. */
int gaps_parse(char *text, struct event_log *log, const struct measurement *measurement,
	       struct error *err);

/* Mends what an earlier format got wrong or, where that cannot be done, says so. */
void capture_upgrade(struct evidence *evidence, int format);

/* Checks what the tables cannot: that the parts of loaded evidence agree with one another. */
int evidence_validate(const struct evidence *evidence, struct error *err);

/* A capture's members, read into memory but not yet understood. */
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
