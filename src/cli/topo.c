// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/output/topo.h>

#include "cli.h"

static int write_topo(const struct options *options, struct topo *topo, struct error *err)
{
	const struct evidence *evidence = topo->evidence;
	u64 count = options->pick == UNMEASURED ? !!options->near : options->pick;
	struct strbuf out = { 0 };

	if (count && topo_pick(topo,
			       options->request.cpu_list ? &evidence->focus.cpus
							 : &evidence->machine->online,
			       count, options->near, err))
		return -1;
	if (options->format == FORMAT_JSON)
		render_topo_json(&out, topo);
	else
		render_topo_text(&out, topo, &options->style);
	return write_output(options->output, &out, err);
}

static int run_topo(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct topo topo;
	int failed;

	if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
		return fail(err, "topo writes text or json, not %s", format_names[options->format]);
	if (!options->pick)
		return fail(err, "--pick: ask for at least one core");
	if (load_machine(options, evidence, err) || apply_redaction(options, evidence, NULL, err))
		return -1;
	if (cpuset_empty(&evidence->machine->online))
		return fail_to_measure(err, "%s: does not say which CPUs the machine has",
				       options->inputs.len ? options->inputs.items[0] : "/sys");
	topo_init(&topo, evidence);
	failed = write_topo(options, &topo, err);
	topo_free(&topo);
	return failed;
}

int cmd_topo(const struct options *options)
{
	return with_evidence(options, run_topo);
}
