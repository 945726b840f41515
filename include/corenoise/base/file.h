/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a file so that a failure leaves the old one whole. */
#ifndef CORENOISE_BASE_FILE_H
#define CORENOISE_BASE_FILE_H

#include <sys/types.h>

#include <corenoise/base/error.h>

bool is_stdout(const char *path);
/* Fails now if write_file() is sure to, so that a long run is not wasted. */
int check_writable(const char *path, struct error *err);
/*
 * Replaces a regular file atomically, with this mode less the umask; writes straight to a
 * device or a pipe. NULL and "-" are standard output.
 */
int write_file(const char *path, const void *bytes, size_t len, mode_t mode, struct error *err);

#endif
