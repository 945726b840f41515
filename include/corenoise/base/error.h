/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Library code fills in an error and returns -1 or NULL; only the command line prints it. A caller
 * with no use for the text passes NULL.
 */
#ifndef CORENOISE_BASE_ERROR_H
#define CORENOISE_BASE_ERROR_H

#include <corenoise/base/util.h>

struct error {
	/* The request was sound but this machine or user cannot measure it: exit 3, not 2. */
	bool cannot_measure;
	/* One line: what failed, why, and what to do next. */
	char text[1024];
};

void error_set(struct error *err, bool cannot_measure, const char *format, ...) __printf(3, 4);
/* Puts "CONTEXT: " before the text. Returns -1. */
int error_context(struct error *err, const char *context);

#define fail(err, ...) (error_set(err, false, __VA_ARGS__), -1)
#define fail_null(err, ...) (error_set(err, false, __VA_ARGS__), NULL)
#define fail_to_measure(err, ...) (error_set(err, true, __VA_ARGS__), -1)

#endif
