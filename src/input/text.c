// SPDX-License-Identifier: GPL-2.0-only
/* An input that is text: each line goes to the trace's reader or, failing that, the paste's. */
#include <corenoise/machine/markup.h>

#include "inputs.h"

#define MAX_LINES_WITHOUT_EVENT 5000000

/* Fails, with the likeliest cause, if the text held nothing to report on. */
static int explain_text(struct input *input, struct error *err)
{
	const struct text_tally *tally = text_trace_tally(input->text);
	const struct paste *paste = &input->paste;
	bool has_table = paste->counts[TABLE_INTERRUPTS] || paste->counts[TABLE_SOFTIRQS];

	if (tally->cpu_past_limit)
		return fail(err, "%s: has an event on CPU %llu, which is over the limit of %s CPUs",
			    input->name, tally->cpu_past_limit, format_count(MAX_CPUS).text);
	if (input->summary.is_over_limit)
		return fail(err, "%s: is over the limit of %s CPUs, or of %s figures", input->name,
			    format_count(MAX_CPUS).text, format_count(MAX_STATEMENTS).text);
	if (tally->mixes_cpus)
		return fail(
			err,
			"%s: the trace's CPU column was cut, and its events are of several CPUs",
			input->name);
	if (input->summary.is_wrapped && !tally->events)
		return fail(
			err,
			"%s: the rows of its summary are wrapped; join each into one line, or save the tool's output to a file",
			input->name);
	if (tally->events || input->summary.statements.len)
		return 0;
	if (paste->ends_in_a_row && (!has_table || stream_ended_mid_line(input->stream)))
		return fail(err, "%s: is truncated: its table ends in the middle of a row",
			    input->name);
	if (has_table)
		return 0;
	if (input->summary.cut_rows)
		return fail(
			err,
			"%s: the rows of its summary are cut short or wrapped; save the tool's output to a file",
			input->name);
	if (input->summary.lacks_footer)
		return fail(
			err,
			"%s: its histogram lacks the rows at the foot, which give the maximum; give all of it, and run rtla without --no-summary",
			input->name);
	if (tally->untimed)
		return fail(err,
			    "%s: the trace's clock does not count time; record it again with "
			    "trace_clock set to local or mono",
			    input->name);
	if (tally->damaged)
		return fail(
			err,
			"%s: is truncated or damaged: no line has all of a task, a CPU and a time",
			input->name);
	if (paste->short_rows)
		return fail(err, "%s: is truncated or damaged: no row has a count for each CPU",
			    input->name);
	if (paste->has_header && stream_ended_mid_line(input->stream))
		return fail(err, "%s: is truncated: its table has a header but no rows",
			    input->name);
	if (tally->has_header || paste->has_header || paste->boot_line || paste->has_empty_cpus)
		return 0;
	input->is_foreign = true;
	if (!input->has_words)
		return fail(err, "%s: is empty but for white space", input->name);
	return fail(err, "%s: is text of no known kind; expected " KINDS_OF_INPUT, input->name);
}

/* Returns 1 if the line holds an event. Its length in the file is 0 if that is unknown. */
static int take_line(struct input *input, char *rest, size_t raw_len, struct error *err)
{
	const char *raw = rest;
	bool has_event = false;
	size_t len;

	for (bool is_first = true; rest; is_first = false) {
		const char *line = markup_next_line(&rest, &len);

		input->has_words |= len > 0;
		if (text_trace_line(input->text, line, len)) {
			has_event = true;
			if (is_first && !rest && line + len == raw + raw_len)
				text_trace_keep_line(input->text, raw, raw_len);
		} else if (!summary_line(&input->summary, line)) {
			if (paste_line(&input->paste, line, err))
				return error_context(err, input->name);
		} else if (input->summary.is_tools_line) {
			paste_count_host(&input->paste);
		}
	}
	return has_event;
}

/* Returns 1, 0 at the end, or -1. */
static int next_line(struct input *input, bool *has_event, struct error *err)
{
	size_t len;
	const char *raw = input->tidy.string_rest ? NULL : stream_peek_line(input->stream, &len);
	char *line;
	int got;

	*has_event = raw && text_trace_repeat(input->text, raw, len);
	if (*has_event) {
		stream_skip_line(input->stream, len);
		return 1;
	}
	got = tidy_line(&input->tidy, input->stream, &line, err);
	if (got <= 0)
		return got;
	if (unlikely(*input->tidy.host.text))
		paste_set_host(&input->paste, input->tidy.host.text);
	got = take_line(input, line, raw && line == raw ? len : 0, err);
	*has_event = got > 0;
	return got < 0 ? -1 : 1;
}

