// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/diagnosis/placement.h>

#include "irq_balance.h"

#define SATURATING_SHARE 0.5 /* of the CPU's time */
#define SATURATING_RATE 100000

/* An average since boot cannot show it. */
static bool saturates(const struct machine *machine, const struct placement *placement)
{
	const struct cpu *cpu = machine_cpu(machine, placement->piled_cpu);

	if (machine->basis != BASIS_DELTA)
		return false;
	if (cpu->interrupt_ns != UNMEASURED && cpu->total_ns != UNMEASURED &&
	    cpu->total_ns >= NS_PER_SEC && cpu->interrupt_ns >= SATURATING_SHARE * cpu->total_ns)
		return true;
	return flow_rate(machine, placement->piled_count) >= SATURATING_RATE;
}

static void add_write(struct strbuf *command, const struct irq *irq, const struct cpuset *cpus)
{
	strbuf_separate(command, "; ");
	strbuf_puts(command, "echo ");
	strbuf_add_cpu_list(command, cpus);
	strbuf_printf(command, " > /proc/irq/%d/smp_affinity_list", irq->number);
}

static void add_moves(struct report *report, struct finding *finding,
		      const struct placement *placement)
{
	struct strbuf command = { 0 }, undo = { 0 };
	bool undoable = true;

	vec_for_each(move, &placement->moves) {
		const struct irq *irq = move->irq;
		bool known = !cpuset_empty(&irq->affinity);

		if (!move->relief)
			continue;
		finding_link(finding,
			     report_text(report, "IRQ %d (%s), %s, could go to %s", irq->number,
					 irq->name,
					 format_flow(report->evidence->machine, move->count).text,
					 format_cpus(&move->to).text),
			     report_text(report, "/proc/irq/%d/smp_affinity_list", irq->number),
			     known ? report_cpu_list(report, &irq->affinity) : NULL);
		add_write(&command, irq, &move->to);
		add_write(&undo, irq, &irq->affinity);
		undoable &= known;
	}
	pool_adopt(&report->pool, undo.text);
	finding_fix(finding, "spread the load", pool_adopt(&report->pool, command.text),
		    undoable ? undo.text : NULL);
}

static void add_finding(struct report *report, const struct placement *placement)
{
	const struct machine *machine = report->evidence->machine;
	struct cpuset cpus = cpuset_of(placement->piled_cpu);
	struct finding *finding = report_add_finding(report, "irq-imbalance", &cpus, NULL);

	finding->count = placement->piled_count;
	finding->severity = saturates(machine, placement) ? SEVERITY_WARNING : SEVERITY_INFO;
	finding->summary = report_text(
		report, "CPU %d takes %s of the device interrupts (%s), and other cores have room",
		placement->piled_cpu,
		format_share((double)placement->piled_count / placement->total_count).text,
		format_flow(machine, placement->piled_count).text);
	finding_link(finding, finding->summary, NULL, NULL);
	add_moves(report, finding, placement);
	if (machine->irqbalance.running)
		*vec_push(&finding->notes) = "irqbalance is running and may move them again.";
	if (machine_cpu(machine, placement->piled_cpu)->core_leader == NO_CPU)
		*vec_push(&finding->notes) =
			"The topology is unknown: choose a CPU that is no SMT sibling of the busy one.";
}

void diagnose_irq_imbalance(struct report *report)
{
	struct placement placement;

	place_irqs(&placement, report->evidence);
	if (placement.piled_cpu != NO_CPU)
		add_finding(report, &placement);
	placement_free(&placement);
}
