// SPDX-License-Identifier: GPL-2.0-only
/* Each step holds its own undo, so that a reviewer takes or leaves it in one place. */
#include <corenoise/diagnosis/placement.h>
#include <corenoise/output/layout.h>
#include <corenoise/output/plan.h>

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
	struct placement placement;
	struct strbuf steps, held, advice;
	string_vec targets; /* of the steps so far */
	size_t step_count, held_count;
};

/* Wrapped, and inert whatever the text holds. */
static void __printf(2, 3) comment(struct strbuf *out, const char *format, ...)
{
	struct strbuf lines = { 0 };
	const struct page page = { &lines, &(struct style){ 0 } };
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	page_paragraph(&page, "  ", text);
	for (char *rest = lines.text, *line; (line = strsep(&rest, "\n"));)
		if (*(line += strspn(line, " ")))
			strbuf_printf(out, "# %s\n", line);
	strbuf_free(&lines);
	free(text);
}

static bool is_printable(const char *text)
{
	char *clean = printable(text);
	bool same = streq(clean, text);

	free(clean);
	return same;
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

	vec_for_each(move, &script->placement.moves) {
		if (move->relief != relief)
			continue;
		if (!introduced && !cpuset_empty(&move->irq->affinity)) {
			strbuf_puts(&script->steps, script->steps.len ? "\n" : move_irq);
			strbuf_printf(&script->steps, "%s# %s\n",
				      ends_with(script->steps.text, "}\n") ? "\n" : "", purpose);
			introduced = true;
		}
		add_move(script, move);
	}
}

/* The placement has seen all the IRQs together, so its word outranks a single finding's. */
static bool is_placed(const struct script *script, const struct finding *finding,
		      const struct fix *fix)
{
	if (streq(finding->id, "irq-affinity") || streq(finding->id, "irq-imbalance"))
		return script->placement.moves.len;
	vec_for_each(move, &script->placement.moves)
		if (contains(fix->command, label_printf("/proc/irq/%d/", move->irq->number).text))
			return true;
	return false;
}

static const struct fix *first_runnable(const struct finding *finding)
{
	vec_for_each(fix, &finding->fixes)
		if (fix->command)
			return fix;
	return NULL;
}

/* The file that a plain write changes, so that only the worst finding sets it; or the command. */
static const char *target_of(const char *command)
{
	return starts_with(command, "echo ") && !strchr(command, ';') ? strrchr(command, '>')
								      : command;
}

static void describe(struct strbuf *out, const struct finding *finding, const struct fix *fix)
{
	strbuf_putc(out, '\n');
	comment(out, "%s%s%s: %s", finding->id, cpuset_empty(&finding->cpus) ? "" : " on ",
		cpuset_empty(&finding->cpus) ? "" : format_cpus(&finding->cpus).text,
		finding->summary);
	if (fix != finding->fixes.items)
		comment(out, "Better: %s", finding->fixes.items->text);
	if (fix->text && *fix->text)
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

static void add_finding(struct script *script, const struct finding *finding)
{
	const struct fix *fix = first_runnable(finding) ?: finding->fixes.items;

	if (finding->expected || !fix || is_placed(script, finding, fix) ||
	    string_vec_has(&script->targets, target_of(fix->command)))
		return;
	if (!fix->command) {
		describe(&script->advice, finding, fix);
		return;
	}
	*vec_push(&script->targets) = target_of(fix->command) ?: fix->command;
	add_step(script, finding, fix);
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
	if (machine->irqbalance.running && script->placement.moves.len)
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

	place_irqs(&script.placement, report->evidence);
	add_moves(
		&script, false,
		"Clear the protected cores: each busy IRQ goes to the least loaded core of its node.");
	add_moves(&script, true, "Relieve the CPU that takes most of the interrupts.");
	vec_for_each(finding, &report->findings)
		add_finding(&script, *finding);
	put_heading(out, &script);
	strbuf_puts(out, preamble);
	put_section(out, NULL, &script.steps);
	put_section(out, "For review: to take a step, remove the # before each of its commands.",
		    &script.held);
	put_section(out, "What a script cannot do", &script.advice);
	strbuf_puts(out, "\nexit $status\n");
	vec_free(&script.targets);
	placement_free(&script.placement);
}
