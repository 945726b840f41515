// SPDX-License-Identifier: GPL-2.0-only
/* kernel-stall: the kernel holds the CPU with interrupts or preemption off, or spins. */
#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/fixes/common.h"

static const char *how_text(const struct finding_ctx *ctx)
{
	if (ctx->key->flags & (CAUSE_IRQS_OFF | CAUSE_LATE_TIMER))
		return " with interrupts off";
	if (ctx->key->flags & CAUSE_PREEMPT_OFF)
		return " with preemption off";
	return ctx->group->lead->statement ? " until RCU reports a stall" : "";
}

static void fix_holder(struct finding_ctx *ctx)
{
	const struct who *task = &ctx->key->displacer;

	if (name_is(task->comm, COMM_UNBOUND_KWORKER))
		fix_unbound_work(ctx, "confines", (struct cpuset[]){ housekeeping_for(ctx, -1) });
	else if (name_is(task->comm, COMM_KWORKER))
		add_fix(ctx,
			"a bound work item runs where it was queued: keep its device's IRQs and timers off %s",
			where_text(ctx));
	else if (task->tid && task->tid == ctx->finding->victim.tid)
		add_fix(ctx,
			"keep the task from entering the kernel there: make that call from another thread, or never sleep");
	else if (!comm_is_kernel(task->comm))
		fix_move_away(ctx, task);
}

void explain_kernel_stall(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct known *known = known_find(KNOWN_STALL, key->inner ?: key->function);
	const char *task =
		key->displacer.tid ? text_of(ctx, "%s", format_who(&key->displacer).text) : NULL;
	const char *holder = key->function ?: task ?: "The kernel";
	bool has_inner = key->inner && !streq(key->inner, key->function);

	blame(ctx, &key->displacer, ctx->cpu);
	summarise(ctx, "%s holds %s%s%s%s", holder, where_text(ctx), how_text(ctx),
		  has_inner ? ", in " : "", has_inner ? key->inner : "")
		->opens_with_name = key->function || task;
	if (task && key->function)
		step(ctx, "%s runs %s%s", task, key->function,
		     known_clause(ctx, known_find(KNOWN_WORK, key->function)));
	step(ctx, "%s holds %s%s", task && key->function ? "that" : key->function ?: task ?: "the kernel",
	     where_text(ctx), how_text(ctx));
	if (has_inner || known)
		step(ctx, "the time goes in %s%s", key->inner ?: key->function,
		     known_clause(ctx, known));
	known_fix(ctx, known);
	fix_holder(ctx);
	if (key->flags & CAUSE_LATE_TIMER) {
		step(ctx, "so the timer of %s fires late",
		     ctx->finding->victim.tid ? victim_text(ctx) : "the sleeping thread");
		ctx->finding->inferred = true;
		remark(ctx,
		       "Only the late timer shows it. A stall of the firmware, the bus or a hypervisor at that moment would look the same.");
	}
	if (!key->function || !ctx->finding->fixes.len)
		add_fix(ctx,
			"see the whole path, in a kernel that has that tracer: `trace-cmd record -p preemptirqsoff`");
}
