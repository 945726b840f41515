// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"

static bool has_device(const struct machine *machine, const char *name)
{
	vec_for_each(nic, &machine->nics)
		if (streq(nic->name, name))
			return true;
	vec_for_each(disk, &machine->disks)
		if (streq(disk->name, name))
			return true;
	return false;
}

/*
 * What a redacted machine calls this device; a task of the same name has another alias. One that
 * is only a word in an IRQ's name goes by all of that name.
 */
static const char *device_alias(const struct machine *machine, const struct rename *renames,
				const char *name)
{
	const struct rename *rename;

	for (rename = renames; rename; rename = rename->next)
		if (streq(rename->real, name) && has_device(machine, rename->redacted))
			return rename->redacted;
	vec_for_each(irq, &machine->irqs) {
		if (irq_mentions(irq, name))
			break;
		for (rename = renames; rename; rename = rename->next)
			if (irq_mentions(&(struct irq){ .name = rename->real }, name) &&
			    irq_mentions(irq, rename->redacted))
				return rename->redacted;
	}
	return name;
}

static int write_topo(const struct options *options, struct topo *topo,
		      const struct rename *renames, struct error *err)
{
	const struct evidence *evidence = topo->evidence;
	const char *near =
		options->near ? device_alias(evidence->machine, renames, options->near) : NULL;
	u64 count = options->pick == UNMEASURED ? !!near : options->pick;
	struct strbuf out = { 0 };

	if (count && topo_pick(topo,
			       options->request.cpu_list ? &evidence->focus.cpus
							 : &evidence->machine->online,
			       count, near, err))
		return -1;
	if (options->format == FORMAT_JSON)
		render_topo_json(&out, topo);
	else
		render_topo_text(&out, topo, &options->style);
	return write_output(options->output, &out, err);
}

int cmd_topo(const struct options *options, struct evidence *evidence, struct error *err)
{
	const struct rename *renames;
	struct topo topo;
	int failed;

	if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
		return fail(err, "topo writes text or json, not %s", format_names[options->format]);
	if (!options->pick)
		return fail(err, "--pick: ask for at least one core");
	if (load_machine(options, evidence, err) ||
	    apply_redaction(options, evidence, &renames, err))
		return -1;
	if (cpuset_empty(&evidence->machine->online))
		return fail_to_measure(err, "%s: does not say which CPUs the machine has",
				       options->inputs.len ? options->inputs.items[0] : "/sys");
	topo_init(&topo, evidence);
	failed = write_topo(options, &topo, renames, err);
	topo_free(&topo);
	return failed;
}
