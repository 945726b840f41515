// SPDX-License-Identifier: GPL-2.0-only
/* The first line: the answer. */
#include "rules.h"

static const struct finding *worst_finding_on(const struct report *report, int cpu)
{
	vec_for_each(finding, &report->findings)
		if (cpuset_has(&(*finding)->cpus, cpu))
			return *finding;
	return NULL;
}

static const struct core_report *noisiest_core(const struct report *report)
{
	const struct core_report *worst = NULL;

	vec_for_each(core, &report->cores) {
		if (core->verdict != VERDICT_NOISY)
			continue;
		/* Adding one turns UNMEASURED into the least. */
		if (!worst || (COMPARE(core->severity, worst->severity) ?: COMPARE(!!core->victim.tid, !!worst->victim.tid) ?:
			       COMPARE(core->graded_noise_ns + 1, worst->graded_noise_ns + 1) ?:
			       COMPARE(core->graded_episodes + 1, worst->graded_episodes + 1)) > 0)
			worst = core;
	}
	return worst;
}

/* Time lost is the news, unless the worst finding is not about lost time. */
static void describe_noise(struct strbuf *out, const struct report *report,
			   const struct core_report *core)
{
	const struct finding *finding = worst_finding_on(report, core->cpu);
	u64 window = report->evidence->window_ns;

	strbuf_printf(out, "CPU %d is noisy: ", core->cpu);
	if (finding && finding->severity && !finding->causes.len) {
		strbuf_printf(out, "%s.", finding->summary);
	} else if (!core->measured || !window) {
		strbuf_printf(
			out, "%s interrupts reached it.",
			format_count(core->graded_episodes + 1 ? core->graded_episodes : 0).text);
	} else if (finding && streq(finding->id, "wakeup-delay") &&
		   finding->severity == core->severity) {
		strbuf_printf(out, "%s waited up to %s to run when woken.",
			      format_who(&core->victim).text,
			      format_duration(finding->max_ns).text);
	} else {
		strbuf_printf(out, "%s %s of %s, at worst %s at once.",
			      core->victim.tid
				      ? label_printf("%s lost", format_who(&core->victim).text).text
				      : "a spinner there would have lost",
			      format_share(MIN((double)core->noise_ns / window, 1.0)).text,
			      format_duration(window).text, format_duration(core->max_ns).text);
	}
}

static void describe_others(struct strbuf *out, const struct report *report, enum verdict verdict,
			    const struct core_report *except, const char *one, const char *many)
{
	struct cpuset cpus = { 0 };

	vec_for_each(core, &report->cores)
		if (core->verdict == verdict && core != except)
			cpuset_add(&cpus, core->cpu);
	if (cpuset_empty(&cpus))
		return;
	strbuf_separate(out, " ");
	strbuf_printf(out, "%s %s.", format_cpus(&cpus).text,
		      cpuset_count(&cpus) == 1 ? one : many);
}

static void describe_doubt(struct strbuf *out, const struct report *report)
{
	const struct finding *top = report->findings.len ? report->findings.items[0] : NULL;
	const struct evidence *evidence = report->evidence;
	bool has_counts = evidence->machine->interrupts || evidence->machine->softirqs;

	if (!evidence->measurement && !has_counts) {
		strbuf_puts(
			out,
			"There is nothing to diagnose: the input has settings, but no counters and no trace.");
	} else if (top && !evidence->measurement && !streq(top->id, "tick-running")) {
		strbuf_printf(out, "%s. Counts alone cannot show whether that hurts.",
			      top->summary);
	} else if (!top) {
		strbuf_printf(
			out, "There is nothing to diagnose: %s.",
			evidence->measurement
				? "the trace shows no noise, but it cannot show every kind"
				: "no count stands out, and counts alone cannot show that a core is quiet");
	} else {
		strbuf_printf(
			out,
			"Nothing calls for a warning, but %s cannot show that a core is quiet.",
			evidence->measurement ? "this trace" : "counts alone");
	}
}

void write_headline(struct report *report)
{
	const struct core_report *noisiest = noisiest_core(report);
	const struct finding *top = report->findings.len ? report->findings.items[0] : NULL;
	struct strbuf out = { 0 };
	bool all_unknown = true;

	vec_for_each(core, &report->cores)
		all_unknown &= core->verdict == VERDICT_UNKNOWN;
	/* A work item can wait on a core that is not watched. */
	if (top && top->severity > (noisiest ? noisiest->severity : SEVERITY_INFO))
		strbuf_printf(&out, "%s.", top->summary);
	if (noisiest) {
		strbuf_separate(&out, " ");
		describe_noise(&out, report, noisiest);
	}
	if (all_unknown && !out.len) {
		describe_doubt(&out, report);
	} else {
		describe_others(&out, report, VERDICT_NOISY, noisiest, "is noisy too",
				"are noisy too");
		describe_others(&out, report, VERDICT_QUIET, NULL, "is quiet", "are quiet");
		describe_others(&out, report, VERDICT_IDLE, NULL, "is idle", "are idle");
		if (report->evidence->measurement || !cpuset_empty(&report->evidence->focus.strict))
			describe_others(&out, report, VERDICT_UNKNOWN, NULL, "could not be judged",
					"could not be judged");
	}
	report->headline = pool_adopt(&report->pool, strbuf_take(&out));
}
