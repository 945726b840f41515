// SPDX-License-Identifier: GPL-2.0-only
/* corenoise audit: the settings alone, and a gate on them if one is asked for. */
#include <corenoise/compare/budget.h>

#include "cli.h"

/* The file, and then the option, which overrides it. */
static int make_budget(struct budget *budget, const struct options *options, struct error *err)
{
	if (options->budget && input_load_budget(budget, options->budget, err))
		return -1;
	if (streq(options->fail_on, severity_names[SEVERITY_INFO]))
		budget->fail_on = SEVERITY_INFO;
	else if (options->fail_on && budget_parse_fail_on(options->fail_on, &budget->fail_on, err))
		return fail(err, "--fail-on: '%s' is not one of critical, warning, info, never",
			    options->fail_on);
	return 0;
}

static int load_settings(const struct options *options, struct evidence *evidence,
			 struct error *err)
{
	const struct machine *machine;

	if (load_machine(options, evidence, err))
		return -1;
	machine = evidence->machine;
	if (!machine->settings.len && !machine->threads.len && !machine_knows_isolation(machine) &&
	    !machine->nodes.len)
		return fail_to_measure(err, "%s: holds no settings to audit; try corenoise report",
				       options->inputs.len ? options->inputs.items[0] : "/proc");
	return 0;
}

static int run_audit(const struct options *given, struct evidence *evidence, struct budget *budget,
		     struct error *err)
{
	bool is_gate = given->fail_on || given->budget;
	struct options options = *given;
	const struct rename *renames;
	struct report *report;
	int status = EXIT_OK;

	options.request.expects = budget->expects;
	if (load_settings(&options, evidence, err))
		return is_gate && err->cannot_measure ? report_unmeasured(&options, err) : -1;
	if (apply_redaction(&options, evidence, &renames, err))
		return -1;
	report = audit(evidence);
	if (is_gate) {
		if (options.redact)
			redact_waivers(budget, report, renames);
		check_audit(report, budget, today().text);
		status = status_of(report->check);
	}
	if (deliver_report(&options, report, err))
		status = -1;
	report_free(report);
	return status;
}

int cmd_audit(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct budget budget;
	int status;

	if (options->format == FORMAT_PERFETTO)
		return fail(
			err,
			"an audit has no timeline for perfetto; use text, json, html, junit or prometheus");
	budget_init(&budget);
	status = make_budget(&budget, options, err) ?: run_audit(options, evidence, &budget, err);
	budget_free(&budget);
	return status;
}
