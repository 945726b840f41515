/* SPDX-License-Identifier: GPL-2.0-only */
/* A text's lines as they were, before a tool put a prefix on each or made a JSON string of them. */
#ifndef CORENOISE_INPUT_TIDY_H
#define CORENOISE_INPUT_TIDY_H

#include <corenoise/base/stream.h>
#include <corenoise/base/text.h>

/* All zeroes is a fresh one. */
struct tidy {
	bool has_sampled;
	struct strbuf sample, string;	       /* lines that are still to be given out... */
	char *sample_rest, *string_rest;       /* ...from here */
	const struct line_prefix *prefixes[2]; /* that the lines have, outermost first */
	struct label host;		       /* that they name, or empty */
	bool had_long_string;
};

/* As stream_line(). Refuses lines from several hosts, and a screen that was drawn out of order. */
int tidy_line(struct tidy *tidy, struct stream *stream, char **line, struct error *err);
void tidy_free(struct tidy *tidy);
/* Whether "LABEL: " starts lines that have no prefix, as LOC and rcu do. */
bool is_own_label(const char *label);

#endif
