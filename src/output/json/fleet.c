// SPDX-License-Identifier: GPL-2.0-only
/* A fleet as JSON. Every key is always there, and keys are never renamed or removed. */
#include "output/formats.h"

#define SCHEMA 1

static void add_names(cJSON *json, const char *key, const host_vec *hosts)
{
	cJSON *list = json_add_array(json, key);

	vec_for_each_ptr(host, hosts)
		json_add_text(list, NULL, host->name);
}

static void add_check(cJSON *parent, enum result result, const char *line)
{
	cJSON *json = json_add(parent, "check", line ? cJSON_CreateObject() : cJSON_CreateNull());

	if (!line)
		return;
	json_add_text(json, "result", result_names[result]);
	json_add_text(json, "summary", line);
}

static void add_host(cJSON *json, const struct host *host)
{
	bool is_read = host->standing != STANDING_UNREADABLE;

	json_add_text(json, "name", host->name);
	json_add_text(json, "hostname", host->hostname);
	json_add_text(json, "input", host->input);
	json_add_text(json, "verdict", standing_names[host->standing]);
	json_add_text(json, "severity", is_read ? severity_names[host->severity] : NULL);
	json_add_text(json, "summary", is_read ? host->summary : NULL);
	json_add_text(json, "error", is_read ? NULL : host->summary);
	json_add_text(json, "engine", host->engine);
	json_add_text(json, "started_at",
		      host->started_at ? phrase_utc(host->started_at).text : NULL);
	json_add_u64(json, "window_ns", host->tally.window_ns);
	json_add_bool(json, "since_boot", host->since_boot);
	json_add_int(json, "cpu", host->cpu);
	json_add_tally(json, &host->tally);
	add_check(json, host->result, host->check_line);
}

static void add_finding(cJSON *json, const struct fleet_finding *finding)
{
	const struct sighting *worst = finding->sightings.items;
	cJSON *list, *item;

	json_add_text(json, "id", finding->id);
	json_add_text(json, "subject", finding->subject);
	json_add_text(json, "severity", severity_names[worst->severity]);
	json_add_bool(json, "setting", finding->setting);
	json_add_text(json, "summary", worst->summary);
	item = json_add(json, "fix", worst->fix_text ? cJSON_CreateObject() : cJSON_CreateNull());
	if (worst->fix_text) {
		json_add_text(item, "text", worst->fix_text);
		json_add_text(item, "command", worst->fix_command);
		json_add_text(item, "risk", worst->fix_risk);
	}
	list = json_add_array(json, "hosts");
	vec_for_each(sighting, &finding->sightings) {
		struct cpuset cpus;

		item = json_add_object(list, NULL);
		cpuset_parse_list(&cpus, sighting->cpus, NO_CPU, NULL);
		json_add_text(item, "name", sighting->host->name);
		json_add_text(item, "severity", severity_names[sighting->severity]);
		json_add_cpus(item, "cpus", &cpus);
		json_add_tally(item, &sighting->tally);
	}
}

static void add_difference(cJSON *json, const struct fleet_fact *fact)
{
	cJSON *list;

	json_add_text(json, "kind", fact_kind_names[fact->kind]);
	json_add_text(json, "name", fact->name);
	json_add_text(json, "with_noise", tie_names[fact->tie]);
	list = json_add_array(json, "values");
	vec_for_each_ptr(value, &fact->values) {
		cJSON *item = json_add_object(list, NULL);

		json_add_text(item, "value", value->text);
		json_add_bool(item, "usual", value == fact->usual);
		json_add_bool(item, "with_noise", value == fact->tied);
		json_add_u64(item, "count", value->count);
		json_add_u64(item, "compared", value->with.hosts);
		json_add_u64(item, "noisy", value->with.noisy);
		if (value == fact->usual)
			json_add_null(item, "hosts");
		else
			add_names(item, "hosts", &value->hosts);
	}
}

void render_fleet_json(struct strbuf *out, const struct fleet *fleet, const struct style *style)
{
	cJSON *root = cJSON_CreateObject(), *list;

	json_add_int(root, "schema", SCHEMA);
	json_add_text(root, "version", CORENOISE_VERSION);
	json_add_text(root, "summary", fleet->headline);
	json_add_text(root, "odd_by", oddity_names[fleet->oddity]);
	add_names(root, "odd", &fleet->odd);
	add_check(root, fleet->result, fleet->check_line);
	list = json_add_array(root, "hosts");
	vec_for_each_ptr(host, &fleet->hosts)
		add_host(json_add_object(list, NULL), host);
	list = json_add_array(root, "findings");
	vec_for_each_ptr(finding, &fleet->findings)
		add_finding(json_add_object(list, NULL), finding);
	list = json_add_array(root, "differences");
	vec_for_each_ptr(fact, &fleet->differences)
		add_difference(json_add_object(list, NULL), fact);
	json_add_texts(root, "notes", fleet->notes.items, fleet->notes.len);
	json_finish(out, root, style->one_line);
}
