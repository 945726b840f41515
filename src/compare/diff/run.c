// SPDX-License-Identifier: GPL-2.0-only
/* Reading what a comparison needs from a JSON report, which may be old, new or damaged. */
#include <corenoise/compare/diff.h>

#define KNOWN_SCHEMA 1

static int index_of(const char *name, const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
		if (streq(name, names[i]))
			return i;
	return 0;
}

static bool has_items(const cJSON *json, const char *key)
{
	return json_first(json_get(json, key));
}

static int check_shape(const cJSON *json, struct error *err)
{
	int schema = json_get_int(json, "schema");

	if (schema > KNOWN_SCHEMA)
		return fail(err, "this report has schema %d; reading it takes a newer corenoise",
			    schema);
	if (schema != KNOWN_SCHEMA || !json_get_text(json, "engine") ||
	    !cJSON_IsArray(json_get(json, "cpus")) || !cJSON_IsArray(json_get(json, "findings")))
		return fail(err,
			    "this is JSON, but not a report such as `corenoise --json` writes");
	return 0;
}

static void read_basis(struct run *run)
{
	const cJSON *counters = json_get(run->json, "counters");
	const cJSON *machine = json_get(run->json, "machine");
	u64 events = json_get_u64(run->json, "events");
	const char *engine = json_get_text(run->json, "engine");

	if (streq(engine, "trace") || streq(engine, "osnoise"))
		run->sight |= SEES_GAPS | SEES_EVENTS;
	if (streq(engine, "spin"))
		run->sight |= SEES_GAPS | (events && events != UNMEASURED ? SEES_EVENTS : 0);
	if (has_items(counters, "interrupts"))
		run->sight |= SEES_INTERRUPTS;
	if (has_items(counters, "softirqs"))
		run->sight |= SEES_SOFTIRQS;
	if (has_items(machine, "settings"))
		run->sight |= SEES_SETTINGS;
	run->since_boot =
		!(run->sight & SEES_GAPS) && streq(json_get_text(counters, "basis"), "since_boot");
	run->window_ns = run->since_boot ? json_get_u64(machine, "uptime_ns")
					 : json_get_u64(run->json, "window_ns");
	run->window_ns = run->window_ns ?: UNMEASURED;
}

static u64 count_interrupts(const struct run *run, const cJSON *core)
{
	u64 total = 0;

	if (!(run->sight & SEES_INTERRUPTS))
		return UNMEASURED;
	json_for_each(source, json_get(core, "sources")) {
		u64 count = json_get_u64(source, "count");

		if (count != UNMEASURED && !streq(json_get_text(source, "kind"), "softirq"))
			total += count;
	}
	return total;
}

static int read_core(struct run *run, const cJSON *json, struct error *err)
{
	int cpu = json_get_int(json, "cpu");
	u64 lost = json_get_u64(json, "lost_events");

	if (cpu < 0 || cpu >= MAX_CPUS || cpuset_has(&run->watched, cpu))
		return fail(err, "entry %zu of \"cpus\" has no CPU number of its own",
			    run->cores.len + 1);
	cpuset_add(&run->watched, cpu);
	*vec_push(&run->cores) = (struct run_core){
		.cpu = cpu,
		.verdict = index_of(json_get_text(json, "verdict"), verdict_names, NR_VERDICTS),
		.victim = json_get_text(json_get(json, "victim"), "comm"),
		.lossy = lost && lost != UNMEASURED,
		.tally = { run->sight & SEES_GAPS ? json_get_u64(json, "episodes")
						  : count_interrupts(run, json),
			   json_get_u64(json, "noise_ns"), json_get_u64(json, "max_ns"),
			   run->window_ns },
		.json = json,
	};
	return 0;
}

static int read_finding(struct run *run, const cJSON *json, struct error *err)
{
	const char *id = json_get_text(json, "id"), *key = json_get_text(json, "key");

	if (!id || !key)
		return fail(err, "entry %zu of \"findings\" has no id or no key",
			    run->findings.len + 1);
	*vec_push(&run->findings) = (struct run_finding){
		.id = id,
		.key = key,
		.subject = json_get_text(json, "subject") ?: "",
		.summary = json_get_text(json, "summary") ?: "",
		.severity =
			index_of(json_get_text(json, "severity"), severity_names, NR_SEVERITIES),
		.cpus = json_get_cpus(json, "cpus"),
		.setting = json_get_bool(json, "setting"),
		.tally = { json_get_u64(json, "count"), json_get_u64(json, "total_ns"),
			   json_get_u64(json, "max_ns"), run->window_ns },
		.json = json,
	};
	return 0;
}

static int by_cpu(const void *a, const void *b)
{
	return COMPARE(((const struct run_core *)a)->cpu, ((const struct run_core *)b)->cpu);
}

struct run *run_from_json(const char *name, cJSON *json, struct error *err)
{
	struct run *run = xcalloc(1, sizeof(*run));

	run->name = xstrdup(name);
	run->json = json;
	if (check_shape(json, err))
		goto refuse;
	read_basis(run);
	json_for_each(core, json_get(json, "cpus"))
		if (read_core(run, core, err))
			goto refuse;
	json_for_each(finding, json_get(json, "findings"))
		if (read_finding(run, finding, err))
			goto refuse;
	vec_sort(&run->cores, by_cpu);
	return run;

refuse:
	error_context(err, name);
	run_free(run);
	return NULL;
}

void run_free(struct run *run)
{
	if (!run)
		return;
	vec_free(&run->cores);
	vec_free(&run->findings);
	cJSON_Delete(run->json);
	free(run->name);
	free(run);
}

const struct run_core *run_core(const struct run *run, int cpu)
{
	const struct run_core key = { .cpu = cpu };

	if (!run->cores.len)
		return NULL;
	return bsearch(&key, run->cores.items, run->cores.len, sizeof(key), by_cpu);
}

void run_restrict(struct run *run, const struct cpuset *cpus)
{
	size_t kept = 0;

	vec_for_each(finding, &run->findings)
		if (cpuset_intersects(&finding->cpus, cpus) ||
		    !cpuset_intersects(&finding->cpus, &run->watched))
			run->findings.items[kept++] = *finding;
	run->findings.len = kept;
	kept = 0;
	vec_for_each(core, &run->cores)
		if (cpuset_has(cpus, core->cpu))
			run->cores.items[kept++] = *core;
	run->cores.len = kept;
	cpuset_and(&run->watched, cpus);
}
