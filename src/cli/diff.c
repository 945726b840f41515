// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

static diff_renderer *const renderers[NR_FORMATS] = {
	[FORMAT_TEXT] = render_diff_text,
	[FORMAT_JSON] = render_diff_json,
	[FORMAT_HTML] = render_diff_html,
};

static int compare(const struct options *options, const struct run *before, const struct run *after,
		   struct error *err)
{
	struct diff *diff = diff_runs(before, after);
	int status = diff->outcome == OUTCOME_UNKNOWN ? EXIT_CANNOT_MEASURE : EXIT_OK;
	struct strbuf out = { 0 };

	renderers[options->format](&out, diff, &options->style);
	diff_free(diff);
	return write_output(options->output, &out, err) ?: status;
}

int cmd_diff(const struct options *options, struct evidence *evidence __unused, struct error *err)
{
	const char **paths = options->inputs.items;
	struct run *before, *after;
	int status;

	if (!renderers[options->format])
		return fail(err, "diff writes text, json or html, not %s",
			    format_names[options->format]);
	if (streq(paths[0], "-") && streq(paths[1], "-"))
		return fail(err, "only one of the two inputs can be standard input");
	before = load_run(options, paths[0], err);
	after = before ? load_run(options, paths[1], err) : NULL;
	status = after ? compare(options, before, after, err) : -1;
	run_free(after);
	run_free(before);
	return status;
}
