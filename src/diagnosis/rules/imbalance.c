// SPDX-License-Identifier: GPL-2.0-only
/* irq-imbalance: device interrupts pile on one CPU that others could relieve. */
#include <corenoise/diagnosis/placement.h>

#include "rules.h"

#define SATURATING_SHARE 0.5 /* of the CPU's time */
#define SATURATING_RATE 100000

/* Only over an interval: an average since boot hides a burst. */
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

static void fix_moves(struct finding_ctx *ctx, const struct placement *placement)
{
	add_fix(ctx, "spread the load")->join = JOIN_APART;
	vec_for_each(move, &placement->moves) {
		const struct irq *irq = move->irq;

		if (!move->relief)
			continue;
		step_at(ctx, text_of(ctx, "/proc/irq/%d/smp_affinity_list", irq->number),
			cpuset_empty(&irq->affinity) ? NULL
						     : report_cpu_list(ctx->report, &irq->affinity),
			"IRQ %d (%s), %s, could go to %s", irq->number, irq->name,
			format_flow(ctx->machine, move->count).text, format_cpus(&move->to).text);
		change_irq(ctx, irq->number, irq->name, &move->to, &irq->affinity);
	}
}

static void explain_imbalance(struct finding_ctx *ctx, const struct placement *placement)
{
	const struct machine *machine = ctx->machine;
	struct finding *finding = open_finding_on(ctx, placement->piled_cpu, NULL);

	finding->count = placement->piled_count;
	finding->severity = saturates(machine, placement) ? SEVERITY_WARNING : SEVERITY_INFO;
	finding->states_count = true;
	summarise(ctx, "%s takes %s of the device interrupts (%s), and other cores have room",
		  where_text(ctx),
		  format_share((double)finding->count / placement->total_count).text,
		  format_flow(machine, finding->count).text);
	step(ctx, "%s", finding->summary);
	fix_moves(ctx, placement);
	if (machine->irqbalance.running)
		remark(ctx, "irqbalance is running and may move them again.");
	if (machine_cpu(machine, ctx->cpu)->core_leader == NO_CPU)
		remark(ctx,
		       "The topology is unknown: choose a CPU that is no SMT sibling of the busy one.");
}

void find_irq_imbalance(struct finding_ctx *ctx)
{
	struct placement placement;

	place_irqs(&placement, ctx->evidence);
	if (placement.piled_cpu != NO_CPU)
		explain_imbalance(ctx, &placement);
	placement_free(&placement);
}
