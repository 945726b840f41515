// SPDX-License-Identifier: GPL-2.0-only
/*
 * The readers, and audit, topo and plan on what they read. Each file of the input is a ~, its
 * path, a newline and its content; a second ~ puts it in the later of two snapshots.
 */
#include <corenoise/output/output.h>

#include "fuzz.h"

static struct machine *read_files(char *text)
{
	struct root *before = root_new(), *after = NULL, *root = before;

	for (char *file; (file = strsep(&text, "~"));) {
		const char *path = strsep(&file, "\n");

		if (file)
			root_put(root, path, file, strlen(file) % 2 ? 0444 : 0644);
		if (!*path && !file && root_has(before, "/proc/interrupts"))
			root = after = after ?: root_new();
		else
			root = before;
	}
	return machine_read(before, after);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct strbuf out = { 0 };
	struct evidence evidence;
	struct report *report;
	struct topo topo;
	struct error err;

	evidence_init(&evidence);
	evidence.machine = read_files(text);
	report = audit(&evidence);
	for (enum plan_form form = 0; form < NR_PLAN_FORMS; form++)
		render_plan(&out, report, form);
	if (!cpuset_empty(&evidence.machine->online)) {
		topo_init(&topo, &evidence);
		require(!topo_pick(&topo, &evidence.machine->online, 1, NULL, &err));
		render_topo_text(&out, &topo, &(struct style){ .verbose = true });
		topo_free(&topo);
	}
	require(!strchr(out.text, '\033'));
	strbuf_free(&out);
	report_free(report);
	evidence_free(&evidence);
	free(text);
	return 0;
}
