// SPDX-License-Identifier: GPL-2.0-only
/* The report's first line: the verdict on each core. */
#include <ctype.h>

#include "steps.h"

/* A tool takes up to this long to see a latency and stop the trace. */
#define STOPPING_NS NS_PER_MS

static const struct finding *worst_finding_on(const struct report *report, int cpu)
{
	vec_for_each_ptr(finding, &report->findings)
		if (cpuset_has(&finding->cpus, cpu) && !finding->is_stall)
			return finding;
	return NULL;
}

static int compare_noise(const struct core_report *a, const struct core_report *b)
{
	return COMPARE(a->severity, b->severity) ?: COMPARE(!!a->victim.tid, !!b->victim.tid) ?:
	       COMPARE_MEASURED(a->graded_noise_ns, b->graded_noise_ns) ?:
	       COMPARE_MEASURED(a->graded_episodes, b->graded_episodes);
}

static const struct core_report *noisiest_core(const struct report *report)
{
	const struct core_report *worst = NULL;

	vec_for_each(core, &report->cores)
		if (core->verdict == VERDICT_NOISY && (!worst || compare_noise(core, worst) > 0))
			worst = core;
	return worst;
}

static void add_summary(struct strbuf *out, const struct report *report,
			const struct finding *finding)
{
	size_t start = out->len;

	strbuf_puts(out, finding->summary);
	if (start && !finding->opens_with_name)
		out->text[start] = (char)tolower((u8)out->text[start]);
	if (finding->total_ns == UNMEASURED && finding->count != UNMEASURED &&
	    !finding->states_count && finding->count > 1)
		strbuf_printf(out, ", %s times%s", format_count(finding->count).text,
			      report->evidence->machine->basis == BASIS_SINCE_BOOT &&
					      !report->evidence->measurement
				      ? " since boot"
				      : "");
	if (finding->causes.len && finding->causes.items[0]->statement &&
	    finding->causes.items[0]->key.mechanism != BY_UNKNOWN)
		strbuf_printf(out, ", for up to %s", format_duration(finding->max_ns).text);
	strbuf_putc(out, '.');
}

static void describe_loss(struct strbuf *out, const struct core_report *core, u64 window,
			  bool is_new_sentence)
{
	if (core->victim.tid)
		strbuf_printf(out, "%s lost ", format_who(&core->victim).text);
	else
		strbuf_printf(out, "%s spinner there would have lost ",
			      is_new_sentence ? "A" : "a");
	/* A share of a short excerpt says little. */
	if (window >= NS_PER_SEC)
		strbuf_printf(out, "%s of %s, at worst ",
			      format_share(MIN((double)core->noise_ns / window, 1.0)).text,
			      format_duration(window).text);
	else if (core->episodes > 1)
		strbuf_printf(out, "%s, at worst ", format_duration(core->noise_ns).text);
	strbuf_printf(out, "%s at once.", format_duration(core->max_ns).text);
}

