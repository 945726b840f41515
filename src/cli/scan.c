// SPDX-License-Identifier: GPL-2.0-only
/* scan, and probe, which is a scan with live_config.probe set. */
#include "cli.h"

static int dry_run(const struct options *options)
{
	struct live_config config = live_config_for(options);
	struct strbuf script = { 0 };
	struct error err;
	int failed = live_dry_run(&config, &script, &err);

	if (!script.len && !failed)
		strbuf_puts(&script, "# nothing would be written\n");
	failed |= write_output(NULL, &script, &err);
	return failed ? complain(&err) : EXIT_OK;
}

static int run_scan(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct options adjusted = *options;

	if (options->live.interval_ns != UNMEASURED &&
	    (!options->output || streq(options->output, "-"))) {
		if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
			return fail(
				err,
				"--interval writes to standard output, so a %s report needs -o FILE",
				format_names[options->format]);
		adjusted.style.one_line = true;
	}
	return watch_machine(options, evidence, err) ?: finish_report(&adjusted, evidence, err);
}

int cmd_scan(const struct options *options)
{
	return options->dry_run ? dry_run(options) : with_evidence(options, run_scan);
}
