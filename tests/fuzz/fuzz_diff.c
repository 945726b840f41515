// SPDX-License-Identifier: GPL-2.0-only
/* Two JSON reports with a form feed between them, or one against itself, in every format. */
#include <corenoise/output/output.h>

#include "fuzz.h"

static struct run *read_run(const char *text, size_t len)
{
	struct error err;
	cJSON *json = json_parse(text, len, &err);

	return json ? run_from_json("input", json, &err) : NULL;
}

static void render(const struct diff *diff)
{
	const struct style style = { .verbose = diff->findings.len % 2 };
	struct strbuf out = { 0 };
	struct error err;
	cJSON *json;

	render_diff_json(&out, diff, &style);
	json = json_parse(out.text, out.len, &err);
	require(json);
	cJSON_Delete(json);
	render_diff_text(&out, diff, &style);
	require(!strchr(out.text, '\033'));
	strbuf_truncate(&out, 0);
	render_diff_html(&out, diff, &style);
	require(!contains(out.text, "<script"));
	strbuf_free(&out);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *text = (const char *)data, *cut = memchr(text, '\f', size);
	struct run *before = read_run(text, cut ? (size_t)(cut - text) : size);
	struct run *after = cut ? read_run(cut + 1, text + size - cut - 1) : read_run(text, size);

	if (before && after) {
		struct diff *diff = diff_runs(before, after);

		require(cut || !diff->settings.len);
		render(diff);
		diff_free(diff);
	}
	run_free(before);
	run_free(after);
	return 0;
}
