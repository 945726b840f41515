/* SPDX-License-Identifier: GPL-2.0-only */
/* The JSON report. scripts/schema/report.schema.json describes it. */
#ifndef CORENOISE_OUTPUT_JSON_H
#define CORENOISE_OUTPUT_JSON_H

#include <corenoise/base/json.h>
#include <corenoise/diagnosis/report.h>

/* To cJSON_Delete(). Read it with json_get_*(), and it reads the same as one from a file. */
cJSON *report_to_json(const struct report *report) __allocates;

/* Adds the report's "machine" and "counters". */
void json_add_machine(cJSON *root, const struct machine *machine);
void json_add_counters(cJSON *root, const struct machine *machine);

#endif
