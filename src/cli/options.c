// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <unistd.h>

#include "options.h"

#define SCAN BIT(CMD_SCAN)
#define REPORT BIT(CMD_REPORT)
#define CHECK BIT(CMD_CHECK)
#define DIFF BIT(CMD_DIFF)
#define FLEET BIT(CMD_FLEET)
#define AUDIT BIT(CMD_AUDIT)
#define TOPO BIT(CMD_TOPO)
#define PLAN BIT(CMD_PLAN)
#define PROBE BIT(CMD_PROBE)
#define MONITOR BIT(CMD_MONITOR)
#define ARM BIT(CMD_ARM)
#define EVERY (BIT(NR_COMMANDS) - 1)
#define WATCHERS (SCAN | CHECK | PROBE)
#define VICTIMS (SCAN | REPORT | CHECK | DIFF | AUDIT | TOPO | PLAN)
#define WRITERS (VICTIMS | PROBE | FLEET)

#define AT(member) offsetof(struct options, member)
#define FIRST_LONG_ONLY 256

static const struct option_spec {
	const char *name;
	char letter;
	const char *argument;
	value_parser *parse;
	size_t offset;
	u64 commands;
	const char *help;
} specs[] = {
	/* clang-format off */
	{ "cpus", 'c', "LIST", set_text, AT(request.cpu_list), WRITERS | MONITOR,
	  "the cores that matter, like 3 or 2-5,8" },
	{ "pid", 'p', "PID", add_pid, AT(request.pids), VICTIMS | MONITOR,
	  "a victim: all threads of this process (repeats)" },
	{ "task", 0, "NAME", add_text, AT(request.tasks), VICTIMS | MONITOR | FLEET,
	  "a victim: the threads of this name (repeats)" },
	{ "cgroup", 0, "PATH", add_text, AT(request.cgroups), VICTIMS | MONITOR | FLEET,
	  "a victim: a cgroup, service, container or pod (repeats)" },
	{ "duration", 'd', "DURATION", set_span, AT(live.duration_ns), WATCHERS | PLAN | MONITOR,
	  "how long to watch, like 500ms, 10s or 2h" },
	{ "engine", 0, "ENGINE", set_engine, AT(live.engine), WATCHERS,
	  "auto, trace, osnoise, counters or spin" },
	{ "work", 0, "FUNCTION", add_text, AT(request.works), WATCHERS | REPORT | DIFF | FLEET | PLAN,
	  "treat waits of this work item as the victim's (repeats)" },
	{ "expect", 0, "KIND:NAME", add_expectation, AT(request.expects), WATCHERS | REPORT | DIFF | FLEET | PLAN | MONITOR,
	  "show but do not grade a source, like irq:eth0 (repeats)" },
	{ "load", 0, "'COMMAND'", set_text, AT(live.load), WATCHERS,
	  "run this disturbance on the housekeeping cores" },
	{ "warmup", 0, "DURATION", set_duration, AT(live.warmup_ns), WATCHERS,
	  "wait this long before the window opens" },
	{ "stop-on-gap", 0, "DURATION", set_span, AT(live.stop_on_gap_ns), WATCHERS,
	  "end at the first longer gap, and show its timeline" },
	{ "interval", 0, "DURATION", set_span, AT(live.interval_ns), SCAN | PROBE,
	  "print a line for each core this often" },
	{ "spikes", 0, "FILE", set_text, AT(spikes), SCAN | REPORT,
	  "explain each spike in the application's own log" },
	{ "at", 0, "TIME", add_text, AT(at), REPORT,
	  "what happened at 14:02:11.833, or in +6s..+7s (repeats)" },
	{ "stacks", 0, NULL, set_flag, AT(live.stacks), WATCHERS | REPORT,
	  "show the kernel stack behind each finding" },
	{ "deep", 0, NULL, set_flag, AT(live.deep), WATCHERS | ARM | MONITOR,
	  "also trace system calls, page faults and idle states" },
	{ "dry-run", 0, NULL, set_flag, AT(dry_run), SCAN | PROBE | ARM,
	  "print every write that would be made, and make none" },
	{ "probe", 0, NULL, set_flag, AT(live.probe), CHECK,
	  "occupy empty cores, as the probe command does" },
	{ "fifo", 0, "PRIORITY", set_count, AT(live.fifo_priority), PROBE | CHECK,
	  "spin under SCHED_FIFO at this priority, 1 to 99" },
	{ "force", 0, NULL, set_flag, AT(live.force), PROBE | CHECK,
	  "probe a core even though a task is pinned there" },
	{ "max-gap", 0, "DURATION", set_duration, AT(max_gap_ns), CHECK | FLEET,
	  "fail on a longer gap" },
	{ "max-noise", 0, "PERCENT", set_percent, AT(max_noise_percent), CHECK | FLEET,
	  "fail if a core loses more of its time" },
	{ "max-rate", 0, "N", set_number, AT(max_rate), CHECK | FLEET,
	  "fail on more interruptions a second" },
	{ "max-wait", 0, "DURATION", set_duration, AT(max_wait_ns), CHECK | FLEET,
	  "fail if a --work item waits longer" },
	{ "max-stall", 0, "DURATION", set_duration, AT(max_stall_ns), CHECK | FLEET,
	  "fail if a victim is stopped or blocked for longer" },
	{ "fail-on", 0, "LEVEL", set_text, AT(fail_on), CHECK | FLEET,
	  "critical (the default), warning or never" },
	{ "budget", 0, "FILE", set_text, AT(budget), CHECK | FLEET,
	  "take limits and waivers from this JSON file" },
	{ "fail-on", 0, "SEVERITY", set_text, AT(fail_on), AUDIT,
	  "critical, warning, info or never" },
	{ "budget", 0, "FILE", set_text, AT(budget), AUDIT,
	  "take waivers and isolated CPUs from this JSON file" },
	{ "baseline", 0, "FILE", set_text, AT(baseline), CHECK,
	  "fail on a regression against this capture or report" },
	{ "on-gap", 0, "DURATION", set_span, AT(on_gap_ns), MONITOR,
	  "a longer gap or stall is a spike (default 1ms)" },
	{ "dir", 0, "DIRECTORY", set_text, AT(directory), MONITOR,
	  "save a capture of each spike in this directory" },
	{ "keep", 0, "N", set_count, AT(keep), MONITOR,
	  "keep only the worst N captures there (default 100)" },
	{ "dir-limit", 0, "SIZE", set_size, AT(directory_limit), MONITOR,
	  "and keep them under this size (default 100M)" },
	{ "metrics", 0, "FILE", set_text, AT(metrics), MONITOR,
	  "keep running totals for Prometheus in this file" },
	{ "pick", 0, "N", set_count, AT(pick), TOPO,
	  "name the N best cores for latency work" },
	{ "near", 0, "DEVICE", set_text, AT(near), TOPO,
	  "prefer cores near this NIC or disk" },
	{ "status", 0, NULL, set_flag, AT(status), ARM,
	  "say whether tracing is armed, and change nothing" },
	{ "format", 'f', "FORMAT", set_format, AT(format), WATCHERS | REPORT,
	  "text, json, html, junit, prometheus or perfetto" },
	{ "format", 'f', "FORMAT", set_format, AT(format), AUDIT,
	  "text, json, html, junit or prometheus" },
	{ "format", 'f', "FORMAT", set_format, AT(format), FLEET, "text, json, html or junit" },
	{ "format", 'f', "FORMAT", set_format, AT(format), DIFF, "text, json or html" },
	{ "format", 'f', "FORMAT", set_format, AT(format), TOPO, "text or json" },
	{ "format", 'f', "FORM", set_plan_form, AT(plan_form), PLAN,
	  "sh, for this boot; tuned or systemd, to outlast a reboot" },
	{ "json", 0, NULL, set_json, AT(format), (WRITERS & ~PLAN) | ARM,
	  "the same as --format json" },
	{ "output", 'o', "FILE", set_text, AT(output), WRITERS,
	  "write there instead of standard output" },
	{ "save", 0, "FILE", set_text, AT(save), WATCHERS | REPORT | AUDIT,
	  "also save a capture, to attach to a ticket" },
	{ "save-limit", 0, "SIZE", set_size, AT(save_limit), WATCHERS | REPORT,
	  "keep the capture under this size, like 50M" },
	{ "redact", 0, NULL, set_flag, AT(redact), WRITERS,
	  "replace every private name with an alias" },
	{ "alias-map", 0, "FILE", set_text, AT(alias_map), WRITERS,
	  "where --redact keeps its aliases" },
	{ "verbose", 'v', NULL, set_flag, AT(style.verbose), WRITERS,
	  "show every finding, undo and histogram" },
	{ "help", 'h', NULL, set_flag, AT(help), EVERY, "show this help" },
	{ "version", 'V', NULL, set_flag, AT(version), EVERY, "show the version" },
	/* clang-format on */
};

