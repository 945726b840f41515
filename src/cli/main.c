// SPDX-License-Identifier: GPL-2.0-only
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include <corenoise/base/file.h>

#include "cli.h"

#define ANY_NUMBER SIZE_MAX
#define JUDGING_COMMANDS (BIT(CMD_REPORT) | BIT(CMD_CHECK) | BIT(CMD_DIFF) | BIT(CMD_FLEET))

static const struct command {
	const char *name;
	command_fn *run;
	size_t least_inputs, most_inputs;
	const char *operands, *job;
} commands[NR_COMMANDS] = {
	/* clang-format off */
	[CMD_SCAN] = { "scan", cmd_scan, 0, 0, " [-- COMMAND...]",
		       "watch this machine and name what interrupts each core" },
	[CMD_REPORT] = { "report", cmd_report, 1, ANY_NUMBER, " INPUT...",
			 "the same from a capture, sosreport, trace or pasted text" },
	[CMD_CHECK] = { "check", cmd_check, 0, ANY_NUMBER, " [INPUT... | -- COMMAND...]",
			"hold a scan, a probe or saved files to budgets" },
	[CMD_DIFF] = { "diff", cmd_diff, 2, 2, " BEFORE AFTER",
		       "compare two runs: what changed, and which way" },
	[CMD_FLEET] = { "fleet", cmd_fleet, 1, ANY_NUMBER, " INPUT...",
			"compare many hosts: which is the odd one out, and in what" },
	[CMD_AUDIT] = { "audit", cmd_audit, 0, ANY_NUMBER, " [INPUT...]",
			"check the settings alone: instant, and without root" },
	[CMD_TOPO] = { "topo", cmd_topo, 0, ANY_NUMBER, " [INPUT...]",
		       "map the sockets, caches, cores, IRQs and pinned tasks" },
	[CMD_PLAN] = { "plan", cmd_plan, 0, ANY_NUMBER, " [INPUT...]",
		       "write a shell script of the fixes, with its undo" },
	[CMD_PROBE] = { "probe", cmd_scan, 0, 0, "",
			"spin on empty cores to find all gaps, even the hardware's" },
	[CMD_MONITOR] = { "monitor", cmd_monitor, 0, 0, "",
			  "watch for weeks: a line and a capture for each spike, and metrics" },
	[CMD_ARM] = { "arm", cmd_arm, 0, 0, "",
		      "arm tracing now, so that later scans send the cores no IPI" },
	[CMD_DISARM] = { "disarm", cmd_disarm, 0, 0, "",
			 "undo arm, and clean up after a run that was killed" },
	/* clang-format on */
};

static int print(struct strbuf *text)
{
	struct error err;

	return write_output(NULL, text, &err) ? complain(&err) : EXIT_OK;
}

static int show_help(enum command_id id, bool named)
{
	const struct command *command = &commands[id];
	struct strbuf help = { 0 };

	if (named) {
		strbuf_printf(&help, "Usage: corenoise %s [OPTION...]%s\n\n%s: %s.\n\nOptions:\n",
			      command->name, command->operands, command->name, command->job);
	} else {
		strbuf_puts(
			&help,
			"Usage: corenoise [COMMAND] [OPTION...]\n\n"
			"Tells what interrupted a core, who caused it, and what to change.\n"
			"With no command it scans for 10 s; run it as root to trace.\n\nCommands:\n");
		array_for_each(each, commands)
			strbuf_printf(&help, "  %-8s %s\n", each->name, each->job);
		strbuf_puts(&help,
			    "\nOptions of scan (for the others, see corenoise COMMAND --help):\n");
	}
	options_describe(&help, id);
	strbuf_puts(&help,
		    "\nExit status: 0 done, 1 check saw a breach, 2 bad usage, input or output,\n"
		    "3 could not measure, 4 COMMAND or the load failed. See corenoise(1).\n");
	return print(&help);
}

static int show_version(void)
{
	struct strbuf version = { 0 };

	strbuf_puts(&version, "corenoise " CORENOISE_VERSION "\n");
	return print(&version);
}

static int find_command(const char *name, enum command_id *id, struct error *err)
{
	const char *names[NR_COMMANDS];

	for (*id = 0; *id < NR_COMMANDS; (*id)++) {
		names[*id] = commands[*id].name;
		if (streq(name, names[*id]))
			return 0;
	}
	if (!access(name, F_OK))
		return fail(err, "'%s' is not a command; to read it, run: corenoise report %s",
			    name, name);
	return fail(err, "'%s' is not a command; did you mean %s? See corenoise --help", name,
		    nearest_name(name, names, NR_COMMANDS));
}

static void choose_style(struct options *options)
{
	const char *no_colour = getenv("NO_COLOR");

	/* Only to learn the encoding: parsing must not depend on the locale. */
	setlocale(LC_CTYPE, "");
	options->style.unicode = streq(nl_langinfo(CODESET), "UTF-8");
	setlocale(LC_CTYPE, "C");
	options->style.colour = !options->output && isatty(STDOUT_FILENO) &&
				!(no_colour && *no_colour) && !streq(getenv("TERM"), "dumb");
}

static int run(struct options *options, bool named)
{
	const struct command *command = &commands[options->command];
	size_t inputs = options->inputs.len;
	struct evidence evidence;
	struct error err;
	int status;

	if (options->help)
		return show_help(options->command, named);
	if (options->version)
		return show_version();
	if (inputs < command->least_inputs || inputs > command->most_inputs) {
		say("%s; usage: corenoise %s [OPTION...]%s",
		    inputs < command->least_inputs
			    ? "an input is missing"
			    : label_printf("unexpected '%s'", options->inputs.items[inputs - 1])
				      .text,
		    command->name, command->operands);
		return EXIT_USAGE;
	}
	if ((options->output && check_writable(options->output, &err)) ||
	    (options->save && check_writable(options->save, &err)) || check_delivery(options, &err))
		return complain(&err);
	choose_style(options);
	options->request.of_saved_run = inputs && BIT(options->command) & JUDGING_COMMANDS;
	evidence_init(&evidence);
	status = command->run(options, &evidence, &err);
	evidence_free(&evidence);
	return status < 0 ? complain(&err) : status;
}

int main(int argc, char **argv)
{
	struct options options = { .command = CMD_SCAN };
	bool named = argc > 1 && argv[1][0] != '-';
	struct error err;
	int status;

	/* A file size limit is then a write error like any other. */
	signal(SIGXFSZ, SIG_IGN);
	if ((named && find_command(argv[1], &options.command, &err)) ||
	    options_parse(&options, argc - named, argv + named, &err))
		status = complain(&err);
	else
		status = run(&options, named);
	options_free(&options);
	live_raise_stop_signal();
	return status;
}
