/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands share. Only this folder prints or exits. */
#ifndef CORENOISE_CLI_CLI_H
#define CORENOISE_CLI_CLI_H

#include <corenoise/capture/redact.h>
#include <corenoise/input/input.h>

#include "options.h"

enum exit_status {
	EXIT_OK,
	EXIT_BREACH,
	EXIT_USAGE, /* also unreadable input and unwritable output */
	EXIT_CANNOT_MEASURE,
	EXIT_CHILD_FAILED,
};

/* Each gets empty evidence, which main() frees, and returns its exit status, or -1. */
typedef int command_fn(const struct options *options, struct evidence *evidence, struct error *err);
command_fn cmd_scan, cmd_report, cmd_check, cmd_diff, cmd_audit, cmd_topo, cmd_plan, cmd_arm,
	cmd_disarm, cmd_monitor, cmd_fleet;

/* One line on standard error, made printable. */
void say(const char *format, ...) __printf(1, 2);
/* The same, as a live run's callback. */
void show_warning(void *context, const char *text);
/* Says the error and returns the exit status that goes with it. */
int complain(const struct error *err);
/* Writes the text to this file or, given NULL, to standard output; and frees it. */
int write_output(const char *path, struct strbuf *text, struct error *err);

struct live_config live_config_for(const struct options *options);
/* Three ways to fill freshly initialised evidence, which the caller frees even after a failure. */
int watch_machine(const struct options *options, struct evidence *evidence, struct error *err);
int load_inputs(const struct options *options, struct evidence *evidence, struct error *err);
/* From the inputs if there are any, and otherwise from this machine as it is now. */
int load_machine(const struct options *options, struct evidence *evidence, struct error *err);
/* One side of a comparison, from any input or from a JSON report. */
struct run *load_run(const struct options *options, const char *path, struct error *err);

/* These fail before any work is done: on --save and the next two; on --at and --spikes; on
 * --redact. */
int check_delivery(const struct options *options, struct error *err);
int check_questions(const struct options *options, struct error *err);
int check_redaction(const struct options *options, struct error *err);
struct recording recording_for(const struct options *options);
/*
 * Under --redact, replaces every private name; evidence->machine is then a new one. "renames",
 * unless NULL, gets what became of each.
 */
int apply_redaction(const struct options *options, struct evidence *evidence,
		    const struct rename **renames, struct error *err);

/* The map of --redact, which no other run can change while it is open. */
struct aliases {
	struct alias_map *map;
	char *path;
	int lock;
};

int aliases_open(struct aliases *aliases, const struct options *options, struct error *err);
/* Saves the map, and frees it. */
int aliases_close(struct aliases *aliases, struct error *err);

/* check.c, for audit and fleet too. The budget is the file's, with the options over it. */
int budget_from_options(struct budget *budget, const struct options *options, struct error *err);
/* In UTC, as a waiver's date is. */
struct label today(void);
enum exit_status status_of(const struct check *check);
/* Says why nothing could be judged, in a report too; returns the exit status. */
int report_unmeasured(const struct options *options, const struct error *why);

void favour_first_question(const struct options *options, struct recording *recording);
int answer_times(const struct options *options, struct report *report, struct error *err);
int answer_spikes(const struct options *options, struct report *report, struct error *err);

/* Applies --redact to the evidence and to the budget, if any; diagnoses; and answers --at. */
struct report *prepare_report(const struct options *options, struct evidence *evidence,
			      struct budget *budget, struct error *err);
/* Writes the report as asked, and the capture if --save was given. */
int deliver_report(const struct options *options, const struct report *report, struct error *err);
/* Both of those, and --spikes between them; returns the exit status, or -1. */
int finish_report(const struct options *options, struct evidence *evidence, struct error *err);

#endif
