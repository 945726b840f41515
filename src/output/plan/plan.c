// SPDX-License-Identifier: GPL-2.0-only
/* The forms of a plan, and the plainest: a script for this boot. */
#include "script.h"

const char *const plan_form_names[NR_PLAN_FORMS] = {
	[PLAN_SH] = "sh",
	[PLAN_TUNED] = "tuned",
	[PLAN_SYSTEMD] = "systemd",
};

static void render_plan_sh(struct strbuf *out, const struct report *report)
{
	struct script script = { 0 };

	script_build(&script, report);
	strbuf_puts(out, "#!/bin/sh\n");
	put_title(out, &script, "plan");
	strbuf_puts(
		out,
		"#\n"
		"#   sh plan.sh          as root, saves the old values and makes the changes; again does no harm\n"
		"#   sh plan.sh undo     puts the saved values back\n"
		"#   sh plan.sh verify   says which changes are not in effect\n"
		"#\n"
		"# Read it first. It is for this boot: `corenoise plan -f tuned` and `-f systemd` last.\n");
	if (script.parts & BIT(PART_IRQBALANCE))
		comment(out, "Only the ban in irqbalance's file outlasts a reboot.");
	if (script.machine->irqbalance.running && script.plan.placement.moves.len)
		comment(out,
			"irqbalance is running, and may move the IRQs again among the CPUs that it may use.");
	if (has_steps(&script))
		put_steps(out, &script);
	put_remainder(out, &script);
	if (has_steps(&script))
		put_functions(out, &script);
	script_free(&script);
}

void render_plan(struct strbuf *out, const struct report *report, enum plan_form form)
{
	static plan_renderer *const renderers[NR_PLAN_FORMS] = {
		[PLAN_SH] = render_plan_sh,
		[PLAN_TUNED] = render_plan_tuned,
		[PLAN_SYSTEMD] = render_plan_systemd,
	};

	renderers[form](out, report);
}
