// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/output/diff.h>

#include "cli.h"

static diff_renderer *const renderers[NR_FORMATS] = {
	[FORMAT_TEXT] = render_diff_text,
	[FORMAT_JSON] = render_diff_json,
	[FORMAT_HTML] = render_diff_html,
};

static int check_usage(const struct options *options, struct error *err)
{
	if (!renderers[options->format])
		return fail(err, "diff writes text, json or html, not %s",
			    format_names[options->format]);
	if (streq(options->inputs.items[0], "-") && streq(options->inputs.items[1], "-"))
		return fail(err, "only one of the two inputs can be standard input");
	return 0;
}

static int compare(const struct options *options, const struct run *before, const struct run *after)
{
	struct diff *diff = diff_runs(before, after);
	int status = diff->outcome == OUTCOME_UNKNOWN ? EXIT_CANNOT_MEASURE : EXIT_OK;
	struct strbuf out = { 0 };
	struct error err;

	renderers[options->format](&out, diff, &options->style);
	if (write_output(options->output, &out, &err))
		status = complain(&err);
	diff_free(diff);
	return status;
}

int cmd_diff(const struct options *options)
{
	struct run *before = NULL, *after = NULL;
	struct error err;
	int status;

	if (!check_usage(options, &err))
		before = load_run(options, options->inputs.items[0], &err);
	if (before)
		after = load_run(options, options->inputs.items[1], &err);
	status = after ? compare(options, before, after) : complain(&err);
	run_free(after);
	run_free(before);
	return status;
}
