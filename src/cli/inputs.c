// SPDX-License-Identifier: GPL-2.0-only
/* Recognises each saved input by its content, and reads it. */
#include <sys/stat.h>

#include <corenoise/base/markup.h>
#include <corenoise/capture/capture.h>

#include "input.h"

#define TAR_MAGIC_AT 257
#define KINDS_OF_INPUT \
	"a capture, a sosreport or other copy of /proc and /sys, a trace, /proc/interrupts or /proc/softirqs"

struct loader {
	const struct options *options;
	struct evidence *evidence;
	struct inputs inputs;
	struct input *reading;
	struct look_ahead *look;
	bool is_capture;
};

static void take_event(void *context, const struct event *event)
{
	struct loader *loader = context;

	if (unlikely(!cpuset_has(&loader->reading->traced, event->cpu)))
		cpuset_add(&loader->reading->traced, event->cpu);
	look_ahead_put(loader->look, event);
}

static int explain_text(const struct input *input, bool is_blank, struct error *err)
{
	const struct text_tally *tally = text_trace_tally(input->text);
	const struct paste *paste = &input->paste;
	bool has_table = paste->counts[TABLE_INTERRUPTS] || paste->counts[TABLE_SOFTIRQS];

	if (tally->events)
		return 0;
	if (paste->ends_in_a_row && (!has_table || stream_ended_mid_line(input->stream)))
		return fail(err, "%s: is truncated: its table ends in the middle of a row",
			    input->name);
	if (has_table)
		return 0;
	if (tally->untimed)
		return fail(err,
			    "%s: the trace's clock does not count time; record it again with "
			    "trace_clock set to local or mono",
			    input->name);
	if (tally->damaged || paste->short_rows)
		return fail(err, "%s: is truncated or damaged: not one %s is whole", input->name,
			    tally->damaged ? "event line" : "row of its table");
	if (paste->has_header && stream_ended_mid_line(input->stream))
		return fail(err, "%s: is truncated: its table has a header but no rows",
			    input->name);
	if (tally->has_header || paste->has_header || paste->boot_line || paste->has_empty_cpus)
		return 0;
	if (is_blank)
		return fail(err, "%s: is empty but for white space", input->name);
	return fail(err, "%s: is text of no known kind; expected " KINDS_OF_INPUT, input->name);
}

/* Returns 1 if it paused, which it does after the first event line if it may. */
static int read_text(struct loader *loader, struct input *input, bool may_pause, struct error *err)
{
	bool pause = false;
	size_t len;
	char *rest;
	int got = 0;

	loader->reading = input;
	while (!pause && !look_ahead_failed(loader->look) &&
	       (got = stream_line(input->stream, &rest, &len, err)) > 0) {
		while (rest) {
			const char *line = markup_next_line(&rest, &len);

			if (text_trace_line(input->text, line, len))
				pause = may_pause;
			else if (paste_line(&input->paste, line, err))
				return error_context(err, input->name);
		}
	}
	if (got)
		return got;
	text_trace_finish(input->text);
	paste_finish(&input->paste);
	return explain_text(input, !input->paste.state.lines, err);
}

static int read_dat(struct loader *loader, struct input *input, struct error *err)
{
	struct event event;
	int got = 0;

	loader->reading = input;
	while (!look_ahead_failed(loader->look) &&
	       (got = tracedat_next(input->dat, &event, err)) > 0)
		take_event(loader, &event);
	return got;
}

static bool is_archive(const char *bytes, size_t len)
{
	return starts_with(bytes, "PK\3\4") ||
	       (len > TAR_MAGIC_AT && starts_with(bytes + TAR_MAGIC_AT, "ustar"));
}

static bool is_json_report(const char *bytes, size_t len)
{
	const char *brace = memchr(bytes, '{', MIN(len, (size_t)8));

	return brace && memmem(bytes, len, "\"schema\"", strlen("\"schema\""));
}

static int open_capture(struct loader *loader, struct input *input, struct error *err)
{
	if (loader->inputs.len > 1)
		return fail(err,
			    "%s: is a capture, which is whole in itself; give it alone, or "
			    "compare it with corenoise diff",
			    input->name);
	loader->is_capture = true;
	if (capture_open(input->stream, loader->evidence, err))
		return -1;
	return capture_refocus(loader->evidence, &loader->options->request, err);
}

static int open_text(struct loader *loader, struct input *input, const char *bytes, size_t len,
		     struct error *err)
{
	bool is_perf_data = starts_with(bytes, "PERFILE"), is_report = is_json_report(bytes, len);
	int is_text = stream_is_text(input->stream, err);

	if (is_text < 0)
		return -1;
	if (is_perf_data)
		return fail(err,
			    "%s: is perf's binary data; run: perf script --ns -i FILE | "
			    "corenoise report -",
			    input->name);
	if (!is_text)
		return fail(
			err,
			"%s: is binary data of no known kind, or truncated; expected " KINDS_OF_INPUT,
			input->name);
	if (is_report)
		return fail(err,
			    "%s: is a JSON report, which only diff and check --baseline take; "
			    "to diagnose again, give the capture that --save writes",
			    input->name);
	input->text = text_trace_new((struct event_sink){ take_event, loader });
	return read_text(loader, input, true, err);
}

