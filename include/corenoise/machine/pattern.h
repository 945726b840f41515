/* SPDX-License-Identifier: GPL-2.0-only */
/* The extended regular expressions in the tables that recognise pasted lines. */
#ifndef CORENOISE_MACHINE_PATTERN_H
#define CORENOISE_MACHINE_PATTERN_H

#include <regex.h>

#include <corenoise/base/util.h>

#define PATTERN_GROUPS 6

/*
 * Returns how many groups it has, the whole match being the first; or 0 if it does not match.
 * The pattern must be a literal: it is compiled on first use, and known by its address.
 */
size_t pattern_match(const char *pattern, const char *text, regmatch_t groups[PATTERN_GROUPS]);

#endif
