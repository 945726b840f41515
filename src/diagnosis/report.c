// SPDX-License-Identifier: GPL-2.0-only
/* Building and freeing the report model. */
#include <corenoise/diagnosis/report.h>

const char *const severity_names[NR_SEVERITIES] = { "info", "warning", "critical" };
const char *const verdict_names[NR_VERDICTS] = { "unknown", "idle", "quiet", "noisy" };

struct report *report_new(const struct evidence *evidence)
{
	struct report *report = xcalloc(1, sizeof(*report));

	report->evidence = evidence;
	report->headline = "";
	vec_for_each(spot, &evidence->blind_spots)
		*vec_push(&report->blind_spots) = *spot;
	vec_for_each_ptr(note, &evidence->notes)
		*vec_push(&report->notes) = note;
	return report;
}

void boot_edit_free(struct boot_edit *edit)
{
	vec_free(&edit->risks);
	vec_free(&edit->notes);
	vec_free(&edit->commands);
	edit->removed = edit->added = NULL;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	vec_for_each(core, &report->cores)
		vec_free(&core->sources);
	vec_for_each_ptr(finding, &report->findings) {
		vec_for_each(fix, &finding->fixes)
			vec_free(&fix->changes);
		vec_free(&finding->chain);
		vec_free(&finding->fixes);
		vec_free(&finding->notes);
		vec_free(&finding->causes);
	}
	boot_edit_free(&report->boot);
	vec_free(&report->cores);
	vec_free(&report->tasks);
	vec_free(&report->findings);
	vec_free(&report->blind_spots);
	vec_free(&report->unread);
	vec_free(&report->notes);
	pool_free(&report->pool);
	free(report);
}

const char *report_cpu_mask(struct report *report, const struct cpuset *cpus)
{
	struct strbuf mask = { 0 };

	strbuf_add_cpu_mask(&mask, cpus);
	return pool_take(&report->pool, &mask);
}

const struct core_report *report_core(const struct report *report, int cpu)
{
	vec_for_each(core, &report->cores)
		if (core->cpu == cpu)
			return core;
	return NULL;
}

char *finding_key(const char *id, const struct cpuset *cpus, const char *subject)
{
	struct strbuf key = { 0 };

	strbuf_printf(&key, "%s:", id);
	strbuf_add_cpu_list(&key, cpus);
	if (*subject)
		strbuf_printf(&key, ":%s", subject);
	return key.text;
}

struct finding *report_add_finding(struct report *report, const char *id, const struct cpuset *cpus,
				   const char *subject)
{
	struct finding *finding = pool_zalloc(&report->pool, sizeof(*finding));
	char *key = finding_key(id, cpus, subject ?: "");

	*finding = (struct finding){
		.id = id,
		.key = pool_adopt(&report->pool, key),
		.subject = pool_strdup(&report->pool, subject ?: ""),
		.cpus = *cpus,
		.summary = "",
		.count = UNMEASURED,
		.total_ns = UNMEASURED,
		.max_ns = UNMEASURED,
		.max_at_ns = UNMEASURED,
		.period_ns = UNMEASURED,
		.culprit_cpu = NO_CPU,
	};
	*vec_push(&report->findings) = finding;
	return finding;
}

/* A wait that nobody asked about never comes before a warning about the victim. */
static enum severity rank_of(const struct finding *finding)
{
	return finding->is_wait && finding->of_bystander
		       ? MIN(finding->severity, (enum severity)SEVERITY_WARNING)
		       : finding->severity;
}

static int worst_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left;
	const struct finding *b = *(struct finding *const *)right;

	return COMPARE(rank_of(b), rank_of(a)) ?: COMPARE(a->setting, b->setting) ?:
	       COMPARE(a->of_bystander, b->of_bystander) ?: COMPARE(b->severity, a->severity) ?:
	       COMPARE(a->repeats_a_wait, b->repeats_a_wait) ?: COMPARE(b->harm, a->harm) ?:
	       COMPARE_MEASURED(b->total_ns, a->total_ns) ?: COMPARE_MEASURED(b->count, a->count) ?:
	       strverscmp(a->key, b->key);
}

void report_sort_findings(struct report *report)
{
	vec_sort(&report->findings, worst_first);
}

void finding_link(struct finding *finding, const char *text, const char *path, const char *value)
{
	*vec_push(&finding->chain) =
		(struct link){ text, value ? path : NULL, path ? value : NULL };
}

struct label format_who(const struct who *who)
{
	if (!who->tid)
		return label_printf("%s", who->comm ?: "an unknown task");
	return label_printf("%s (%d)", who->comm ?: "task", who->tid);
}
