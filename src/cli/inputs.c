// SPDX-License-Identifier: GPL-2.0-only
/* Recognises each saved input by its content, and reads it. */
#include <sys/stat.h>

#include <corenoise/capture/capture.h>

#include "input.h"

#define TAR_MAGIC_AT 257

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

static int read_dat(struct loader *loader, struct input *input, struct error *err)
{
	struct event event;
	int got = 0;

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
	if (input->stream ? capture_open(input->stream, loader->evidence, err)
			  : capture_open_directory(input->path, loader->evidence, err))
		return -1;
	return capture_refocus(loader->evidence, &loader->options->request, err);
}

static int open_directory(struct loader *loader, struct input *input, struct error *err)
{
	if (capture_recognise_directory(input->path))
		return open_capture(loader, input, err);
	input->root = root_open_directory(input->path, err);
	return input->root ? 0 : -1;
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
	loader->reading = input;
	return input_read_text(input, NULL, err);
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
		return open_directory(loader, input, err);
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
		loader->reading = input;
		if ((input->dat ? read_dat(loader, input, err)
				: input_read_text(input, loader->look, err)) < 0 ||
		    check_disjoint(&loader->inputs, input, err))
			return -1;
	}
	vec_for_each(input, &loader->inputs)
		if (input->text)
			input_text_blind_spots(input, loader->evidence);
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
