// SPDX-License-Identifier: GPL-2.0-only
/* The inputs that are JSON: a report, to compare with, and a budget. */
#include <ctype.h>

#include <corenoise/compare/budget.h>

#include "inputs.h"

#define MAX_REPORT_MB 256

/*
 * An object with a first key; a paste may well start with a bare brace. Only visible ASCII
 * counts, so the encoding does not matter.
 */
bool starts_like_json(const char *bytes, size_t len)
{
	const char *wanted = "{\"";

	for (size_t i = 0; i < len && *wanted; i++)
		if (isgraph((u8)bytes[i]) && bytes[i] != *wanted++)
			return false;
	return !*wanted;
}

/* Returns 1 if it stopped at the limit, 0 at the end, or -1. */
static int read_whole(struct stream *stream, size_t limit, struct strbuf *text, struct error *err)
{
	size_t len;
	char *line;
	int got;

	while ((got = stream_line(stream, &line, &len, err)) > 0) {
		strbuf_add(text, line, len);
		if (!stream_ended_mid_line(stream))
			strbuf_putc(text, '\n');
		if (text->len > limit)
			break;
	}
	return got;
}

static cJSON *read_json(struct stream *stream, struct error *err)
{
	struct strbuf text __autofree = { 0 };
	int status = read_whole(stream, MAX_REPORT_MB * BIT(20), &text, err);
	cJSON *json = status ? NULL : json_parse(text.text, text.len, err);

	if (status > 0)
		error_set(err, false, "a JSON report may be at most %d MB", MAX_REPORT_MB);
	if (status >= 0 && !json)
		error_context(err, stream_name(stream));
	return json;
}

struct run *read_json_report(struct stream *stream, const char *cpu_list, struct error *err)
{
	cJSON *json = read_json(stream, err);
	struct run *run = json ? run_from_json(stream_name(stream), json, err) : NULL;
	struct cpuset cpus;

	if (!run || !cpu_list)
		return run;
	if (cpuset_parse_list(&cpus, cpu_list, cpuset_last(&run->watched), err)) {
		error_context(err, "--cpus");
		run_free(run);
		return NULL;
	}
	run_restrict(run, &cpus);
	return run;
}

int input_load_budget(struct budget *budget, const char *path, struct error *err)
{
	struct stream *stream = stream_open(path, err);
	struct strbuf text __autofree = { 0 };
	int status = stream ? read_whole(stream, BUDGET_MAX_BYTES, &text, err) : -1;

	if (status > 0)
		status = fail(err, "%s: too large to be a budget", stream_name(stream));
	if (!status && budget_parse(budget, text.text, text.len, err))
		status = error_context(err, stream_name(stream));
	stream_close(stream);
	return status;
}
