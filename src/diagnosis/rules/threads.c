// SPDX-License-Identifier: GPL-2.0-only
/* task-preemption, kthread-preemption and kworker-preemption: something else runs on the core. */
#include "diagnosis/fixes/common.h"

#define MOST_MOVED 16

static const char *in_place_of(struct finding_ctx *ctx)
{
	return ctx->finding->victim.tid ? text_of(ctx, " in place of %s", victim_text(ctx)) : "";
}

static void step_displacement(struct finding_ctx *ctx, const char *doing)
{
	const struct who *who = &ctx->key->displacer;

	step(ctx, "%s runs on %s%s%s", who->tid ? format_who(who).text : "another task",
	     where_text(ctx), in_place_of(ctx), doing);
}

/* A program's threads share a name, and so a finding: move every one that may run here. */
static void fix_move_namesakes(struct finding_ctx *ctx, const struct who *who,
			       const struct cpuset *to)
{
	const struct thread *first = thread_of(ctx->machine, who);
	struct fix *fix = fix_move_thread(ctx, who, to);
	int moved = 1;

	if (!fix || !fix->changes.len || !first)
		return;
	vec_for_each(thread, &ctx->machine->threads) {
		if (thread == first || !streq(thread->comm, first->comm) ||
		    thread->last_cpu != ctx->cpu || !cpuset_has(&thread->affinity, ctx->cpu) ||
		    focus_victim(&ctx->evidence->focus, thread->tid))
			continue;
		if (moved == MOST_MOVED || thread->bound)
			continue;
		change_affinity(ctx, thread, to);
		fix->text = text_of(ctx, "moves the %d threads named %s to %s", ++moved,
				    first->comm, format_cpus(to).text);
	}
}

static void explain_own_thread(struct finding_ctx *ctx)
{
	summarise(ctx, "%s shares %s with %s, another thread of the same victim", victim_text(ctx),
		  where_text(ctx), format_who(&ctx->key->displacer).text);
	step_displacement(ctx, "");
	add_fix(ctx, "give each busy thread a core of its own");
}

static void explain_ordinary_load(struct finding_ctx *ctx)
{
	struct label busiest = format_who(&ctx->key->displacer);
	bool alone = true;

	vec_for_each_ptr(cause, &ctx->group->causes)
		alone &= cause->key.mechanism != BY_TASK || cause->key.comm == ctx->key->comm;
	summarise(ctx, "%s %s on %s", busiest.text, alone ? "runs" : "and other tasks run",
		  where_text(ctx));
	step(ctx, "the core is not isolated, and no task is pinned to it");
	step(ctx, "%s %s there, as any task may", busiest.text, alone ? "runs" : "and others run");
	add_fix(ctx,
		"to judge an application, name it with -p or --task; to clear a core for one, see `corenoise topo --pick 1`");
	fix_isolate_core(ctx);
}

void explain_task(struct finding_ctx *ctx)
{
	const struct who *intruder = &ctx->key->displacer;
	const struct thread *thread = thread_of(ctx->machine, intruder);
	struct cpuset to = housekeeping_for(ctx, -1);

	blame(ctx, intruder, ctx->cpu);
	if (ctx->group->own) {
		explain_own_thread(ctx);
		return;
	}
	if (is_ordinary_load(ctx->evidence, ctx->group)) {
		explain_ordinary_load(ctx);
		return;
	}
	summarise(ctx, "%s runs on %s%s",
		  intruder->tid ? format_who(intruder).text : "Another task", where_text(ctx),
		  in_place_of(ctx));
	ctx->finding->opens_with_name = intruder->tid;
	step_affinity(ctx, intruder);
	step_displacement(ctx,
			  thread && policy_is_realtime(thread->policy)
				  ? text_of(ctx, ", at real-time priority %d", thread->rt_priority)
				  : "");
	fix_move_namesakes(ctx, intruder, &to);
	fix_isolate_core(ctx);
	if (ctx->key->flags & CAUSE_NO_VICTIM && intruder->comm && ctx->finding->severity)
		remark(ctx, "If %s is your application, name it: --task %s", intruder->comm,
		       shell_word(ctx->report, intruder->comm));
	if (!is_timed(ctx->group->lead))
		remark_how_to_trace(ctx, "for certain who it is, and for how long");
}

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
		fix_move_away(ctx, &key->displacer);
	known_fix(ctx, known);
	if (key->origin.kind == ORIGIN_TASK)
		fix_stop_process(ctx, &key->origin.task, "requests to that thread");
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
	if (key->flags & CAUSE_UNBOUND)
		fix_unbound_pool(ctx);
	else
		fix_bound_pool(ctx);
	step_displacement(ctx, "");
	known_fix(ctx, known);
	if (key->origin.kind == ORIGIN_TASK)
		fix_stop_process(ctx, &key->origin.task, "work items");
	if (!key->function)
		remark_how_to_trace(ctx, "which work item it is, and who queues it");
	if (!ctx->finding->fixes.len && key->function)
		add_fix(ctx, "stop what queues it; a scan with --stacks shows the path");
	remark_other_origins(ctx);
}
