/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking off what mail and web pages wrap around pasted text. */
#ifndef CORENOISE_MACHINE_MARKUP_H
#define CORENOISE_MACHINE_MARKUP_H

#include <corenoise/base/util.h>

/*
 * Takes the next line from *rest, which starts as one line of a file and ends as NULL; there
 * are several where HTML breaks it. The result has no quoting, tags, entities, colours or tabs,
 * and no space at either end. Works in place. A name in a plain trace is left as it is.
 */
char *markup_next_line(char **rest, size_t *len);
/* Takes out only the colours, and the ESC [ K that grep sends with them. Works in place. */
void markup_drop_colours(char *line);
/* Whether the line says that others were left out there, as "..." or "<snip>" does. */
bool markup_is_elision(const char *line);

#endif
