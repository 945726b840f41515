// SPDX-License-Identifier: GPL-2.0-only
/* The script of plan. Each step holds its own undo, so it is taken or left in one place. */
#include <corenoise/diagnosis/placement.h>
#include <corenoise/output/layout.h>

static const char preamble[] = "\n"
			       "mode=${1:-apply} status=0\n"
			       "case $mode in\n"
			       "apply | undo) ;;\n"
			       "*) echo \"usage: sh $0 [undo]\" >&2 && exit 2 ;;\n"
			       "esac\n"
			       "\n"
			       "failed() {\n"
			       "\techo \"$0: could not $mode $1\" >&2\n"
			       "\tstatus=1\n"
			       "}\n";

static const char move_irq[] =
	"\n"
	"# move_irq IRQ NEW OLD. A refusal is no failure: some IRQs cannot be moved at all.\n"
	"move_irq() {\n"
	"\tfile=/proc/irq/$1/smp_affinity_list cpus=$2\n"
	"\t[ \"$mode\" = apply ] || cpus=$3\n"
	"\tif [ ! -w \"$file\" ]; then\n"
	"\t\tfailed \"the move of IRQ $1\"\n"
	"\telif ! echo \"$cpus\" 2>/dev/null >\"$file\"; then\n"
	"\t\techo \"$0: the kernel would not move IRQ $1\" >&2\n"
	"\tfi\n"
	"}\n";

struct script {
	const struct report *report;
	struct plan plan;
	struct strbuf steps, held, advice;
	size_t step_count, held_count;
};

/* Wrapped, and inert whatever the text holds. */
static void __printf(2, 3) comment(struct strbuf *out, const char *format, ...)
{
	struct strbuf lines __autofree = { 0 };
	const struct page page = { &lines, &(struct style){ 0 } };
	char *text __autofree = formatted(format);

	page_paragraph(&page, "  ", text);
	for (char *rest = lines.text, *line; (line = strsep(&rest, "\n"));)
		if (*(line += strspn(line, " ")))
			strbuf_printf(out, "# %s\n", line);
}

static bool is_printable(const char *text)
{
	char *clean __autofree = printable(text);

	return streq(clean, text);
}

static void add_move(struct script *script, const struct irq_move *move)
{
	const struct irq *irq = move->irq;
	bool undoable = !cpuset_empty(&irq->affinity);
	struct strbuf *out = undoable ? &script->steps : &script->held;

	if (undoable) {
		strbuf_printf(out, "move_irq %d ", irq->number);
		strbuf_add_cpu_list(out, &move->to);
		strbuf_putc(out, ' ');
		strbuf_add_cpu_list(out, &irq->affinity);
		script->step_count++;
	} else {
		strbuf_puts(out,
			    "\n# Its present affinity is unknown, so this has no undo.\n#echo ");
		strbuf_add_cpu_list(out, &move->to);
		strbuf_printf(out, " >/proc/irq/%d/smp_affinity_list", irq->number);
		script->held_count++;
	}
	strbuf_puts(out, " # ");
	strbuf_add_printable(out, irq->name);
	strbuf_printf(out, ": %s\n",
		      format_flow(script->report->evidence->machine, move->count).text);
}

static void add_moves(struct script *script, bool relief, const char *purpose)
{
	bool introduced = false;

	vec_for_each(move, &script->plan.placement.moves) {
		if (move->relief != relief)
			continue;
		if (!introduced && !cpuset_empty(&move->irq->affinity)) {
			strbuf_printf(&script->steps, "%s\n# %s\n",
				      script->steps.len ? "" : move_irq, purpose);
			introduced = true;
		}
		add_move(script, move);
	}
}

static void describe(struct strbuf *out, const struct finding *finding, const struct fix *fix)
{
	strbuf_putc(out, '\n');
	comment(out, "%s%s%s: %s", finding->id, cpuset_empty(&finding->cpus) ? "" : " on ",
		cpuset_empty(&finding->cpus) ? "" : format_cpus(&finding->cpus).text,
		finding->summary);
	if (fix != finding->fixes.items)
		comment(out, "Better: %s", finding->fixes.items->text);
	if (*fix->text)
		comment(out, "Fix: %s", fix->text);
	if (fix->risk)
		comment(out, "Risk: %s", fix->risk);
	if (fix->reboot)
		comment(out, "It needs a reboot.");
}

static void add_step(struct script *script, const struct finding *finding, const struct fix *fix)
{
	bool exact = is_printable(fix->command) && is_printable(fix->undo ?: "");
	bool held = fix->risk || fix->reboot || !fix->undo || !exact;
	struct strbuf *out = held ? &script->held : &script->steps;
	const char *hash = held ? "#" : "";

	describe(out, finding, fix);
	if (!fix->undo)
		comment(out, "It has no undo.");
	if (!exact)
		comment(out,
			"A name here holds bytes that are shown as \\xNN; write the command by hand.");
	strbuf_printf(out, "%scase $mode in\n%sapply) ", hash, hash);
	strbuf_add_printable(out, fix->command);
	strbuf_printf(out, " ;;\n%sundo) ", hash);
	strbuf_add_printable(out, fix->undo ?: ":");
	strbuf_printf(out, " ;;\n%sesac || failed %s\n", hash, finding->id);
	*(held ? &script->held_count : &script->step_count) += 1;
}

static void put_heading(struct strbuf *out, const struct script *script)
{
	const struct machine *machine = script->report->evidence->machine;
	struct cpuset protect = protected_cpus(script->report->evidence);

	strbuf_puts(out, "#!/bin/sh\n");
	comment(out,
		"A plan by corenoise " CORENOISE_VERSION
		" for %s, %s%s. Changes: %zu to make, and %zu commented out for review.",
		machine->hostname ?: "an unnamed machine",
		cpuset_empty(&protect) ? "with no core isolated or named" : "to protect ",
		cpuset_empty(&protect) ? "" : format_cpus(&protect).text, script->step_count,
		script->held_count);
	strbuf_puts(
		out,
		"#\n"
		"#   sh plan.sh        as root, makes the changes; running it again does no harm\n"
		"#   sh plan.sh undo   puts back the values from when this plan was written\n"
		"#\n"
		"# Read it first. No change outlasts a reboot, and IRQ and thread numbers do not either.\n");
	if (machine->irqbalance.running && script->plan.placement.moves.len)
		comment(out, "irqbalance is running, and may move the IRQs again.");
}

static void put_section(struct strbuf *out, const char *title, struct strbuf *text)
{
	if (title && text->len)
		strbuf_printf(out, "\n### %s\n", title);
	strbuf_puts(out, strbuf_text(text));
	strbuf_free(text);
}

void render_plan(struct strbuf *out, const struct report *report)
{
	struct script script = { .report = report };

	plan_select(&script.plan, report);
	add_moves(
		&script, false,
		"Clear the protected cores: each busy IRQ goes to the least loaded core of its node.");
	add_moves(&script, true, "Relieve the CPU that takes most of the interrupts.");
	vec_for_each(step, &script.plan.steps) {
		if (step->fix->command)
			add_step(&script, step->finding, step->fix);
		else
			describe(&script.advice, step->finding, step->fix);
	}
	put_heading(out, &script);
	strbuf_puts(out, preamble);
	put_section(out, NULL, &script.steps);
	put_section(out, "For review: to take a step, remove the # before each of its commands.",
		    &script.held);
	put_section(out, "What a script cannot do", &script.advice);
	strbuf_puts(out, "\nexit $status\n");
	plan_free(&script.plan);
}
