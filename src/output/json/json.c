// SPDX-License-Identifier: GPL-2.0-only
/* The JSON report. Every key is always there, and keys are never renamed or removed. */
#include <math.h>

#include <corenoise/compare/budget.h>
#include <corenoise/diagnosis/moment.h>
#include <corenoise/machine/units.h>

#include "output/formats.h"

#define SCHEMA 1

static void add_identity(cJSON *json, const struct who *who)
{
	json_add_text(json, "comm", who->comm);
	json_add_int(json, "pid", who->pid ?: -1);
	json_add_int(json, "tid", who->tid ?: -1);
}

/* Null for nobody, and then it returns NULL. */
static cJSON *add_who(cJSON *parent, const char *key, const struct who *who)
{
	cJSON *json;

	if (!who->tid && !who->comm) {
		json_add_null(parent, key);
		return NULL;
	}
	json = json_add_object(parent, key);
	add_identity(json, who);
	return json;
}

static void add_unit(cJSON *parent, const struct cgroup_unit *unit)
{
	cJSON *json;

	if (!unit) {
		json_add_null(parent, "unit");
		return;
	}
	json = json_add_object(parent, "unit");
	json_add_text(json, "kind", cgroup_kind_names[unit->kind]);
	json_add_text(json, "name", unit->name);
	json_add_text(json, "cgroup", unit->cgroup);
	json_add_text(json, "container", unit->container);
}

static void add_run(cJSON *root, const struct report *report)
{
	const struct evidence *evidence = report->evidence;
	const struct measurement *measurement = evidence->measurement;
	u64 start = evidence->started_at;

	json_add_int(root, "schema", SCHEMA);
	json_add_text(root, "version", CORENOISE_VERSION);
	json_add_text(root, "summary", report->headline);
	json_add_text(root, "started_at", start ? phrase_utc(start).text : NULL);
	json_add_u64(root, "started_at_ns", start ?: UNMEASURED);
	json_add_bool(root, "complete", evidence->complete);
	json_add_int(root, "command_status", evidence->child_status);
	json_add_text(root, "engine", engine_names[evidence->engine]);
	json_add_u64(root, "window_ns", evidence->window_ns);
	json_add_u64(root, "events", measurement ? measurement->events : UNMEASURED);
	json_add_u64(root, "lost_events", measurement ? measurement->lost_events : UNMEASURED);
	json_add_u64(root, "smi_count", evidence->smi_count);
}

static void add_caveats(cJSON *root, const struct report *report)
{
	const struct own_cost *cost = &report->evidence->cost;
	cJSON *list = json_add_array(root, "blind_spots"), *json;

	vec_for_each(spot, &report->blind_spots) {
		json = json_add_object(list, NULL);
		json_add_text(json, "id", spot->id);
		json_add_cpus(json, "cpus", &spot->cpus);
		json_add_text(json, "text", spot->text);
	}
	json_add_texts(root, "notes", report->notes.items, report->notes.len);
	json = json_add_object(root, "own_cost");
	json_add_u64(json, "arm_ipis", cost->measured ? cost->arm_ipis : UNMEASURED);
	json_add_u64(json, "disarm_ipis", cost->measured ? cost->disarm_ipis : UNMEASURED);
}

static void add_totals(cJSON *json, u64 count, u64 total_ns, u64 max_ns)
{
	json_add_u64(json, "count", count);
	json_add_u64(json, "total_ns", total_ns);
	json_add_u64(json, "max_ns", max_ns);
}

static void add_histogram(cJSON *list, const struct histogram *histogram)
{
	struct histogram_bars bars;

	histogram_fold(histogram, &bars);
	for (size_t i = 0; i < bars.len; i++) {
		cJSON *json = json_add_object(list, NULL);

		json_add_u64(json, "le_ns", bars.items[i].le_ns);
		json_add_u64(json, "count", bars.items[i].count);
	}
}

