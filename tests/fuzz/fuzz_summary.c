// SPDX-License-Identifier: GPL-2.0-only
/* Other tools' summaries and the kernel's log, all the way to each kind of report. */
#include <corenoise/machine/markup.h>

#include "fuzz_report.h"
#include "input/summary.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text __autofree = xstrndup((const char *)data, size), *lines = text;
	struct summary summary = { 0 };
	struct evidence evidence;
	size_t len;

	for (char *rest; (rest = strsep(&lines, "\n"));)
		while (rest)
			summary_line(&summary, markup_next_line(&rest, &len));
	summary_finish(&summary);
	evidence_init(&evidence);
	evidence.machine = machine_read(root_new(), NULL);
	if (!summary.is_over_limit) {
		vec_for_each(statement, &summary.statements) {
			require(statement->key.cpu >= NO_CPU && statement->key.cpu < MAX_CPUS);
			*vec_push(&evidence.statements) = *statement;
			cpuset_add(&evidence.focus.cpus, statement->key.cpu);
		}
		report_in_some_format(&evidence, size);
	}
	evidence_free(&evidence);
	summary_free(&summary);
	return 0;
}
