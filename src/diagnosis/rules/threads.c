// SPDX-License-Identifier: GPL-2.0-only
/* kthread-preemption and kworker-preemption: a thread of the kernel runs on the core. */
#include "diagnosis/fixes/common.h"

void explain_kthread(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct known *known = known_find(KNOWN_THREAD, key->comm);
	const char *waker = origin_text(ctx, &key->origin);
	const struct thread *thread = thread_of(ctx->machine, &key->displacer);

	blame(ctx, &key->displacer, ctx->cpu);
	summarise(ctx, "The kernel thread %s runs on %s", format_who(&key->displacer).text,
		  where_text(ctx));
	if (waker)
		step(ctx, "%s wakes the kernel thread %s", waker, key->comm ?: "");
	step_affinity(ctx, &key->displacer);
	step_displacement(ctx, known ? text_of(ctx, ": it %s", known->purpose) : "");
	if (thread)
		fix_move_displacers(ctx, &key->displacer);
	known_fix(ctx, known);
	if (key->origin.kind == ORIGIN_TASK || ctx->finding->action)
		fix_stop_actor(ctx, "requests to that thread");
	if (!ctx->finding->fixes.len)
		add_fix(ctx,
			"if it is not bound to the core, move it with taskset; else stop what gives it work");
}

static void fix_unbound_pool(struct finding_ctx *ctx)
{
	struct cpuset to = housekeeping_for(ctx, -1), allowed;

	/* As in the audit, a mask that was narrowed already only gets narrower. */
	if (!cpuset_parse_mask(&allowed, setting_value(ctx, WORKQUEUE_MASK) ?: "0", NULL) &&
	    cpuset_intersects(&allowed, &to))
		cpuset_and(&to, &allowed);
	step_setting(ctx, WORKQUEUE_MASK, "the item is unbound, and such work may run on %s",
		     where_text(ctx));
	fix_unbound_work(ctx, "confines", &to);
}

static void fix_bound_pool(struct finding_ctx *ctx)
{
	const struct origin *origin = &ctx->key->origin;

	step(ctx, "the item is bound to the CPU, so no workqueue mask moves it");
	known_fix(ctx, known_find(KNOWN_BOUND_WORK, ctx->key->function));
	if (origin->kind == ORIGIN_UNKNOWN || origin->cpu != ctx->cpu)
		return;
	/* It runs where it was queued, so it follows whoever queues it. */
	if (origin->irq >= 0)
		fix_move_irq(ctx, origin->irq, origin->name);
	else if (origin->task.tid == ctx->finding->victim.tid && origin->task.tid)
		add_fix(ctx,
			"make the system call that queues it from a thread on a housekeeping core");
	else if (origin->kind == ORIGIN_TASK)
		fix_move_away(ctx, &origin->task);
}

void explain_kworker(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct known *known = known_find(KNOWN_WORK, key->function);
	const char *queuer = origin_text(ctx, &key->origin);
	const char *item = key->function ?: "a work item";

	blame(ctx, &key->displacer, ctx->cpu);
	if (key->origin.kind != ORIGIN_WORK)
		blame_origin(ctx, &key->origin);
	summarise(ctx, "A kworker runs %s (%s) on %s", item,
		  key->flags & CAUSE_UNBOUND ? "unbound" : "bound", where_text(ctx));
	if (key->function)
		step(ctx, "%s queues %s%s", queuer ?: "something outside the trace", item,
		     known_clause(ctx, known));
	else if (queuer)
		step(ctx, "%s comes first, and wakes the kworker", queuer);
	if (key->flags & CAUSE_UNBOUND)
		fix_unbound_pool(ctx);
	else
		fix_bound_pool(ctx);
	step_displacement(ctx, "");
	known_fix(ctx, known);
	if (key->origin.kind == ORIGIN_TASK || ctx->finding->action)
		fix_stop_actor(ctx, "work items");
	if (!key->function)
		remark_how_to_trace(ctx, "which work item it is, and who queues it");
	if (!ctx->finding->fixes.len && key->function)
		add_fix(ctx, "stop what queues it");
	remark_other_origins(ctx);
}
