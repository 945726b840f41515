// SPDX-License-Identifier: GPL-2.0-only
/* From the options to evidence: saved inputs, or this machine. */
#include "cli.h"

int load_inputs(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct input_config config = { options->request, recording_for(options), NULL };

	return input_load(&config, &options->inputs, evidence, err);
}

static struct run *diagnose_run(const struct options *options, const char *name,
				struct evidence *evidence, struct error *err)
{
	struct report *report = prepare_report(options, evidence, NULL, err);
	struct run *run = NULL;

	/* A file's name often holds the host's. */
	if (report)
		run = run_from_json(options->redact ? "redacted input" : name,
				    report_to_json(report), err);
	report_free(report);
	return run;
}

struct run *load_run(const struct options *options, const char *path, struct error *err)
{
	struct input_config config = { options->request, recording_for(options), NULL };
	const char *name = streq(path, "-") ? "standard input" : path;
	struct evidence evidence;
	struct run *run;

	evidence_init(&evidence);
	if (!input_load_comparable(&config, path, &evidence, &run, err) && !run) {
		run = diagnose_run(options, name, &evidence, err);
	} else if (run && options->redact) {
		error_set(err, false,
			  "%s: a JSON report cannot be redacted; give its capture instead", name);
		run_free(run);
		run = NULL;
	}
	evidence_free(&evidence);
	return run;
}

struct live_config live_config_for(const struct options *options)
{
	struct live_config config = options->live;

	config.request = options->request;
	config.probe |= options->command == CMD_PROBE;
	config.syscalls = options->spikes;
	config.recording = recording_for(options);
	return config;
}

int load_machine(const struct options *options, struct evidence *evidence, struct error *err)
{
	if (options->inputs.len)
		return load_inputs(options, evidence, err);
	return live_snapshot(&options->request, evidence, err);
}