static int code_of(const struct option_spec *spec)
{
	return spec->letter ?: FIRST_LONG_ONLY + (int)(spec - specs);
}

/* An option has a row for each meaning, so prefer this command's. */
static const struct option_spec *spec_by_code(const struct options *options, int code)
{
	const struct option_spec *found = NULL;

	array_for_each(spec, specs)
		if (code_of(spec) == code && (!found || spec->commands & BIT(options->command)))
			found = spec;
	return found;
}

/* Rows may share a name, each for its own commands. */
static const struct option_spec *spec_by_name(const char *name, enum command_id command)
{
	const struct option_spec *found = NULL;

	array_for_each(spec, specs)
		if (streq(spec->name, name) && (!found || spec->commands & BIT(command)))
			found = spec;
	return found;
}

static int unknown_option(const struct options *options, const char *word, struct error *err)
{
	const char *names[ARRAY_SIZE(specs)];
	const struct option_spec *known = spec_by_code(options, optopt);
	size_t count = 0;

	if (known)
		return fail(err, "--%s takes no value", known->name);
	if (optopt)
		return fail(err, "unknown option -%c; see corenoise --help", optopt);
	array_for_each(spec, specs)
		if (spec->commands & BIT(options->command))
			names[count++] = spec->name;
	return fail(err, "unknown option %s; did you mean --%s?", word,
		    nearest_name(word + strspn(word, "-"), names, count));
}

