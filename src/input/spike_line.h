/* SPDX-License-Identifier: GPL-2.0-only */
/* The time and the length in one line of an application's log. */
#ifndef CORENOISE_INPUT_SPIKE_LINE_H
#define CORENOISE_INPUT_SPIKE_LINE_H

#include <corenoise/diagnosis/moment.h>

/* The column of a table whose heading names a length and its unit. */
struct length_column {
	char delimiter; /* 0 if there is no such heading */
	int index;
	u64 unit_ns;
};

struct spike_line {
	bool has_time;
	struct instant time;
	u64 length_ns, length_precision_ns; /* the first may be UNMEASURED */
	bool several_lengths, bare_number, ambiguous_mark;
};

void spike_line_read(struct spike_line *result, const char *line, const struct evidence *evidence,
		     const struct length_column *column);
/* Leaves the column as it is, unless the line is such a heading. */
void spike_line_read_heading(struct length_column *column, const char *line);
/* Whether it has a word such as "late". */
bool speaks_of_a_spike(const char *text, size_t len);

#endif
