// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

int cmd_report(const struct options *options, struct evidence *evidence, struct error *err)
{
	return load_inputs(options, evidence, err) ?: finish_report(options, evidence, err);
}
