// SPDX-License-Identifier: GPL-2.0-only
/* Messages on standard error, and finished output. */
#include <stdio.h>

#include <corenoise/base/file.h>

#include "cli.h"

void say(const char *format, ...)
{
	char *text __autofree = formatted(format), *clean __autofree = printable(text);

	fprintf(stderr, "corenoise: %s\n", clean);
}

int complain(const struct error *err)
{
	say("%s", err->text);
	return err->cannot_measure ? EXIT_CANNOT_MEASURE : EXIT_USAGE;
}

int write_output(const char *path, struct strbuf *text, struct error *err)
{
	int failed = write_file(path, text->text, text->len, 0666, err);

	strbuf_free(text);
	return failed;
}
