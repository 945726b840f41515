// SPDX-License-Identifier: GPL-2.0-only
#include "tunables.h"

const char *tunable_value(struct report *report, const char *path)
{
	const char *value = machine_setting(report->evidence->machine, path);
	const char *open = value ? strchr(value, '[') : NULL;

	return open ? report_text(report, "%.*s", (int)strcspn(open + 1, "]"), open + 1) : value;
}