static int apply(struct options *options, int code, const char *word, struct error *err)
{
	const struct option_spec *spec = spec_by_code(options, code == ':' ? optopt : code);

	if (code == 1) {
		*vec_push(&options->inputs) = optarg;
		return 0;
	}
	if (!spec)
		return unknown_option(options, word, err);
	if (!(spec->commands & BIT(options->command)))
		return fail(err, "--%s does not go with this command; see its --help", spec->name);
	if (code == ':')
		return fail(err, "--%s needs a value: %s", spec->name, spec->argument);
	if (spec->parse((char *)options + spec->offset, optarg, err))
		return error_context(err, label_printf("--%s", spec->name).text);
	return 0;
}

static void set_defaults(struct options *options)
{
	options->live = LIVE_CONFIG_INIT;
	options->max_gap_ns = options->max_wait_ns = options->max_stall_ns = UNMEASURED;
	options->save_limit = options->pick = UNMEASURED;
	options->on_gap_ns = options->keep = options->directory_limit = UNMEASURED;
	options->max_noise_percent = options->max_rate = -1;
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	struct option longs[ARRAY_SIZE(specs) + 1] = { 0 };
	/* "-" keeps operands in order, and ":" tells a missing value from a bad option. */
	char letters[2 * ARRAY_SIZE(specs) + 3] = "-:", *end = letters + 2;
	int code;

	set_defaults(options);
	array_for_each(spec, specs) {
		longs[spec - specs] =
			(struct option){ spec->name, !!spec->argument, NULL,
					 code_of(spec_by_name(spec->name, options->command)) };
		if (spec->letter)
			*end++ = spec->letter;
		if (spec->letter && spec->argument)
			*end++ = ':';
	}
	while ((code = getopt_long(argc, argv, letters, longs, NULL)) != -1)
		if (apply(options, code, argv[optind - 1], err))
			return -1;
	/* What follows "--" is COMMAND where there can be one, and otherwise more inputs. */
	if (optind < argc && BIT(options->command) & (SCAN | CHECK))
		options->live.command = argv + optind;
	else
		while (optind < argc)
			*vec_push(&options->inputs) = argv[optind++];
	return 0;
}

void options_describe(struct strbuf *out, enum command_id command)
{
	array_for_each(spec, specs) {
		if (!(spec->commands & BIT(command)))
			continue;
		strbuf_printf(out, "  %-3s %-24s %s\n",
			      spec->letter ? label_printf("-%c,", spec->letter).text : "",
			      label_printf("--%s %s", spec->name, spec->argument ?: "").text,
			      spec->help);
	}
}

void options_free(struct options *options)
{
	vec_free(&options->inputs);
	vec_free(&options->at);
	vec_free(&options->request.pids);
	vec_free(&options->request.tasks);
	vec_free(&options->request.cgroups);
	vec_free(&options->request.works);
	vec_free(&options->request.expects);
}
