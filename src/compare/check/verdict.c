// SPDX-License-Identifier: GPL-2.0-only
/* Recording judgements, and putting them and the verdict into words. */
#include "judge.h"

#define LINE_WIDTH 100

static const char *breach_text(struct report *report, const struct judgement *judgement)
{
	struct label actual = format_metric(judgement->metric, judgement->actual);
	struct label limit = format_metric(judgement->metric, judgement->limit);
	const char *name = metrics[judgement->metric].name;

	switch (judgement->metric) {
	case METRIC_FAIL_ON:
		if (!judgement->finding)
			return report_text(report, "%s noise on CPU %d", actual.text,
					   judgement->cpu);
		if (cpuset_empty(&judgement->finding->cpus))
			return report_text(report, "%s %s", actual.text, judgement->finding->id);
		return report_text(report, "%s %s on %s", actual.text, judgement->finding->id,
				   format_cpus(&judgement->finding->cpus).text);
	case METRIC_ISOLATED:
		return report_text(report, "CPU %d is not isolated", judgement->cpu);
	case METRIC_MAX_STALL:
		return report_text(report, "the victim on CPU %d stalled for %s, over %s %s",
				   judgement->cpu, actual.text, name, limit.text);
	case METRIC_MAX_WAIT:
	case METRIC_BASELINE_WAIT:
		return report_text(report, "%s waited %s, over %s %s", judgement->subject ?: "work",
				   actual.text, name, limit.text);
	default:
		return report_text(
			report, "CPU %d %s %s%s, over %s %s", judgement->cpu,
			metrics[judgement->metric].unit == UNIT_PER_SECOND ? "was interrupted"
									   : "lost",
			actual.text, metrics[judgement->metric].unit == UNIT_NS ? " at once" : "",
			name, limit.text);
	}
}

void judge_record(struct judge *judge, struct judgement judgement, bool breach, const char *blind)
{
	if (breach) {
		if (!judgement.finding && judgement.cpu != NO_CPU &&
		    judgement.metric != METRIC_ISOLATED)
			judgement.finding = judge_blame(judge, judgement.metric, judgement.cpu);
		judgement.result = RESULT_FAIL;
		judgement.reason = breach_text(judge->report, &judgement);
	} else {
		judgement.finding = NULL;
		judgement.result = blind ? RESULT_UNKNOWN : RESULT_PASS;
		judgement.reason = blind;
	}
	*vec_push(&judge->check->judgements) = judgement;
}

static double excess(const struct judgement *judgement)
{
	return judgement->result == RESULT_FAIL ? judgement->actual / MAX(judgement->limit, 1e-9)
						: 0;
}

static int worst_first(const void *left, const void *right)
{
	const struct judgement *a = left, *b = right;

	return COMPARE(b->result, a->result) ?: COMPARE(a->metric, b->metric) ?:
	       COMPARE(excess(b), excess(a)) ?: COMPARE((unsigned int)a->cpu, (unsigned int)b->cpu) ?:
	       strcmp(a->subject ?: "", b->subject ?: "");
}

static void say_pass(struct strbuf *line, const struct judge *judge)
{
	size_t count = judge->check->judgements.len;
	struct cpuset cpus = { 0 };

	if (!count) {
		strbuf_puts(line, "PASS: no budget was set");
		return;
	}
	vec_for_each(judgement, &judge->check->judgements)
		cpuset_add(&cpus, judgement->cpu);
	strbuf_printf(line, "PASS: %s budget%s met", format_count(count).text,
		      count > 1 ? "s" : "");
	if (!cpuset_empty(&cpus))
		strbuf_printf(line, " on %s", format_cpus(&cpus).text);
	if (judge->evidence->window_ns != UNMEASURED)
		strbuf_printf(line, " over %s", format_duration(judge->evidence->window_ns).text);
	if (judge->check->waived.len)
		strbuf_printf(line, ", with %zu waived", judge->check->waived.len);
}

static void say_trouble(struct strbuf *line, const struct check *check)
{
	const struct judgement *worst = check->judgements.items;
	size_t count = 0;
	struct label tally;

	vec_for_each(judgement, &check->judgements)
		count += judgement->result == worst->result;
	strbuf_puts(line, worst->result == RESULT_FAIL ? "FAIL: " : "UNKNOWN: ");
	if (worst->result == RESULT_UNKNOWN && metrics[worst->metric].unit != UNIT_NONE)
		strbuf_printf(line, "%s%s", metrics[worst->metric].name,
			      worst->cpu == NO_CPU ? ": " : " on ");
	if (worst->result == RESULT_UNKNOWN && worst->cpu != NO_CPU)
		strbuf_printf(line, "CPU %d: ", worst->cpu);
	strbuf_puts(line, worst->reason);
	if (worst->finding && worst->metric != METRIC_FAIL_ON)
		strbuf_printf(line, " (%s)", worst->finding->id);
	tally = label_printf("; %zu of %zu budgets %s", count, check->judgements.len,
			     worst->result == RESULT_FAIL ? "failed" : "unknown");
	if (count > 1 && line->len + strlen(tally.text) <= LINE_WIDTH)
		strbuf_puts(line, tally.text);
}

void judge_finish(struct judge *judge)
{
	struct pool *pool = &judge->report->pool;
	struct check *check = judge->check;
	struct strbuf line = { 0 };

	vec_sort(&check->judgements, worst_first);
	check->result = check->judgements.len ? check->judgements.items->result : RESULT_PASS;
	if (check->result == RESULT_PASS)
		say_pass(&line, judge);
	else
		say_trouble(&line, check);
	if (check->unjudged)
		strbuf_printf(&line, "; a stall of %s (%s) has no --max-stall to judge it",
			      format_duration(check->unjudged_ns).text, check->unjudged->id);
	check->line = pool_take(pool, &line);
	pool_adopt(pool, check->judgements.items);
	pool_adopt(pool, check->waived.items);
}
