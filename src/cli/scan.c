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

int cmd_scan(const struct options *options)
{
	struct options adjusted = *options;
	struct evidence evidence;
	struct error err;
	int status;

	if (options->dry_run)
		return dry_run(options);
	if (options->live.interval_ns != UNMEASURED &&
	    (!options->output || streq(options->output, "-"))) {
		if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON) {
			say("--interval writes to standard output, so a %s report needs -o FILE",
			    format_names[options->format]);
			return EXIT_USAGE;
		}
		adjusted.style.one_line = true;
	}
	evidence_init(&evidence);
	status = watch_machine(&adjusted, &evidence, &err) ? complain(&err)
							   : finish_report(&adjusted, &evidence);
	evidence_free(&evidence);
	return status;
}
