/* SPDX-License-Identifier: GPL-2.0-only */
/* Rendering report->moment, which must not be NULL. */
#ifndef CORENOISE_OUTPUT_MOMENT_H
#define CORENOISE_OUTPUT_MOMENT_H

#include <corenoise/output/output.h>

struct cJSON;

/* The answer and its timeline, as printable text that ends in a blank line. */
void text_moment(struct strbuf *out, const struct report *report, const struct style *style);
/* The value of the report's "moment" key. */
struct cJSON *json_moment(const struct report *report);

#endif
