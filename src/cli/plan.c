// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

static int gather(const struct options *options, struct evidence *evidence, struct error *err)
{
	if (options->live.duration_ns == UNMEASURED) {
		if (!options->inputs.len)
			evidence->engine = ENGINE_COUNTERS;
		return load_machine(options, evidence, err);
	}
	if (options->inputs.len)
		return fail(err,
			    "--duration watches this machine, so it does not go with an input");
	return watch_machine(options, evidence, err);
}

int cmd_plan(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct strbuf out = { 0 };
	struct report *report;

	if (gather(options, evidence, err))
		return -1;
	report = prepare_report(options, evidence, NULL, err);
	if (!report)
		return -1;
	report_add_audit(report);
	render_plan(&out, report, options->plan_form);
	report_free(report);
	return write_output(options->output, &out, err);
}
