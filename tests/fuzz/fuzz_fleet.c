// SPDX-License-Identifier: GPL-2.0-only
/* JSON reports with form feeds between them, as a fleet under a budget, in every format. */
#include <corenoise/output/output.h>

#include "fuzz.h"

static const char budget_text[] =
	"{\"version\": 1, \"isolated\": \"2\", \"min_duration\": \"1s\", \"limits\": "
	"[{\"max_gap\": \"1ms\", \"max_noise\": 1, \"max_rate\": 9, \"max_stall\": \"1ms\"}], "
	"\"waivers\": [{\"id\": \"nmi\", \"reason\": \"known\"}]}";

static void add(struct fleet *fleet, const struct budget *budget, const char *text, size_t len)
{
	struct label input = label_printf("input%zu", fleet->hosts.len);
	struct host_origin origin = { input.text, NULL };
	struct error err;
	cJSON *json = json_parse(text, len, &err);
	struct run *run = json ? run_from_json(input.text, json, &err) : NULL;
	struct report *judged = run ? check_run(run, budget, "2026-01-01") : NULL;

	if (run)
		fleet_add(fleet, origin, run, judged->check);
	else
		fleet_add_unreadable(fleet, origin, err.text);
	report_free(judged);
	run_free(run);
}

static void render(const struct fleet *fleet)
{
	const struct style style = { .verbose = fleet->hosts.len % 2 };
	struct strbuf out __autofree = { 0 };
	cJSON *json;

	render_fleet_json(&out, fleet, &style);
	json = json_parse(out.text, out.len, NULL);
	require(json);
	cJSON_Delete(json);
	render_fleet_text(&out, fleet, &style);
	require(!strchr(out.text, '\033'));
	strbuf_truncate(&out, 0);
	render_fleet_html(&out, fleet, &style);
	render_fleet_junit(&out, fleet, &style);
	require(!contains(out.text, "<script"));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *text = (const char *)data, *end = text + size;
	struct fleet *fleet = fleet_new(true);
	struct budget budget;

	budget_init(&budget);
	require(!budget_parse(&budget, budget_text, strlen(budget_text), NULL));
	for (const char *cut; (cut = memchr(text, '\f', end - text)); text = cut + 1)
		add(fleet, &budget, text, cut - text);
	add(fleet, &budget, text, end - text);
	fleet_finish(fleet);
	render(fleet);
	fleet_free(fleet);
	budget_free(&budget);
	return 0;
}
