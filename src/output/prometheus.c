// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prometheus's text format, for node_exporter's textfile collector. Each run replaces the last,
 * so all are gauges. What was not measured is left out, and no label holds a PID.
 */
#include <corenoise/base/table.h>
#include <corenoise/compare/budget.h>

#include "formats.h"

#define MOST_SOURCES 8

/* clang-format off */
#define FAMILIES(FAMILY) \
	FAMILY(INFO, "info", "The version, the engine and the kernel.") \
	FAMILY(STARTED, "start_time_seconds", "When the window began, since 1970.") \
	FAMILY(WINDOW, "window_seconds", "The length of the window.") \
	FAMILY(COMPLETE, "complete", "1 unless the window was cut short.") \
	FAMILY(COMMAND_STATUS, "command_status", "0, or the exit status of COMMAND or the load if one failed.") \
	FAMILY(LOST_EVENTS, "lost_events", "Trace events that were lost.") \
	FAMILY(BLIND_SPOT, "blind_spot", "1 for each thing that could not be seen.") \
	FAMILY(CPU_VERDICT, "cpu_verdict", "1 for the core's verdict, 0 for the others.") \
	FAMILY(CPU_NOISE, "cpu_noise_seconds", "Time that the core's victim lost.") \
	FAMILY(CPU_RATIO, "cpu_noise_ratio", "The share of the window that the core's victim lost.") \
	FAMILY(CPU_MAX, "cpu_max_gap_seconds", "The core's longest gap.") \
	FAMILY(CPU_P99, "cpu_p99_gap_seconds", "The 99th percentile of the core's gaps.") \
	FAMILY(CPU_EPISODES, "cpu_episodes", "Gaps on the core.") \
	FAMILY(SOURCE_TIME, "source_noise_seconds", "Time taken by one of the core's top sources.") \
	FAMILY(SOURCE_RUNS, "source_runs", "How often one of the core's top sources ran.") \
	FAMILY(FINDINGS, "findings", "Findings of each severity.") \
	FAMILY(FINDING_SEVERITY, "finding_severity", "0 info, 1 warning, 2 critical.") \
	FAMILY(FINDING_TIME, "finding_noise_seconds", "Time lost to the finding.") \
	FAMILY(FINDING_MAX, "finding_max_gap_seconds", "The finding's longest gap.") \
	FAMILY(FINDING_EPISODES, "finding_episodes", "How often the finding occurred.") \
	FAMILY(CHECK_RESULT, "check_result", "1 for the check's result, 0 for the others.") \
	FAMILY(BUDGET_RESULT, "budget_result", "0 pass, 1 unknown, 2 fail.") \
	FAMILY(BUDGET_LIMIT, "budget_limit", "The budget's limit, with times in seconds and shares as ratios.") \
	FAMILY(BUDGET_ACTUAL, "budget_actual", "What was measured, in the limit's unit.")
/* clang-format on */

#define FAMILY_NAME(family, name, help) family,
enum family {
	FAMILIES(FAMILY_NAME) NR_FAMILIES
};

#define FAMILY_ROW(family, name, help) { name, help },
static const struct {
	const char *name, *help;
} families[] = { FAMILIES(FAMILY_ROW) };

/* A family's samples must stand together, so each has a buffer. */
struct exposition {
	struct strbuf samples[NR_FAMILIES];
	struct strbuf labels; /* of the samples that follow */
	struct table seen;
};

void prometheus_add_label(struct strbuf *labels, const char *name, const char *value)
{
	char *clean __autofree = printable(value ?: "");

	if (!*clean)
		return;
	strbuf_item(labels, ",", "%s=\"", name);
	for (const char *at = clean; *at; at++) {
		if (*at == '"' || *at == '\\')
			strbuf_putc(labels, '\\');
		strbuf_putc(labels, *at);
	}
	strbuf_putc(labels, '"');
}

static void add_label(struct exposition *all, const char *name, const char *value)
{
	prometheus_add_label(&all->labels, name, value);
}

static void first_label(struct exposition *all, const char *name, const char *value)
{
	strbuf_truncate(&all->labels, 0);
	add_label(all, name, value);
}

static void first_label_cpu(struct exposition *all, int cpu)
{
	first_label(all, "cpu", cpu == NO_CPU ? "" : label_printf("%d", cpu).text);
}

/* A series that came twice would spoil the whole file, so the first, which is the worst, wins. */
static void add_sample(struct exposition *all, enum family family, double value)
{
	const char *labels = strbuf_text(&all->labels);
	u64 series = hash_bytes(labels, all->labels.len) ^ hash_u64(family);

	if (value < 0 || table_get(&all->seen, series))
		return;
	table_put(&all->seen, series, all);
	strbuf_printf(&all->samples[family], "corenoise_%s%s%s%s %.15g\n", families[family].name,
		      *labels ? "{" : "", labels, *labels ? "}" : "", value);
}

