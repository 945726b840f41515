/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of every command, from one table that also gives --help. */
#ifndef CORENOISE_CLI_OPTIONS_H
#define CORENOISE_CLI_OPTIONS_H

#include <corenoise/live/live.h>
#include <corenoise/output/output.h>

enum command_id {
	CMD_SCAN,
	CMD_REPORT,
	CMD_CHECK,
	CMD_DIFF,
	CMD_FLEET,
	CMD_AUDIT,
	CMD_TOPO,
	CMD_PLAN,
	CMD_PROBE,
	CMD_MONITOR,
	CMD_ARM,
	CMD_DISARM,
	NR_COMMANDS
};

/* An option that was not given is NULL, false or, for a number, UNMEASURED. */
struct options {
	enum command_id command;
	string_vec inputs;
	struct request request;
	struct live_config live; /* live_config_for() completes it */
	bool dry_run;

	enum format format;
	enum plan_form plan_form;
	struct style style;
	const char *output, *save, *alias_map;
	string_vec at;
	const char *spikes;
	bool redact;
	u64 save_limit; /* bytes */

	u64 max_gap_ns, max_wait_ns, max_stall_ns;
	double max_noise_percent, max_rate; /* below 0 if not given */
	const char *fail_on, *budget, *baseline;

	u64 on_gap_ns, keep, directory_limit;
	const char *directory, *metrics;

	u64 pick;
	const char *near;
	bool status;
	bool help, version;
};

/* argv[0] is skipped. options->command must be set. */
int options_parse(struct options *options, int argc, char **argv, struct error *err);
void options_describe(struct strbuf *out, enum command_id command);
void options_free(struct options *options);

/* values.c: each parses an option's value into a member of struct options. */
typedef int value_parser(void *member, const char *text, struct error *err);

value_parser set_flag, set_text, add_text, add_pid, add_expectation;
/* A span is a duration above zero. */
value_parser set_duration, set_span, set_count, set_size, set_number, set_percent;
value_parser set_engine, set_format, set_json, set_plan_form;

#endif
