// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

int cmd_audit(const struct options *options, struct evidence *evidence, struct error *err)
{
	const struct machine *machine;
	struct report *report;
	int failed;

	if (options->format == FORMAT_PERFETTO)
		return fail(
			err,
			"an audit has no timeline for perfetto; use text, json, html, junit or prometheus");
	if (load_machine(options, evidence, err) || apply_redaction(options, evidence, NULL, err))
		return -1;
	machine = evidence->machine;
	if (!machine->settings.len && !machine->threads.len && !machine_knows_isolation(machine) &&
	    !machine->nodes.len)
		return fail_to_measure(err, "%s: holds no settings to audit; try corenoise report",
				       options->inputs.len ? options->inputs.items[0] : "/proc");
	report = audit(evidence);
	failed = deliver_report(options, report, err);
	report_free(report);
	return failed;
}
