// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

int cmd_report(const struct options *options)
{
	struct evidence evidence;
	struct error err;
	int status;

	evidence_init(&evidence);
	if (load_inputs(options, &evidence, &err))
		status = complain(&err);
	else
		status = finish_report(options, &evidence);
	evidence_free(&evidence);
	return status;
}
