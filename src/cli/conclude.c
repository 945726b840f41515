// SPDX-License-Identifier: GPL-2.0-only
/* From evidence to a delivered report. */
#include "cli.h"

struct report *prepare_report(const struct options *options __unused, struct evidence *evidence,
			      struct error *err __unused)
{
	return diagnose(evidence);
}

int deliver_report(const struct options *options, const struct report *report, struct error *err)
{
	struct strbuf out = { 0 };
	int failed;

	render_report(&out, report, options->format, &options->style);
	failed = write_file(options->output, out.text, out.len, 0666, err);
	strbuf_free(&out);
	return failed;
}

int conclude(const struct options *options, struct evidence *evidence)
{
	struct error err;
	struct report *report = prepare_report(options, evidence, &err);
	int failed = !report || deliver_report(options, report, &err);

	report_free(report);
	if (failed)
		return complain(&err);
	return evidence->child_status ? EXIT_CHILD_FAILED : EXIT_OK;
}