int input_read_text(struct input *input, const struct trace_loader *loader, struct error *err)
{
	u64 since_event = 0;
	bool has_event;
	int got;

	while ((got = next_line(input, &has_event, err)) > 0) {
		if (loader ? trace_loader_failed(loader) : has_event)
			return has_event;
		if (unlikely(input->summary.is_over_limit))
			break;
		since_event = has_event ? 0 : since_event + 1;
		if (since_event > MAX_LINES_WITHOUT_EVENT)
			return fail(
				err,
				"%s: is over the limit of %s successive lines that are not events",
				input->name, format_count(MAX_LINES_WITHOUT_EVENT).text);
	}
	if (got < 0)
		return -1;
	text_trace_finish(input->text);
	paste_finish(&input->paste);
	summary_finish(&input->summary);
	if (!text_trace_tally(input->text)->events && !input->summary.statements.len)
		paste_accept_bare_boot_line(&input->paste);
	return explain_text(input, err);
}

void input_text_blind_spots(const struct input *input, struct evidence *evidence)
{
	const struct text_tally *tally = text_trace_tally(input->text);
	const struct {
		u64 count;
		const struct cpuset *cpus;
		const char *id, *noun, *text;
	} spots[] = {
		{ tally->events ? tally->damaged + tally->untimed : 0,
		  tally->damaged_anywhere ? NULL : &tally->damaged_on, "damaged-lines",
		  "damaged line", "skipped in the trace" },
		{ tally->elisions, NULL, "trace-excerpt", "elision",
		  "in the trace: what was cut there is unknown" },
		{ tally->other_lines, NULL, "skipped-lines", "line",
		  "of other text skipped among the trace's events" },
		{ tally->backwards, &tally->backwards_on, "out-of-order", "event",
		  "out of order, and taken to last no time" },
		{ tally->overwritten, NULL, "trace-overwritten", "earlier event",
		  "overwritten before the trace was read, so its CPUs may start at different times" },
		{ input->paste.short_rows, NULL, "damaged-rows", "row",
		  "of a table skipped for lack of a count on each CPU" },
		{ input->summary.cut_rows ?: input->summary.is_wrapped, NULL, "damaged-summary",
		  "row",
		  "of a summary cut short or wrapped, which may have held the worst figure" },
		{ input->paste.long_rows, NULL, "wide-rows", "row",
		  "of a table with more numbers than CPUs, of which the first are taken" },
	};

	array_for_each(spot, spots)
		if (spot->count)
			add_blind_spot(evidence, spot->id, spot->cpus, "%s %s%s %s",
				       format_count(spot->count).text, spot->noun,
				       plural(spot->count), spot->text);
	if (tally->lacks_columns)
		add_blind_spot(evidence, "cut-columns", NULL,
			       "how long anything took%s: that column of the trace was cut",
			       tally->lacks_cpu ? ", and on which CPU" : "");
	if (tally->lacks_clock)
		add_blind_spot(
			evidence, "no-timestamps", NULL,
			"the time between calls, so gaps are lower bounds: set the option funcgraph-abstime");
	if (input->summary.tool.guessed_ns || input->summary.tool.doubts_us)
		add_blind_spot(
			evidence, "assumed-unit", NULL,
			"cyclictest's command, which gives its unit: %s",
			input->summary.tool.guessed_ns
				? "Min is above the interval, so nanoseconds (-N) are assumed"
				: "microseconds are assumed, but so high a Min suggests -N, and figures 1,000 times smaller");
	if (input->summary.lacks_footer)
		add_blind_spot(evidence, "histogram-without-foot", NULL,
			       "the maximum of a histogram, as the rows at its foot are missing");
	if (input->summary.has_several_runs)
		add_blind_spot(
			evidence, "several-runs", NULL,
			"which of several runs in one input is meant, so each CPU has its worst: to compare them, give each a file and use corenoise diff");
	if (input->paste.boot_lines_differ)
		add_blind_spot(evidence, "several-boot-lines", NULL,
			       "which of several boot lines is in force; the last is used");
}
