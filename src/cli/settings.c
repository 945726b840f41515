// SPDX-License-Identifier: GPL-2.0-only
/* The machine that a command is about, where that takes no watching. */
#include <unistd.h>

#include <corenoise/compare/diff.h>
#include <corenoise/output/json.h>

#include "placement.h"
#include "settings.h"

/* Reading a large machine takes a while, so it must not happen on a core that matters. */
static void step_aside(const char *cpu_list)
{
	struct cpuset online = live_cpu_list("/sys/devices/system/cpu/online"), named, cpus;
	struct error reported_later;

	leave_isolated_cpus();
	if (!cpu_list || cpuset_parse_list(&named, cpu_list, cpuset_last(&online), &reported_later))
		return;
	cpus = affinity_of(0);
	cpuset_subtract(&cpus, &named);
	if (!cpuset_empty(&cpus))
		set_affinity(0, &cpus);
}

static int load_this_machine(const struct options *options, struct evidence *evidence,
			     struct error *err)
{
	time_t now = time(NULL);
	struct tm local;

	step_aside(options->request.cpu_list);
	evidence->started_at = clock_ns(CLOCK_REALTIME);
	evidence->utc_offset = localtime_r(&now, &local) ? local.tm_gmtoff : 0;
	evidence->own_pid = getpid();
	evidence->machine = machine_read(root_live(), NULL);
	return focus_choose(&evidence->focus, &options->request, evidence->machine, NULL, err);
}

int load_inputs(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct input_config config = { options->request, recording_for(options) };

	return input_load(&config, &options->inputs, evidence, err);
}

static struct run *diagnose_run(const struct options *options, const char *name,
				struct evidence *evidence, struct error *err)
{
	struct report *report = prepare_report(options, evidence, err);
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
	struct input_config config = { options->request, recording_for(options) };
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

int load_machine(const struct options *options, struct evidence *evidence, struct error *err)
{
	if (options->inputs.len)
		return load_inputs(options, evidence, err);
	return load_this_machine(options, evidence, err);
}

int with_evidence(const struct options *options,
		  int (*run)(const struct options *options, struct evidence *evidence,
			     struct error *err))
{
	struct evidence evidence;
	struct error err;
	int failed;

	evidence_init(&evidence);
	failed = run(options, &evidence, &err);
	evidence_free(&evidence);
	return failed ? complain(&err) : EXIT_OK;
}
