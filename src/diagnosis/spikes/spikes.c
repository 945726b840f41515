// SPDX-License-Identifier: GPL-2.0-only
/* "These orders were late: which of them were the kernel's doing?" */
#include <corenoise/diagnosis/coverage.h>
#include <corenoise/diagnosis/moment.h>

#include "parts.h"

#define CAUSES_IN_HEADLINE 3

const char *const spike_verdict_names[NR_SPIKE_VERDICTS] = { "not-recorded", "not-kernel", "partly",
							     "explained" };
const char *const spike_anchor_names[NR_ANCHORS] = { "end", "start", "either" };

static void describe_lines(struct report *report, const struct spike_log *log)
{
	struct strbuf text = { 0 };
	u64 lengths = 0, coarse = 0;

	vec_for_each(spike, &log->spikes) {
		lengths += spike->length_ns != UNMEASURED;
		coarse += spike->at_precision_ns > MIN(spike->length_ns, 10 * NS_PER_MS);
	}
	strbuf_printf(&text, "Of the log's %s line%s, %s %s read as spikes, with %s",
		      format_count(log->lines).text, plural(log->lines),
		      format_count(log->spikes.len).text, log->spikes.len == 1 ? "is" : "are",
		      log->clock);
	strbuf_printf(&text, "; %s a length.",
		      lengths == log->spikes.len ? "each has"
		      : lengths ? label_printf("%s have", format_count(lengths).text).text
				: "none has");
	if (log->untimed)
		strbuf_printf(&text, " Lines with no time: %s.", format_count(log->untimed).text);
	if (log->routine)
		strbuf_printf(&text, " Lines with no sign of a spike: %s.",
			      format_count(log->routine).text);
	*vec_push(&report->spikes->notes) = pool_take(&report->pool, &text);
	if (log->bare_numbers)
		note("A number with no unit is ambiguous, and no length (spikes with one: %s). Write it "
		     "like 6200us or latency_us=6200, or put the unit in its column's heading.",
		     format_count(log->bare_numbers).text);
	if (log->several_lengths)
		note("Of several lengths, the first that reads as a latency is taken (spikes: %s).",
		     format_count(log->several_lengths).text);
	if (log->ambiguous_marks)
		note("The mark in a length such as 6,200 or 6.200 is ambiguous. A point is taken as "
		     "decimal, and a comma only between semicolons (spikes: %s).",
		     format_count(log->ambiguous_marks).text);
	if (log->repeats_days)
		note("The log has no dates and passes midnight, so the day of a line is ambiguous.");
	if (coarse)
		note("A time that is too coarse to place its spike may fit a gap by chance (spikes: %s).",
		     format_count(coarse).text);
}

static void describe_limits(struct report *report, const struct gap_index *index)
{
	const struct evidence *evidence = report->evidence;
	const struct spikes *spikes = report->spikes;

	if (spikes->counts[SPIKE_NOT_KERNEL] &&
	    !trace_has(&evidence->measurement->facts, EVENT_SYSCALL_ENTRY))
		note("System calls and page faults were not traced, so they may be among what was not the "
		     "kernel. A scan with --spikes or --deep traces them.");
	if (spikes->counts[SPIKE_NOT_RECORDED] == spikes->outside)
		return;
	if (index->is_blind)
		note("The trace lacks some events or a victim, so it clears the kernel of no spike.");
	else if (index->tiers[0].floor_ns)
		note("Gaps of up to %s were left out to save room.",
		     format_duration(index->tiers[0].floor_ns).text);
}

static int by_line(const void *left, const void *right)
{
	return COMPARE(((const struct spike *)left)->line, ((const struct spike *)right)->line);
}

static int most_spikes_first(const void *left, const void *right)
{
	const struct spike_cause *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: COMPARE(b->max_ns, a->max_ns);
}

static void count_cause(struct spikes *spikes, const struct spike *spike)
{
	struct spike_cause *found = NULL;

	vec_for_each(cause, &spikes->causes)
		if (cause->finding == spike->finding)
			found = cause;
	found = found ?: vec_push(&spikes->causes);
	found->finding = spike->finding;
	found->count++;
	found->max_ns = MAX(found->max_ns, spike_size(spike));
}

static void keep_if_worst(struct spikes *spikes, const struct spike *spike)
{
	size_t at = spikes->worst.len;

	if (at < WORST_SPIKES)
		vec_push(&spikes->worst);
	for (; at && spike_size(spikes->worst.items[at - 1]) < spike_size(spike); at--)
		if (at < WORST_SPIKES)
			spikes->worst.items[at] = spikes->worst.items[at - 1];
	if (at < WORST_SPIKES)
		spikes->worst.items[at] = spike;
}