/* Names the cause, and then the time lost if it has episodes and is no wakeup delay. */
static void describe_noise(struct strbuf *out, const struct report *report,
			   const struct core_report *core)
{
	const struct finding *finding = worst_finding_on(report, core->cpu);
	u64 window = report->evidence->window_ns;

	strbuf_printf(out, "CPU %d is noisy: ", core->cpu);
	if (finding && finding->severity &&
	    (!finding->causes.len || finding->causes.items[0]->statement)) {
		add_summary(out, report, finding);
	} else if (!core->measured || !window) {
		strbuf_printf(out, "%s interrupts reached it.",
			      format_count(core->graded_episodes == UNMEASURED
						   ? 0
						   : core->graded_episodes)
				      .text);
	} else if (finding && streq(finding->id, rules[RULE_WAKEUP_DELAY].id) &&
		   finding->severity == core->severity) {
		strbuf_printf(out, "%s waited up to %s to run when woken.",
			      format_who(&core->victim).text,
			      format_duration(finding->max_ns).text);
	} else {
		if (finding && finding->severity) {
			add_summary(out, report, finding);
			strbuf_putc(out, ' ');
		}
		describe_loss(out, core, window, finding && finding->severity);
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
	strbuf_item(out, " ", "%s %s.", format_cpus(&cpus).text,
		    cpuset_count(&cpus) == 1 ? one : many);
}

/* None of which calls for a warning. */
static void describe_statements(struct strbuf *out, const struct report *report)
{
	const struct statement *worst = worst_statement(report->evidence, NO_CPU);

	if (report->findings.len && !report->findings.items[0]->setting) {
		add_summary(out, report, report->findings.items[0]);
		if (report->findings.items[0]->max_ns == UNMEASURED)
			strbuf_puts(out, " Without times, nothing shows whether that hurts.");
	} else if (worst && worst->key.flags & CAUSE_INTERVAL) {
		strbuf_printf(
			out,
			"The cgroup was throttled earlier, but in none of the %s periods between the readings, which rules out its CPU quota for that time.",
			format_count(worst->periods).text);
	} else if (worst && worst->witness == WITNESS_CPU_STAT) {
		strbuf_puts(out, "The cgroup was never throttled, which rules out its CPU quota.");
	} else if (worst && worst->max_ns != UNMEASURED && worst->max_ns) {
		strbuf_printf(out, "Nothing calls for a warning: the worst that %s saw is %s.",
			      witness_text(worst), format_duration(worst->max_ns).text);
	} else if (worst && worst->threshold_ns != UNMEASURED) {
		strbuf_printf(out,
			      "%s saw no gap over its threshold of %s; it cannot see shorter ones.",
			      witness_text(worst), format_duration(worst->threshold_ns).text);
	} else if (worst) {
		strbuf_printf(out, "Nothing calls for a warning: %s saw no gap over its threshold.",
			      witness_text(worst));
	} else {
		strbuf_puts(
			out,
			"There is nothing to diagnose: the input shows nothing that took a watched core.");
	}
}

static void describe_doubt(struct strbuf *out, const struct report *report)
{
	const struct finding *top = report->findings.len ? report->findings.items[0] : NULL;
	const struct evidence *evidence = report->evidence;
	bool has_counts = evidence->machine->interrupts || evidence->machine->softirqs;

	if (!evidence->measurement && (evidence->statements.len || evidence->focus.from_prescan) &&
	    !has_counts) {
		describe_statements(out, report);
	} else if (!evidence->measurement && !has_counts) {
		strbuf_puts(
			out,
			"There is nothing to diagnose: the input has settings, but no counters and no trace.");
	} else if (top && !evidence->measurement && !streq(top->id, rules[RULE_TICK_RUNNING].id)) {
		add_summary(out, report, top);
		strbuf_puts(out, " Counts alone cannot show whether that hurts.");
	} else if (evidence->measurement && report->cores.len) {
		strbuf_printf(out,
			      "Nothing calls for a warning, but CPU %d could not be judged: %s.",
			      report->cores.items->cpu,
			      core_coverage(evidence, report->cores.items).unseen);
	} else if (!top) {
		strbuf_puts(
			out,
			"There is nothing to diagnose: no count points to a fault, and counts alone cannot show that a core is quiet.");
	} else {
		strbuf_puts(
			out,
			"Nothing calls for a warning, but counts alone cannot show that a core is quiet.");
	}
}

static void describe_unfound_latency(struct strbuf *out, const struct measurement *measurement)
{
	const struct core *worst = NULL;

	if (!measurement)
		return;
	vec_for_each(core, &measurement->cores)
		if (is_stated_but_unfound(core) && (!worst || core->stated_ns > worst->stated_ns))
			worst = core;
	if (!worst)
		return;
	strbuf_item(out, " ",
		    "The trace states a latency of %s on CPU %d, which its events do not explain.",
		    format_duration(worst->stated_ns).text, worst->cpu);
}

/* Its worst gap is as long as the stated latency, and just before the trace was stopped. */
static bool explains_stop(const struct report *report, const struct finding *finding,
			  const struct core *core)
{
	return core->states_latency && core->stated_ns && cpuset_has(&finding->cpus, core->cpu) &&
	       !finding->is_stall && !finding->is_wait && finding->max_ns == core->max_ns &&
	       explains_latency(finding->max_ns, core->stated_ns) &&
	       explains_latency(core->stated_ns, finding->max_ns) &&
	       finding->max_at_ns != UNMEASURED &&
	       finding->max_at_ns + finding->max_ns + STOPPING_NS >= report->evidence->window_ns;
}

/* The user's own threshold stopped the trace, so its cause matters even if it is no warning. */
static void describe_found_latency(struct strbuf *out, const struct report *report)
{
	if (!report->evidence->measurement)
		return;
	vec_for_each_ptr(finding, &report->findings) {
		vec_for_each(core, &report->evidence->measurement->cores) {
			if (!explains_stop(report, finding, core))
				continue;
			strbuf_printf(
				out,
				"A gap of %s explains %s of latency that the trace states on CPU %d: ",
				format_duration(finding->max_ns).text,
				format_duration(core->stated_ns).text, core->cpu);
			add_summary(out, report, finding);
			return;
		}
	}
}

static const struct finding *worst_stall(const struct report *report)
{
	vec_for_each_ptr(finding, &report->findings)
		if (finding->is_stall && finding->severity)
			return finding;
	return NULL;
}

static void describe_stall(struct strbuf *out, const struct report *report,
			   const struct finding *stall)
{
	strbuf_item(out, " ", "%s. It stalled for %s of %s, at worst %s at once.", stall->summary,
		    format_duration(stall->total_ns).text,
		    format_duration(report->evidence->window_ns).text,
		    format_duration(stall->max_ns).text);
}

static void add_lead(struct strbuf *out, const struct report *report, const struct finding *top)
{
	if (report->evidence->statements.len && !report->evidence->measurement)
		add_summary(out, report, top);
	else
		strbuf_printf(out, "%s.", top->summary);
}

void write_headline(struct report *report)
{
	const struct core_report *noisiest = noisiest_core(report);
	const struct finding *top = report->findings.len ? report->findings.items[0] : NULL;
	const struct finding *stall = worst_stall(report);
	struct strbuf out = { 0 };
	bool all_unknown = true;

	vec_for_each(core, &report->cores)
		all_unknown &= core->verdict == VERDICT_UNKNOWN;
	if (stall && stall == top)
		describe_stall(&out, report, stall);
	/* A work item can wait on a core that is not watched. */
	else if (top &&
		 (top->severity > (noisiest ? noisiest->severity : SEVERITY_INFO) ||
		  (top->severity && !cpuset_intersects(&top->cpus, &report->evidence->focus.cpus))))
		add_lead(&out, report, top);
	if (noisiest) {
		strbuf_separate(&out, " ");
		describe_noise(&out, report, noisiest);
	}
	if (stall && stall != top)
		describe_stall(&out, report, stall);
	if (!out.len)
		describe_found_latency(&out, report);
	describe_unfound_latency(&out, report->evidence->measurement);
	if (all_unknown && !out.len) {
		describe_doubt(&out, report);
	} else {
		describe_others(&out, report, VERDICT_NOISY, noisiest, "is noisy too",
				"are noisy too");
		describe_others(&out, report, VERDICT_QUIET, NULL,
				stall ? "is otherwise quiet" : "is quiet",
				stall ? "are otherwise quiet" : "are quiet");
		describe_others(&out, report, VERDICT_IDLE, NULL, "is idle", "are idle");
		if (report->evidence->measurement || !cpuset_empty(&report->evidence->focus.strict))
			describe_others(&out, report, VERDICT_UNKNOWN, NULL, "could not be judged",
					"could not be judged");
	}
	if (!noisiest && !all_unknown && report->evidence->window_ns < NS_PER_SEC)
		strbuf_printf(&out, " That covers only %s.",
			      format_duration(report->evidence->window_ns).text);
	if (nothing_is_singled_out(report->evidence))
		strbuf_puts(&out, " No core is isolated.");
	report->headline = pool_take(&report->pool, &out);
}
