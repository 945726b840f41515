// SPDX-License-Identifier: GPL-2.0-only
/* scan, and probe, which is a scan with live_config.probe set. */
#include "cli.h"

static int dry_run(const struct options *options, struct error *err)
{
	struct live_config config = live_config_for(options);
	struct strbuf script = { 0 };
	int failed = live_dry_run(&config, &script, err);

	if (!script.len && !failed)
		strbuf_puts(&script, "# nothing would be written\n");
	return write_output(NULL, &script, err) ?: failed;
}

int cmd_scan(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct options adjusted = *options;

	if (options->dry_run)
		return dry_run(options, err);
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
