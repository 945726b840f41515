// SPDX-License-Identifier: GPL-2.0-only
/* Pasted tables, all the way to each kind of report. */
#include <corenoise/machine/markup.h>
#include <corenoise/machine/paste.h>

#include "fuzz_report.h"

static bool read_paste(struct paste *paste, const u8 *data, size_t size)
{
	char *text = xstrndup((const char *)data, size), *lines = text;
	struct error err;
	bool good = true;
	size_t len;

	for (char *rest; (rest = strsep(&lines, "\n"));)
		while (rest && good)
			good = !paste_line(paste, markup_next_line(&rest, &len), &err);
	paste_finish(paste);
	free(text);
	return good;
}

static struct root *snapshot(const struct paste *paste, int index)
{
	static const char *const paths[NR_TABLE_KINDS] = { "/proc/interrupts", "/proc/softirqs" };
	struct root *root = root_new();

	for (int kind = 0; kind < NR_TABLE_KINDS; kind++)
		if (paste->tables[kind][index].text.len)
			root_put(root, paths[kind], paste->tables[kind][index].text.text, -1);
	if (paste->boot_line)
		root_put(root, "/proc/cmdline", paste->boot_line, -1);
	return root;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct paste paste = { 0 };
	const struct pasted_table *tables = paste.tables[TABLE_INTERRUPTS];
	struct evidence evidence;
	struct error err;

	evidence_init(&evidence);
	if (read_paste(&paste, data, size)) {
		evidence.machine = machine_read(snapshot(&paste, 0), snapshot(&paste, 1));
		evidence.engine = ENGINE_COUNTERS;
		evidence.window_ns = stamp_interval(&tables[0].above, &tables[1].above);
		if (!focus_choose(&evidence.focus, &(struct request){ 0 }, evidence.machine, NULL,
				  &err))
			report_in_some_format(&evidence, size);
	}
	evidence_free(&evidence);
	paste_free(&paste);
	return 0;
}
