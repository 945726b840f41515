/* SPDX-License-Identifier: GPL-2.0-only */
/* What audit, topo and plan share. */
#ifndef CORENOISE_CLI_SETTINGS_H
#define CORENOISE_CLI_SETTINGS_H

#include "cli.h"

/* From the inputs if there are any, and otherwise from this machine. */
int load_machine(const struct options *options, struct evidence *evidence, struct error *err);
/* Runs a command's body on empty evidence, frees that, and returns the exit status. */
int with_evidence(const struct options *options,
		  int (*run)(const struct options *options, struct evidence *evidence,
			     struct error *err));

#endif
