// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

int cmd_report(const struct options *options, struct evidence *evidence, struct error *err)
{
	if (load_inputs(options, evidence, err))
		return -1;
	evidence->hides_stacks &= !options->live.stacks;
	return finish_report(options, evidence, err);
}
