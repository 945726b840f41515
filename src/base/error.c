// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include <corenoise/base/error.h>

void error_set(struct error *err, bool cannot_measure, const char *format, ...)
{
	/* Through a copy, so that the old text can be an argument. */
	struct error new = { .cannot_measure = cannot_measure };
	va_list args;

	va_start(args, format);
	vsnprintf(new.text, sizeof(new.text), format, args);
	va_end(args);
	if (err)
		*err = new;
}

int error_context(struct error *err, const char *context)
{
	if (err)
		error_set(err, err->cannot_measure, "%s: %s", context, err->text);
	return -1;
}
