// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as JSON. Every key is always there, and keys are never renamed or removed. */
#include "output/formats.h"

#define SCHEMA 1

static void add_run(cJSON *root, const char *key, const struct run *run)
{
	cJSON *json = json_add_object(root, key);
	u64 start = run->evidence.started_at;

	json_add_text(json, "input", run->name);
	json_add_text(json, "engine", run->engine);
	json_add_text(json, "started_at", start ? phrase_utc(start).text : NULL);
	json_add_u64(json, "window_ns", run->window_ns);
	json_add_bool(json, "since_boot", run->since_boot);
}

void json_add_tally(cJSON *json, const struct tally *tally)
{
	json_add_u64(json, "count", tally->count);
	json_add_u64(json, "total_ns", tally->total_ns);
	json_add_u64(json, "max_ns", tally->max_ns);
	json_add_real(json, "per_second", tally_rate(tally));
	json_add_real(json, "share", tally_share(tally));
}

static void add_core(cJSON *parent, const char *key, const struct core_report *core,
		     const struct tally *tally)
{
	cJSON *json = json_add(parent, key, core ? cJSON_CreateObject() : cJSON_CreateNull());

	if (!core)
		return;
	json_add_text(json, "verdict", verdict_names[core->verdict]);
	json_add_tally(json, tally);
}

static void add_finding(cJSON *parent, const char *key, const struct finding *finding,
			const struct tally *tally)
{
	cJSON *json = json_add(parent, key, finding ? cJSON_CreateObject() : cJSON_CreateNull());

	if (!finding)
		return;
	json_add_text(json, "key", finding->key);
	json_add_cpus(json, "cpus", &finding->cpus);
	json_add_text(json, "severity", severity_names[finding->severity]);
	json_add_text(json, "summary", finding->summary);
	json_add_tally(json, tally);
}

static void add_changes(cJSON *root, const struct diff *diff)
{
	cJSON *list = json_add_array(root, "cpus"), *json;

	vec_for_each(change, &diff->cores) {
		json = json_add_object(list, NULL);
		json_add_int(json, "cpu", change->cpu);
		json_add_text(json, "change", trend_names[change->trend]);
		json_add_text(json, "reason", change->reason);
		add_core(json, "before", change->before, &change->before_tally);
		add_core(json, "after", change->after, &change->after_tally);
	}
	list = json_add_array(root, "findings");
	vec_for_each(change, &diff->findings) {
		json = json_add_object(list, NULL);
		json_add_text(json, "id", change_finding(change)->id);
		json_add_text(json, "key", change_finding(change)->key);
		json_add_text(json, "change", trend_names[change->trend]);
		json_add_text(json, "severity", severity_names[change->severity]);
		json_add_text(json, "reason", change->reason);
		add_finding(json, "before", change->before, &change->before_tally);
		add_finding(json, "after", change->after, &change->after_tally);
	}
	list = json_add_array(root, "settings");
	vec_for_each(change, &diff->settings) {
		json = json_add_object(list, NULL);
		json_add_text(json, "kind", change->kind);
		json_add_text(json, "name", change->name);
		json_add_text(json, "before", change->before);
		json_add_text(json, "after", change->after);
	}
}

void render_diff_json(struct strbuf *out, const struct diff *diff,
		      const struct style *style __unused)
{
	cJSON *root = cJSON_CreateObject();

	json_add_int(root, "schema", SCHEMA);
	json_add_text(root, "version", CORENOISE_VERSION);
	json_add_text(root, "result", outcome_names[diff->outcome]);
	json_add_text(root, "summary", diff->headline);
	add_run(root, "before", diff->before);
	add_run(root, "after", diff->after);
	add_changes(root, diff);
	json_add_texts(root, "notes", diff->caveats.items, diff->caveats.len);
	json_finish(out, root, false);
}
