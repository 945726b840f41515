// SPDX-License-Identifier: GPL-2.0-only
/* Reading a report back from its JSON, which may be old, new or damaged. */
#include <corenoise/compare/diff.h>

#define KNOWN_SCHEMA 1

static enum severity severity_of(const cJSON *json)
{
	return MAX(name_index(json_get_text(json, "severity"), severity_names, NR_SEVERITIES), 0);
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

static void read_machine(struct machine *machine, const cJSON *json)
{
	machine->hostname = json_get_text(json, "hostname");
	machine->kernel = json_get_text(json, "kernel");
	json_for_each(cpu, json_get(json, "cpus")) {
		if (machine->cpus.len == MAX_CPUS)
			break;
		*vec_push(&machine->cpus) = (struct cpu){
			.number = json_get_int(cpu, "cpu"),
			.online = json_get_bool(cpu, "online"),
			.socket = json_get_int(cpu, "socket"),
			.core = json_get_int(cpu, "core"),
			.node = json_get_int(cpu, "node"),
			.llc = json_get_int(cpu, "llc"),
		};
		if (json_get_bool(cpu, "isolated"))
			cpuset_add(&machine->isolated, json_get_int(cpu, "cpu"));
	}
}

static void read_evidence(struct evidence *evidence, const cJSON *json)
{
	u64 started_at = json_get_u64(json, "started_at_ns");

	evidence->started_at = started_at == UNMEASURED ? 0 : started_at;
	evidence->window_ns = json_get_u64(json, "window_ns");
	evidence->complete = !cJSON_IsFalse(json_get(json, "complete"));
	evidence->machine = xcalloc(1, sizeof(*evidence->machine));
	read_machine(evidence->machine, json_get(json, "machine"));
	json_for_each(spot, json_get(json, "blind_spots"))
		*vec_push(&evidence->blind_spots) =
			(struct blind_spot){ .id = json_get_text(spot, "id"),
					     .text = json_get_text(spot, "text") };
}

static void read_basis(struct run *run)
{
	const cJSON *counters = json_get(run->json, "counters");
	const cJSON *machine = json_get(run->json, "machine");
	u64 events = json_get_u64(run->json, "events");

	run->engine = json_get_text(run->json, "engine");
	if (streq(run->engine, "trace") || streq(run->engine, "osnoise"))
		run->capabilities |= SEES_GAPS | SEES_EVENTS;
	if (streq(run->engine, "spin"))
		run->capabilities |= SEES_GAPS | (events && events != UNMEASURED ? SEES_EVENTS : 0);
	if (has_items(counters, "interrupts"))
		run->capabilities |= SEES_INTERRUPTS;
	if (has_items(counters, "softirqs"))
		run->capabilities |= SEES_SOFTIRQS;
	if (has_items(machine, "settings"))
		run->capabilities |= SEES_SETTINGS;
	run->since_boot = !(run->capabilities & SEES_GAPS) &&
			  streq(json_get_text(counters, "basis"), "since_boot");
	run->window_ns =
		run->since_boot ? json_get_u64(machine, "uptime_ns") : run->evidence.window_ns;
	run->window_ns = run->window_ns ?: UNMEASURED;
}

static u64 count_interrupts(const struct run *run, const cJSON *core)
{
	u64 total = 0;

	if (!(run->capabilities & SEES_INTERRUPTS))
		return UNMEASURED;
	json_for_each(source, json_get(core, "sources")) {
		u64 count = json_get_u64(source, "count");

		if (count != UNMEASURED && !streq(json_get_text(source, "kind"), "softirq"))
			total += count;
	}
	return total;
}

static const struct core *read_measured(struct report *report, const cJSON *json)
{
	struct core *core = pool_zalloc(&report->pool, sizeof(*core));

	core->lost_events = json_get_u64(json, "lost_events");
	json_for_each(bar, json_get(json, "histogram"))
		core->histogram.counts[histogram_bucket(json_get_u64(bar, "le_ns"))] =
			json_get_u64(bar, "count");
	return core;
}

static int read_core(struct run *run, const cJSON *json, struct error *err)
{
	const cJSON *graded = json_get(json, "graded");
	int cpu = json_get_int(json, "cpu");

	if (cpu < 0 || cpu >= MAX_CPUS || cpuset_has(&run->watched, cpu))
		return fail(err, "entry %zu of \"cpus\" has no CPU number of its own",
			    run->report->cores.len + 1);
	cpuset_add(&run->watched, cpu);
	*vec_push(&run->report->cores) = (struct core_report){
		.cpu = cpu,
		.verdict = MAX(
			name_index(json_get_text(json, "verdict"), verdict_names, NR_VERDICTS), 0),
		.severity = severity_of(json),
		.victim.comm = json_get_text(json_get(json, "victim"), "comm"),
		.noise_ns = json_get_u64(json, "noise_ns"),
		.max_ns = json_get_u64(json, "max_ns"),
		.episodes = run->capabilities & SEES_GAPS ? json_get_u64(json, "episodes")
							  : count_interrupts(run, json),
		.graded_noise_ns = json_get_u64(graded, "noise_ns"),
		.graded_max_ns = json_get_u64(graded, "max_ns"),
		.graded_episodes = json_get_u64(graded, "episodes"),
		.measured = read_measured(run->report, json),
	};
	return 0;
}

static void read_advice(struct finding *finding, const cJSON *json)
{
	json_for_each(link, json_get(json, "chain"))
		finding_link(finding, json_get_text(link, "text"), json_get_text(link, "path"),
			     json_get_text(link, "value"));
	json_for_each(fix, json_get(json, "fixes"))
		*vec_push(&finding->fixes) = (struct fix){
			.text = json_get_text(fix, "text"),
			.command = json_get_text(fix, "command"),
			.undo = json_get_text(fix, "undo"),
			.risk = json_get_text(fix, "risk"),
			.reboot = json_get_bool(fix, "reboot"),
		};
	json_for_each(note, json_get(json, "notes"))
		*vec_push(&finding->notes) = json_get_text(note, NULL);
}

static int read_finding(struct run *run, const cJSON *json, struct error *err)
{
	struct finding *finding = pool_zalloc(&run->report->pool, sizeof(*finding));

	*finding = (struct finding){
		.id = json_get_text(json, "id"),
		.key = json_get_text(json, "key"),
		.subject = json_get_text(json, "subject") ?: "",
		.summary = json_get_text(json, "summary") ?: "",
		.severity = severity_of(json),
		.cpus = json_get_cpus(json, "cpus"),
		.count = json_get_u64(json, "count"),
		.total_ns = json_get_u64(json, "total_ns"),
		.max_ns = json_get_u64(json, "max_ns"),
		.period_ns = json_get_u64(json, "period_ns"),
		.setting = json_get_bool(json, "setting"),
		.expected = json_get_bool(json, "expected"),
		.is_stall = json_get_bool(json, "stall"),
	};
	if (!finding->id || !finding->key)
		return fail(err, "entry %zu of \"findings\" has no id or no key",
			    run->findings.len + 1);
	read_advice(finding, json);
	*vec_push(&run->findings) = *vec_push(&run->report->findings) = finding;
	return 0;
}

struct run *run_from_json(const char *name, cJSON *json, struct error *err)
{
	struct run *run = xcalloc(1, sizeof(*run));

	run->name = xstrdup(name);
	run->json = json;
	if (check_shape(json, err))
		goto refuse;
	read_evidence(&run->evidence, json);
	read_basis(run);
	run->report = report_new(&run->evidence);
	run->report->headline = json_get_text(json, "summary");
	json_for_each(core, json_get(json, "cpus"))
		if (read_core(run, core, err))
			goto refuse;
	json_for_each(finding, json_get(json, "findings"))
		if (read_finding(run, finding, err))
			goto refuse;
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
	report_free(run->report);
	evidence_free(&run->evidence);
	vec_free(&run->findings);
	cJSON_Delete(run->json);
	free(run->name);
	free(run);
}

const struct core_report *run_core(const struct run *run, int cpu)
{
	return cpuset_has(&run->watched, cpu) ? report_core(run->report, cpu) : NULL;
}

void run_restrict(struct run *run, const struct cpuset *cpus)
{
	size_t kept = 0;

	vec_for_each_ptr(finding, &run->findings)
		if (cpuset_intersects(&finding->cpus, cpus) ||
		    !cpuset_intersects(&finding->cpus, &run->watched))
			run->findings.items[kept++] = finding;
	run->findings.len = kept;
	cpuset_and(&run->watched, cpus);
}
