// SPDX-License-Identifier: GPL-2.0-only
/* One side of a comparison: a JSON report as it stands, or the report on any other input. */
#include <ctype.h>
#include <sys/stat.h>

#include <corenoise/base/stream.h>
#include <corenoise/compare/diff.h>
#include <corenoise/output/json.h>

#include "cli.h"

#define PEEK_BYTES 256
#define MAX_REPORT_MB 256
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static size_t mark_length(const char *bytes, size_t len)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	return len >= mark && !memcmp(bytes, BYTE_ORDER_MARK, mark) ? mark : 0;
}

/* An object with a first key; a paste may well start with a bare brace. */
static bool starts_like_json(const char *bytes, size_t len)
{
	const char *wanted = "{\"";

	for (size_t i = mark_length(bytes, len); i < len && *wanted; i++)
		if (!isspace((unsigned char)bytes[i]) && bytes[i] != *wanted++)
			return false;
	return !*wanted;
}

static cJSON *read_json(struct stream *stream, struct error *err)
{
	struct strbuf text = { 0 };
	cJSON *json = NULL;
	const char *bytes;
	ssize_t got;

	while ((got = stream_read(stream, &bytes, err)) > 0 && text.len >> 20 < MAX_REPORT_MB)
		strbuf_add(&text, bytes, got);
	if (got > 0) {
		error_set(err, false, "%s: a JSON report may be at most %d MB", stream_name(stream),
			  MAX_REPORT_MB);
	} else if (!got) {
		size_t skip = mark_length(text.text, text.len);

		json = json_parse(text.text + skip, text.len - skip, err);
		if (!json)
			error_context(err, stream_name(stream));
	}
	strbuf_free(&text);
	return json;
}

static int restrict_to(struct run *run, const char *cpu_list, struct error *err)
{
	struct cpuset cpus;

	if (cpuset_parse_list(&cpus, cpu_list, cpuset_last(&run->watched), err))
		return error_context(err, "--cpus");
	run_restrict(run, &cpus);
	return 0;
}

static struct run *read_report(const struct options *options, struct stream *stream,
			       struct error *err)
{
	struct run *run;
	cJSON *json;

	if (options->redact) {
		error_set(err, false,
			  "%s: a JSON report cannot be redacted; give its capture instead",
			  stream_name(stream));
		return NULL;
	}
	json = read_json(stream, err);
	run = json ? run_from_json(stream_name(stream), json, err) : NULL;
	if (run && options->request.cpu_list && restrict_to(run, options->request.cpu_list, err)) {
		run_free(run);
		return NULL;
	}
	return run;
}

/* The stream is NULL for a directory. */
static struct run *diagnose_input(const struct options *options, const char *path,
				  struct stream *stream, struct error *err)
{
	const char *name = streq(path, "-") ? "standard input" : path;
	const string_vec paths = { .items = &path, .len = 1 };
	struct evidence evidence = { 0 };
	struct report *report = NULL;
	struct run *run = NULL;

	if (!(stream ? load_opened_input(options, path, stream, &evidence, err)
		     : load_inputs(options, &paths, &evidence, err)))
		report = prepare_report(options, &evidence, err);
	/* A file's name often holds the host's. */
	if (report)
		run = run_from_json(options->redact ? "redacted input" : name,
				    report_to_json(report), err);
	report_free(report);
	evidence_free(&evidence);
	return run;
}

struct run *load_run(const struct options *options, const char *path, struct error *err)
{
	struct run *run = NULL;
	struct stream *stream;
	const char *bytes;
	struct stat status;
	ssize_t len;

	if (!streq(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode))
		return diagnose_input(options, path, NULL, err);
	stream = stream_open(path, err);
	if (!stream)
		return NULL;
	len = stream_peek(stream, PEEK_BYTES, &bytes, err);
	if (len >= 0 && !starts_like_json(bytes, len))
		return diagnose_input(options, path, stream, err);
	if (len >= 0)
		run = read_report(options, stream, err);
	stream_close(stream);
	return run;
}