static void add_core(cJSON *json, const struct core_report *core)
{
	cJSON *list;

	json_add_int(json, "cpu", core->cpu);
	json_add_text(json, "verdict", verdict_names[core->verdict]);
	json_add_text(json, "severity", severity_names[core->severity]);
	add_who(json, "victim", &core->victim);
	json_add_u64(json, "noise_ns", core->noise_ns);
	json_add_u64(json, "max_ns", core->max_ns);
	json_add_u64(json, "p99_ns", core->p99_ns);
	json_add_u64(json, "episodes", core->episodes);
	json_add_u64(json, "stall_ns", core->stall_ns);
	json_add_u64(json, "max_stall_ns", core->max_stall_ns);
	json_add_u64(json, "lost_events",
		     core->measured ? core->measured->lost_events : UNMEASURED);
	list = json_add_object(json, "graded");
	json_add_u64(list, "noise_ns", core->graded_noise_ns);
	json_add_u64(list, "max_ns", core->graded_max_ns);
	json_add_u64(list, "episodes", core->graded_episodes);
	list = json_add_array(json, "histogram");
	if (core->measured)
		add_histogram(list, &core->measured->histogram);
	list = json_add_array(json, "sources");
	vec_for_each(source, &core->sources) {
		cJSON *item = json_add_object(list, NULL);

		json_add_text(item, "kind", source_kind_names[source->kind]);
		json_add_text(item, "name", source->name ?: source_kind_names[source->kind]);
		json_add_int(item, "irq", source->irq);
		add_totals(item, source->count, source->total_ns, source->max_ns);
	}
}

static double rounded(double value)
{
	return round(value * 1e6) / 1e6;
}

static void add_task(cJSON *json, const struct task_report *task)
{
	add_identity(json, &task->who);
	json_add_text(json, "policy", policy_name(task->policy));
	if (cpuset_empty(&task->affinity))
		json_add_null(json, "affinity");
	else
		json_add_cpus(json, "affinity", &task->affinity);
	json_add_real(json, "cpu_share", rounded(task->cpu_share));
	json_add_u64(json, "switches", task->switches);
	json_add_u64(json, "migrations", task->migrations);
}

static void add_wait(cJSON *json, const struct work_wait *wait)
{
	json_add_text(json, "function", wait->function);
	json_add_text(json, "workqueue", wait->workqueue);
	json_add_int(json, "cpu", wait->cpu);
	json_add_bool(json, "unbound", wait->unbound);
	add_who(json, "worker", &wait->worker);
	add_who(json, "blocker", &wait->blocker);
	add_totals(json, wait->count, wait->total_ns, wait->max_ns);
	json_add_u64(json, "max_at_ns", wait->max_at_ns);
	json_add_u64(json, "never_ran", wait->never_ran);
}

static void add_advice(cJSON *json, const struct finding *finding)
{
	cJSON *list = json_add_array(json, "chain"), *item;

	vec_for_each(link, &finding->chain) {
		item = json_add_object(list, NULL);
		json_add_text(item, "text", link->text);
		json_add_text(item, "path", link->path);
		json_add_text(item, "value", link->value);
	}
	list = json_add_array(json, "fixes");
	vec_for_each(fix, &finding->fixes) {
		item = json_add_object(list, NULL);
		json_add_text(item, "text", fix->text);
		json_add_text(item, "command", fix->command);
		json_add_text(item, "undo", fix->undo);
		json_add_bool(item, "reboot", fix->reboot);
		json_add_text(item, "risk", fix->risk);
	}
	json_add_texts(json, "notes", finding->notes.items, finding->notes.len);
}

static void add_action(cJSON *json, const struct finding *finding)
{
	if (!finding->action) {
		json_add_null(json, "action");
		return;
	}
	json = json_add_object(json, "action");
	json_add_text(json, "id", finding->action);
	json_add_text(json, "text", finding->action_text);
}

