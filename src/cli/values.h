/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsers for the values of options. Each stores into a member of struct options. */
#ifndef CORENOISE_CLI_VALUES_H
#define CORENOISE_CLI_VALUES_H

#include <corenoise/base/error.h>

typedef int value_parser(void *member, const char *text, struct error *err);

value_parser set_flag, set_text, add_text, add_pid, add_expectation;
/* A span is a duration above zero. */
value_parser set_duration, set_span, set_count, set_size, set_number, set_percent;
value_parser set_engine, set_format, set_json;

#endif