static void tally(struct spikes *spikes, const struct evidence *evidence, const struct spike *spike)
{
	spikes->counts[spike->verdict]++;
	if (spike->verdict == SPIKE_EXPLAINED)
		count_cause(spikes, spike);
	if (spike->verdict == SPIKE_NOT_RECORDED && !is_inside(evidence, spike->at_ns))
		spikes->outside++;
	else
		keep_if_worst(spikes, spike);
}

static struct label name_cause(const struct finding *finding)
{
	const char *name = finding->culprit.comm ?: finding->subject;

	return *name ? label_printf("%s (%s)", name, finding->id) : label_printf("%s", finding->id);
}

static void add_count(struct strbuf *out, u64 count, const char *one, const char *many)
{
	if (count)
		strbuf_printf(out, "; %s %s", format_count(count).text, count == 1 ? one : many);
}

static void describe_outside(struct strbuf *out, const struct report *report)
{
	const struct evidence *evidence = report->evidence;
	s64 nearest = INT64_MAX;

	if (!evidence->measurement) {
		strbuf_puts(out,
			    "No spike can be explained: that takes a trace, and there is none.");
		return;
	}
	vec_for_each(spike, &report->spikes->all) {
		s64 distance = spike->at_ns - (spike->at_ns < 0 ? 0 : (s64)evidence->window_ns);

		nearest = llabs(distance) < llabs(nearest) ? distance : nearest;
	}
	strbuf_printf(out, "No spike of the log lies in the window, which ran from %s to %s",
		      format_instant(evidence, 0, 3).text,
		      format_instant(evidence, evidence->window_ns, 3).text);
	if (report->spikes->all.len)
		strbuf_printf(out, "; the nearest is %s %s it",
			      format_duration(llabs(nearest)).text,
			      nearest < 0 ? "before" : "after");
	strbuf_putc(out, '.');
}

static const char *headline(struct report *report)
{
	const struct spikes *spikes = report->spikes;
	u64 total = spikes->all.len - spikes->outside, rest = spikes->counts[SPIKE_EXPLAINED];
	struct strbuf out = { 0 };

	if (!total) {
		describe_outside(&out, report);
		return pool_take(&report->pool, &out);
	}
	strbuf_printf(&out, "%s of %s spike%s %s explained", format_count(rest).text,
		      format_count(total).text, plural(total),
		      rest == 1 || total == 1 ? "is" : "are");
	for (size_t i = 0; i < MIN(spikes->causes.len, (size_t)CAUSES_IN_HEADLINE); i++) {
		const struct spike_cause *cause = &spikes->causes.items[i];

		strbuf_printf(&out, "%s %s by %s", i ? "," : ":",
			      format_share((double)cause->count / total).text,
			      name_cause(cause->finding).text);
		rest -= cause->count;
	}
	if (rest)
		strbuf_printf(&out, ", %s by others", format_share((double)rest / total).text);
	add_count(&out, spikes->counts[SPIKE_PARTLY], "is partly explained",
		  "are partly explained");
	add_count(&out, spikes->counts[SPIKE_NOT_KERNEL], "was not the kernel",
		  "were not the kernel");
	add_count(&out, spikes->counts[SPIKE_NOT_RECORDED] - spikes->outside, "was not recorded",
		  "were not recorded");
	add_count(&out, spikes->outside, "more lies outside the window",
		  "more lie outside the window");
	strbuf_putc(&out, '.');
	return pool_take(&report->pool, &out);
}

void report_spikes(struct report *report, struct spike_log *log)
{
	struct spikes *spikes = report->spikes = pool_zalloc(&report->pool, sizeof(*spikes));
	struct alignment alignment;
	struct gap_index index;

	gap_index_init(&index, report, log->spikes.len);
	if (log->spikes.len)
		describe_lines(report, log);
	alignment = align_log(&index, log, report);
	spikes->all = log->spikes;
	log->spikes = (spike_vec){ 0 };
	spikes->lines = log->lines;
	spikes->anchor = alignment.anchor;
	spikes->shift_ns = alignment.shift_ns;
	vec_sort(&spikes->all, by_line);
	vec_for_each(spike, &spikes->all) {
		spike->at_ns += alignment.shift_ns;
		match_spike(&index, (struct alignment){ alignment.anchor, 0 }, spike);
		tally(spikes, report->evidence, spike);
	}
	vec_sort(&spikes->causes, most_spikes_first);
	describe_limits(report, &index);
	spikes->headline = headline(report);
	gap_index_free(&index);
	pool_adopt(&report->pool, spikes->all.items);
	pool_adopt(&report->pool, spikes->notes.items);
	pool_adopt(&report->pool, spikes->causes.items);
	pool_adopt(&report->pool, spikes->worst.items);
}
