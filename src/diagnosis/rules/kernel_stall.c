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
	return is_from_log(ctx->group) ? " until RCU reports a stall" : "";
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
	/* A log names whatever was running, which may be the very task that the core is for. */
	else if (!comm_is_kernel(task->comm) && !is_from_log(ctx->group))
		fix_move_away(ctx, task);
}

static void fix_starved_rcu(struct finding_ctx *ctx)
{
	fix_offload_rcu(ctx,
			"threads that can run on other cores then take over its RCU callbacks");
	add_fix(ctx,
		"keep RCU's unbound threads (rcu_preempt or rcu_sched, and rcuo*) off %s, with taskset",
		where_text(ctx));
	add_fix(ctx,
		"give RCU's threads a real-time priority above the task's, with chrt or rcutree.kthread_prio=")
		->risk = "they then preempt the task";
}

/* This is a kworker-wait: the kernel holds nothing, and it is its own threads that wait. */
void explain_starved_rcu(struct finding_ctx *ctx)
{
	const struct who *who = &ctx->key->displacer;
	const char *task = who->tid ? text_of(ctx, "%s", format_who(who).text) : "a task";
	bool is_stated = ctx->key->flags & CAUSE_RCU_STARVED;

	blame(ctx, who, ctx->cpu);
	summarise(ctx, "%s runs in user space on %s, and %s RCU's threads",
		  who->tid ? task : "A task", where_text(ctx), is_stated ? "starves" : "may starve")
		->opens_with_name = who->tid;
	step(ctx, "%s is in user space on %s, so the kernel does not hold the core", task,
	     where_text(ctx));
	step(ctx, "%s",
	     is_stated
		     ? "RCU's threads wait behind it, until RCU reports a stall"
		     : "RCU reports a stall: suspect that its threads wait behind that task, or that a hypervisor paused the CPU");
	fix_starved_rcu(ctx);
}

/* A preempted reader is as likely to be the one that suffers, so it is not blamed. */
static void explain_rcu_reader(struct finding_ctx *ctx)
{
	struct label task = format_who(&ctx->key->displacer);
	size_t others = ctx->group->causes.len - 1;

	summarise(ctx, "RCU reports a stall, as it waits for %s%s", task.text,
		  others ? text_of(ctx, " and %zu other task%s", others, plural(others)) : "")
		->opens_with_name = true;
	step(ctx, "%s was preempted, or blocked on a lock, inside an RCU read-side section",
	     task.text);
	step(ctx,
	     "no grace period ends until it leaves that: suspect a real-time task that keeps it from running");
	add_fix(ctx,
		"see its CPU, and what outranks it there: `ps -eLo psr,tid,cls,rtprio,stat,comm --sort=psr`");
	add_fix(ctx,
		"in a kernel with CONFIG_RCU_BOOST, set rcutree.kthread_prio= above that task's priority")
		->risk = "RCU's threads, and the readers that they boost, then preempt that task";
}

/* With no backtrace, nothing shows that the kernel held the core. */
static void explain_bare_rcu_stall(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;

	summarise(ctx, "RCU reports %s on %s%s",
		  key->flags & CAUSE_EXPEDITED ? "an expedited stall" : "a stall", where_text(ctx),
		  key->displacer.tid
			  ? text_of(ctx, ", where %s was running", format_who(&key->displacer).text)
			  : "")
		->opens_with_name = true;
	step(ctx, "%s", ctx->finding->summary);
	if (key->flags & CAUSE_RCU_STARVED) {
		step(ctx, "one of RCU's threads was runnable there, and did not get the CPU");
		fix_starved_rcu(ctx);
	} else {
		step(ctx,
		     "these lines do not say why: suspect a loop in the kernel, a real-time task that starves RCU's threads, or a hypervisor's pause");
	}
	add_fix(ctx,
		"give corenoise the backtrace too, if the log has one: `sudo dmesg | corenoise report -`");
	add_fix(ctx,
		"catch the next one, with its cause: `sudo corenoise -c %d -d 10m --stop-on-gap 10ms`",
		ctx->cpu);
}

void explain_kernel_stall(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct known *known = known_find(KNOWN_STALL, key->inner ?: key->function);
	const char *task =
		key->displacer.tid ? text_of(ctx, "%s", format_who(&key->displacer).text) : NULL;
	const char *holder = key->function ?: task ?: "The kernel";
	bool has_inner = key->inner && !streq(key->inner, key->function);

	if (key->flags & CAUSE_RCU_READER)
		return explain_rcu_reader(ctx);
	blame(ctx, &key->displacer, ctx->cpu);
	if (is_from_log(ctx->group) && !key->function &&
	    !(key->flags & (CAUSE_IRQS_OFF | CAUSE_PREEMPT_OFF)))
		return explain_bare_rcu_stall(ctx);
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
	if (has_inner && !known && !ctx->group->lead->statement &&
	    !(key->flags & (CAUSE_IRQS_OFF | CAUSE_PREEMPT_OFF | CAUSE_LATE_TIMER))) {
		ctx->finding->inferred = true;
		remark(ctx,
		       "Only the call's length shows it. If a filter hid the scheduler, it may have slept instead.");
	}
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
