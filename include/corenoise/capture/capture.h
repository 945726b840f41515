/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving and opening captures; corenoise-capture(5) gives the format. */
#ifndef CORENOISE_CAPTURE_CAPTURE_H
#define CORENOISE_CAPTURE_CAPTURE_H

#include <corenoise/diagnosis/report.h>

/* Format 1 has the same layout, but its analysis could join two gaps into one. */
#define CAPTURE_FORMAT 2
#define CAPTURE_PEEK 1024

/* From the first CAPTURE_PEEK decompressed bytes, or all if there are fewer. */
bool capture_recognise(const char *bytes, size_t len);
/* Fills freshly initialised evidence, machine and focus too. Free it even after a failure. */
int capture_open(struct stream *stream, struct evidence *evidence, struct error *err);
/* The same two, for a capture that was unpacked. */
bool capture_recognise_directory(const char *path);
int capture_open_directory(const char *path, struct evidence *evidence, struct error *err);
/* Whether it holds the events of its whole window. */
bool capture_holds_all_events(const struct evidence *evidence);
/* For that case: replaces the measurement and the log, for the evidence's present focus. */
void capture_analyse_again(struct evidence *evidence);

/* The size to stay under when none is given: 1 MB for ten seconds, up to 10 MB. */
u64 capture_default_limit(u64 window_ns);

struct capture_summary {
	u64 bytes; /* past the limit only if the totals and settings alone are */
	u64 events, events_left_out;
};

/* The archive, compressed as the name's suffix says, else by gzip. */
int capture_pack(struct strbuf *out, const struct report *report, const char *name, u64 limit,
		 struct capture_summary *summary, struct error *err);
/* The same, written atomically with mode 0600. */
int capture_save(const struct report *report, const char *path, u64 limit,
		 struct capture_summary *summary, struct error *err);

#endif
