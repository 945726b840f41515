// SPDX-License-Identifier: GPL-2.0-only
/* Who pointed an IRQ at a watched CPU. */
#include "state.h"

/* A saved trace can name any number. */
#define MOST_IRQS_MOVED 4096

/* Whoever last put it on a watched CPU is remembered, even if it has since been moved off. */
void on_irq_affinity(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct who mover = origin_here(cpu, event).origin.starter;
	struct irq_move *move = table_get(&analysis->irq_moves, event->call.irq);

	if (!mover.tid || !watch_of(analysis, event->call.target) ||
	    (!move && analysis->irq_moves.len >= MOST_IRQS_MOVED))
		return;
	if (!move) {
		move = xcalloc(1, sizeof(*move));
		table_put(&analysis->irq_moves, event->call.irq, move);
	}
	if (move->mover.tid != mover.tid)
		*move = (struct irq_move){ .mover = mover };
	cpuset_add(&move->watched, event->call.target);
}

struct who irq_mover(const struct analysis *analysis, const struct cause_key *key)
{
	const struct irq_move *move =
		key->irq >= 0 ? table_get(&analysis->irq_moves, key->irq) : NULL;

	return move && cpuset_has(&move->watched, key->cpu) ? move->mover : (struct who){ 0 };
}