static void add_finding(cJSON *json, const struct finding *finding)
{
	cJSON *culprit;

	json_add_text(json, "id", finding->id);
	json_add_text(json, "key", finding->key);
	json_add_text(json, "subject", finding->subject);
	json_add_text(json, "severity", severity_names[finding->severity]);
	json_add_cpus(json, "cpus", &finding->cpus);
	json_add_text(json, "summary", finding->summary);
	add_totals(json, finding->count, finding->total_ns, finding->max_ns);
	json_add_u64(json, "max_at_ns", finding->max_at_ns);
	json_add_u64(json, "period_ns", finding->period_ns);
	add_who(json, "victim", &finding->victim);
	culprit = add_who(json, "culprit", &finding->culprit);
	if (culprit) {
		json_add_int(culprit, "cpu", finding->culprit_cpu);
		add_unit(culprit, finding->culprit_unit);
	}
	add_action(json, finding);
	json_add_text(json, "confidence", finding->inferred ? "inferred" : "measured");
	json_add_bool(json, "expected", finding->expected);
	json_add_bool(json, "stall", finding->is_stall);
	json_add_bool(json, "setting", finding->setting);
	add_advice(json, finding);
}

static void add_metric(cJSON *json, const char *key, enum metric metric, double value)
{
	enum unit unit = metrics[metric].unit;

	if (value < 0)
		json_add_null(json, key);
	else if (unit == UNIT_SEVERITY)
		json_add_text(json, key, severity_names[(int)value]);
	else if (unit == UNIT_BOOLEAN)
		json_add_bool(json, key, value);
	else if (unit == UNIT_NS)
		json_add_u64(json, key, MIN(value, 0x1p63));
	else
		json_add_real(json, key, value);
}

static void add_check(cJSON *json, const struct check *check)
{
	cJSON *list, *item;

	json_add_text(json, "result", result_names[check->result]);
	json_add_text(json, "summary", check->line);
	list = json_add_array(json, "budgets");
	vec_for_each(judgement, &check->judgements) {
		item = json_add_object(list, NULL);
		json_add_text(item, "metric", metrics[judgement->metric].name);
		json_add_int(item, "cpu", judgement->cpu);
		json_add_text(item, "subject", judgement->subject);
		add_metric(item, "limit", judgement->metric, judgement->limit);
		add_metric(item, "actual", judgement->metric, judgement->actual);
		json_add_text(item, "result", result_names[judgement->result]);
		json_add_text(item, "reason", judgement->reason);
		json_add_text(item, "finding", judgement->finding ? judgement->finding->key : NULL);
	}
	list = json_add_array(json, "waived");
	vec_for_each(waived, &check->waived) {
		item = json_add_object(list, NULL);
		json_add_text(item, "finding", waived->finding->key);
		json_add_text(item, "reason", waived->reason);
		json_add_text(item, "expires", waived->expires);
	}
}

static void add_episode(cJSON *json, const struct moment *moment)
{
	const struct episode *episode = moment->episode;
	cJSON *list;

	json_add_int(json, "cpu", episode->cpu);
	add_who(json, "victim", &episode->victim);
	json_add_u64(json, "start_ns", episode->start_ns);
	json_add_u64(json, "end_ns", episode->end_ns);
	json_add_u64(json, "noise_ns", episode->noise_ns);
	json_add_bool(json, "cut", episode->cut);
	json_add_text(json, "finding", moment->finding ? moment->finding->key : NULL);
	list = json_add_array(json, "timeline");
	for (size_t i = 0; i < moment->nr_steps; i++) {
		const struct moment_step *step = &moment->steps[i];
		cJSON *item = json_add_object(list, NULL);

		json_add(item, "offset_ns", cJSON_CreateNumber(step->offset_ns));
		json_add_u64(item, "length_ns", step->length_ns);
		json_add_int(item, "cpu", step->cpu);
		json_add_int(item, "depth", step->depth);
		json_add_text(item, "text", step->text);
		json_add_text(item, "origin", step->origin);
		json_add_text(item, "stack", step->stack);
	}
}