/* Reads all but a trace's events. Returns 1 if those are still to be read. */
static int open_input(struct loader *loader, struct input *input, struct error *err)
{
	struct stat status;
	const char *bytes;
	ssize_t len;

	input->name = input->path;
	if (!input->stream && !streq(input->path, "-") && !stat(input->path, &status) &&
	    S_ISDIR(status.st_mode))
		return (input->root = root_open_directory(input->path, err)) ? 0 : -1;
	input->stream = input->stream ?: stream_open(input->path, err);
	len = input->stream ? stream_peek(input->stream, CAPTURE_PEEK, &bytes, err) : -1;
	if (len < 0)
		return -1;
	input->name = stream_name(input->stream);
	if (!len)
		return fail(err, "%s: is empty", input->name);
	if (capture_recognise(bytes, len))
		return open_capture(loader, input, err);
	if (is_archive(bytes, len))
		return (input->root = root_open_archive(input->stream, err)) ? 0 : -1;
	if (tracedat_detect(bytes, len))
		return (input->dat = tracedat_open(input->path, input->stream, err)) ? 1 : -1;
	return open_text(loader, input, bytes, len, err);
}

/* Traces combine only as the per-CPU parts of one. */
static int check_disjoint(const struct inputs *inputs, const struct input *input, struct error *err)
{
	vec_for_each(other, inputs)
		if (other != input && cpuset_intersects(&other->traced, &input->traced))
			return fail(err,
				    "%s and %s are two traces of the same CPUs; report each by "
				    "itself, or compare them with corenoise diff",
				    other->name, input->name);
	return 0;
}

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void add_blind_spots(struct evidence *evidence, const struct input *input)
{
	const struct text_tally *tally = text_trace_tally(input->text);
	const struct {
		u64 count;
		const char *id, *noun, *text;
	} spots[] = {
		{ tally->events ? tally->damaged + tally->untimed : 0, "damaged-lines",
		  "damaged line", "skipped in the trace" },
		{ tally->elisions, "trace-excerpt", "elision",
		  "in the trace: what was cut there is unknown" },
		{ tally->other_lines, "skipped-lines", "line",
		  "of other text skipped among the trace's events" },
		{ tally->backwards, "out-of-order", "event",
		  "out of order, and taken to last no time" },
		{ tally->overwritten, "trace-overwritten", "earlier event",
		  "overwritten before the trace was read, so its CPUs may start at different times" },
		{ input->paste.short_rows, "damaged-rows", "row",
		  "of a table skipped for lack of a count on each CPU" },
	};

	array_for_each(spot, spots)
		if (spot->count)
			evidence_blind_spot(evidence, spot->id, NULL, "%s %s%s %s",
					    format_count(spot->count).text, spot->noun,
					    plural(spot->count), spot->text);
	if (input->paste.boot_lines_differ)
		evidence_blind_spot(evidence, "several-boot-lines", NULL,
				    "which of several boot lines is in force; the last is used");
}

/* Traces come last, as a long one's analysis starts before its end, and needs the machine. */
static int read_inputs(struct loader *loader, struct error *err)
{
	vec_for_each(input, &loader->inputs) {
		int status = open_input(loader, input, err);

		if (status < 0)
			return -1;
		input->has_more = status;
	}
	if (loader->is_capture)
		return 0;
	vec_for_each(input, &loader->inputs) {
		if (!input->has_more)
			continue;
		if ((input->dat ? read_dat(loader, input, err)
				: read_text(loader, input, false, err)) < 0 ||
		    check_disjoint(&loader->inputs, input, err))
			return -1;
	}
	vec_for_each(input, &loader->inputs)
		if (input->text)
			add_blind_spots(loader->evidence, input);
	return look_ahead_finish(loader->look, err);
}

/* Takes over the inputs. */
static int load(const struct options *options, struct inputs inputs, struct evidence *evidence,
		struct error *err)
{
	struct loader loader = { .options = options, .evidence = evidence, .inputs = inputs };
	int failed;

	evidence_init(evidence);
	loader.look = look_ahead_new(options, &loader.inputs, evidence);
	failed = read_inputs(&loader, err);
	look_ahead_free(loader.look);
	vec_for_each(input, &inputs) {
		root_free(input->root);
		tracedat_close(input->dat);
		text_trace_free(input->text);
		paste_free(&input->paste);
		stream_close(input->stream);
	}
	free(inputs.items);
	return failed;
}

int load_inputs(const struct options *options, const string_vec *paths, struct evidence *evidence,
		struct error *err)
{
	struct inputs inputs = { xcalloc(paths->len, sizeof(struct input)), paths->len };

	for (size_t i = 0; i < paths->len; i++)
		inputs.items[i].path = paths->items[i];
	return load(options, inputs, evidence, err);
}

int load_opened_input(const struct options *options, const char *path, struct stream *stream,
		      struct evidence *evidence, struct error *err)
{
	struct inputs inputs = { xcalloc(1, sizeof(struct input)), 1 };

	inputs.items->path = path;
	inputs.items->stream = stream;
	return load(options, inputs, evidence, err);
}