static double seconds(u64 ns)
{
	return figure(ns) / NS_PER_SEC;
}

static void add_run(struct exposition *all, const struct report *report)
{
	const struct evidence *evidence = report->evidence;

	add_sample(all, STARTED, seconds(evidence->started_at ?: UNMEASURED));
	add_sample(all, WINDOW, seconds(evidence->window_ns));
	add_sample(all, COMPLETE, evidence->complete);
	add_sample(all, COMMAND_STATUS, evidence->child_status);
	if (evidence->measurement)
		add_sample(all, LOST_EVENTS, figure(evidence->measurement->lost_events));
	first_label(all, "version", CORENOISE_VERSION);
	add_label(all, "engine", engine_names[evidence->engine]);
	add_label(all, "kernel", evidence->machine->kernel);
	add_sample(all, INFO, 1);
	vec_for_each(spot, &report->blind_spots) {
		first_label(all, "id", spot->id);
		add_sample(all, BLIND_SPOT, 1);
	}
}

static void add_core(struct exposition *all, const struct core_report *core, u64 window_ns)
{
	first_label_cpu(all, core->cpu);
	add_sample(all, CPU_NOISE, seconds(core->noise_ns));
	if (figure(window_ns) > 0)
		add_sample(all, CPU_RATIO, figure(core->noise_ns) / window_ns);
	add_sample(all, CPU_MAX, seconds(core->max_ns));
	add_sample(all, CPU_P99, seconds(core->p99_ns));
	add_sample(all, CPU_EPISODES, figure(core->episodes));
	for (enum verdict verdict = 0; verdict < NR_VERDICTS; verdict++) {
		first_label_cpu(all, core->cpu);
		add_label(all, "verdict", verdict_names[verdict]);
		add_sample(all, CPU_VERDICT, verdict == core->verdict);
	}
	for (size_t i = 0; i < core->sources.len && i < MOST_SOURCES; i++) {
		const struct source *source = &core->sources.items[i];

		first_label_cpu(all, core->cpu);
		add_label(all, "kind", source_kind_names[source->kind]);
		add_label(all, "name", source->name);
		add_label(all, "irq", source->irq < 0 ? "" : label_printf("%d", source->irq).text);
		add_sample(all, SOURCE_TIME, seconds(source->total_ns));
		add_sample(all, SOURCE_RUNS, figure(source->count));
	}
}

static void add_findings(struct exposition *all, const struct report *report)
{
	size_t counts[NR_SEVERITIES] = { 0 };

	vec_for_each_ptr(finding, &report->findings) {
		counts[finding->severity]++;
		first_label(all, "id", finding->id);
		add_label(all, "key", finding->key);
		add_sample(all, FINDING_SEVERITY, finding->severity);
		add_sample(all, FINDING_TIME, seconds(finding->total_ns));
		add_sample(all, FINDING_MAX, seconds(finding->max_ns));
		add_sample(all, FINDING_EPISODES, figure(finding->count));
	}
	for (enum severity severity = 0; severity < NR_SEVERITIES; severity++) {
		first_label(all, "severity", severity_names[severity]);
		add_sample(all, FINDINGS, counts[severity]);
	}
}

static void add_check(struct exposition *all, const struct check *check)
{
	for (enum result result = 0; result < NR_RESULTS; result++) {
		first_label(all, "result", result_names[result]);
		add_sample(all, CHECK_RESULT, result == check->result);
	}
	vec_for_each(judgement, &check->judgements) {
		enum unit unit = metrics[judgement->metric].unit;
		double scale = unit == UNIT_NS ? NS_PER_SEC : unit == UNIT_PERCENT ? 100 : 1;

		first_label_cpu(all, judgement->cpu);
		add_label(all, "metric", metrics[judgement->metric].name);
		add_label(all, "subject", judgement->subject);
		add_sample(all, BUDGET_RESULT, judgement->result);
		add_sample(all, BUDGET_LIMIT, judgement->limit / scale);
		add_sample(all, BUDGET_ACTUAL, judgement->actual / scale);
	}
}

void render_prometheus(struct strbuf *out, const struct report *report,
		       const struct style *style __unused)
{
	struct exposition all = { 0 };

	add_run(&all, report);
	vec_for_each(core, &report->cores)
		add_core(&all, core, report->evidence->window_ns);
	add_findings(&all, report);
	if (report->check)
		add_check(&all, report->check);
	for (enum family family = 0; family < NR_FAMILIES; family++) {
		const char *name = families[family].name;

		if (all.samples[family].len)
			strbuf_printf(out, "# HELP corenoise_%s %s\n# TYPE corenoise_%s gauge\n%s",
				      name, families[family].help, name, all.samples[family].text);
		strbuf_free(&all.samples[family]);
	}
	strbuf_free(&all.labels);
	table_free(&all.seen);
}