static void add_moment(cJSON *json, const struct moment *moment)
{
	static const char *const trigger_names[NR_MOMENT_TRIGGERS] = { "asked", "gap", "mark" };
	static const char *const answer_names[NR_MOMENT_ANSWERS] = { "not_recorded", "quiet",
								     "interrupted" };
	cJSON *list;

	json_add_text(json, "trigger", trigger_names[moment->trigger]);
	json_add_text(json, "answer", answer_names[moment->answer]);
	json_add_text(json, "text", moment->headline);
	json_add_text(json, "note", moment->note);
	json_add_u64(json, "from_ns", moment->nr_cores ? moment->range.from_ns : UNMEASURED);
	json_add_u64(json, "to_ns", moment->nr_cores ? moment->range.to_ns : UNMEASURED);
	list = json_add_array(json, "cpus");
	for (size_t i = 0; i < moment->nr_cores; i++) {
		const struct moment_core *core = &moment->cores[i];
		cJSON *item = json_add_object(list, NULL);

		json_add_int(item, "cpu", core->cpu);
		json_add_text(item, "answer", answer_names[core->answer]);
		json_add_u64(item, "max_ns", core->max_ns);
		json_add_text(item, "text", core->text);
	}
	if (moment->episode)
		add_episode(json_add_object(json, "episode"), moment);
	else
		json_add_null(json, "episode");
}

static void add_boot_edit(cJSON *root, const struct boot_edit *boot)
{
	cJSON *json, *list;

	if (!boot->added) {
		json_add_null(root, "boot_line");
		return;
	}
	json = json_add_object(root, "boot_line");
	json_add_text(json, "remove", boot->removed);
	json_add_text(json, "add", boot->added);
	json_add_texts(json, "risks", boot->risks.items, boot->risks.len);
	json_add_texts(json, "notes", boot->notes.items, boot->notes.len);
	list = json_add_array(json, "commands");
	vec_for_each(command, &boot->commands) {
		cJSON *item = json_add_object(list, NULL);

		json_add_text(item, "tool", command->tool);
		json_add_text(item, "command", command->command);
		json_add_text(item, "undo", command->undo);
	}
}

cJSON *report_to_json(const struct report *report)
{
	const struct evidence *evidence = report->evidence;
	cJSON *root = cJSON_CreateObject(), *list;

	add_run(root, report);
	add_caveats(root, report);
	json_add_machine(root, evidence->machine);
	json_add_counters(root, evidence->machine);
	list = json_add_array(root, "cpus");
	vec_for_each(core, &report->cores)
		add_core(json_add_object(list, NULL), core);
	list = json_add_array(root, "tasks");
	vec_for_each(task, &report->tasks)
		add_task(json_add_object(list, NULL), task);
	list = json_add_array(root, "work_waits");
	if (evidence->measurement)
		vec_for_each(wait, &evidence->measurement->waits)
			add_wait(json_add_object(list, NULL), wait);
	list = json_add_array(root, "findings");
	vec_for_each_ptr(finding, &report->findings)
		add_finding(json_add_object(list, NULL), finding);
	add_boot_edit(root, &report->boot);
	if (report->check)
		add_check(json_add_object(root, "check"), report->check);
	else
		json_add_null(root, "check");
	if (report->moment)
		add_moment(json_add_object(root, "moment"), report->moment);
	else
		json_add_null(root, "moment");
	list = json_add_array(root, "moments");
	for (const struct moment *moment = report->moment; moment; moment = moment->next)
		add_moment(json_add_object(list, NULL), moment);
	json_add_spike_log(root, report->spikes);
	return root;
}

void render_json(struct strbuf *out, const struct report *report, const struct style *style)
{
	json_finish(out, report_to_json(report), style->one_line);
	if (report->spikes)
		json_append_spikes(out, report->spikes, style->one_line);
}
