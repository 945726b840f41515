// SPDX-License-Identifier: GPL-2.0-only
/* Budget files, and the JSON that they are written in. */
#include <corenoise/compare/budget.h>

#include "fuzz.h"

static void print_and_parse(const char *text, size_t len)
{
	struct strbuf printed = { 0 };
	struct error err;
	cJSON *json = json_parse(text, len, &err);

	if (!json)
		return;
	json_finish(&printed, json, true);
	json = json_parse(printed.text, printed.len, &err);
	require(json);
	cJSON_Delete(json);
	strbuf_free(&printed);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct error err = { 0 };
	struct budget budget;

	print_and_parse((const char *)data, size);
	budget_init(&budget);
	if (budget_parse(&budget, (const char *)data, size, &err)) {
		require(err.text[0]);
	} else {
		require(budget.tolerance.factor >= 1);
		vec_for_each(waiver, &budget.waivers)
			require(waiver->reason && (waiver->id || waiver->key));
	}
	budget_free(&budget);
	return 0;
}
