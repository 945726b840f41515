// SPDX-License-Identifier: GPL-2.0-only
/* victim-stopped, victim-blocked and slow-syscall: the victim stands still, with no noise. */
#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/fixes/common.h"

/* clang-format off */
static const struct wait_words {
	const char *action; /* of the task that is to blame, if one can be */
	const char *deed;   /* what it does, before the victim's name */
	const char *object; /* what the victim waits for, or is stopped by */
	const char *by;	    /* follows the object and "that logger" */
	const char *advice;
} waits[NR_WAITS] = {
	[WAIT_INPUT] = { .object = "something", .advice = "scan again, as this capture does not say what" },
	[WAIT_SIGNAL] = { "stop-signal", "sends a stop signal to", "a signal", NULL,
		"have it leave the application alone, as cpulimit and job control must; `kill -CONT` ends a stop" },
	[WAIT_DEBUGGER] = { "ptrace", "debugs or traces", "a debugger", NULL,
		"detach the debugger, strace or stack sampler; perf record takes stacks without stopping it" },
	[WAIT_FREEZER] = { "freeze", "freezes the cgroup of", "the cgroup freezer", NULL,
		"keep pauses, checkpoints and updates of the container out of working hours" },
	[WAIT_FUTEX] = { "hold-lock", "holds a lock against", "a lock", "holds",
		"hold that lock for less time, or pass the data through a lock-free queue" },
	[WAIT_FILE_LOCK] = { "hold-lock", "holds a file lock against", "a file lock", "holds",
		"take that lock from another thread, or without waiting" },
	[WAIT_KERNEL_LOCK] = { "hold-lock", "holds a kernel lock against", "a lock in the kernel", "holds",
		"make that system call at start-up, or from another thread" },
	[WAIT_PAGE] = { "hold-page", "holds up a page fault of", "a page", "is working on",
		"touch all memory and mapped files at start-up, and call mlockall(MCL_CURRENT | MCL_FUTURE)" },
	[WAIT_DISK] = { .object = "a disk", .advice = "leave the disk to another thread, or keep the file on tmpfs" },
	[WAIT_OUTPUT] = { "slow-reader", "is slow to read the output of", "room in a pipe, socket or terminal", "reads",
		"write without blocking, or from another thread; or make the buffer larger" },
	[WAIT_KERNEL] = { .object = "something in the kernel",
		.advice = "make that system call from another thread; --stacks shows where it waits" },
};
/* clang-format on */

static bool is_by_a_task(const struct finding_ctx *ctx, const struct wait_words *words)
{
	return words->action && ctx->key->origin.kind == ORIGIN_TASK;
}

static void blame_for_stall(struct finding_ctx *ctx, const struct wait_words *words)
{
	blame(ctx, &ctx->group->culprit,
	      ctx->group->culprit.tid == ctx->key->origin.task.tid ? ctx->key->origin.cpu : NO_CPU);
	ctx->finding->action = words->action;
	ctx->finding->action_text = text_of(ctx, "%s %s", words->deed, victim_text(ctx));
}

/* No fix pauses the culprit: caught in the act, it would leave the victim stopped for good. */
void explain_stop(struct finding_ctx *ctx)
{
	const struct wait_words *words = &waits[cause_wait(ctx->key)];

	/* A whole process is stopped, and goes by its first thread's name. */
	vec_for_each_ptr(cause, &ctx->group->causes)
		if (cause->victim.tid == ctx->finding->victim.pid)
			ctx->finding->victim = cause->victim;
	if (is_by_a_task(ctx, words)) {
		blame_for_stall(ctx, words);
		summarise(ctx, "%s %s", subject_text(ctx), ctx->finding->action_text);
		step(ctx, "%s", ctx->finding->summary);
	} else {
		summarise(ctx, "%s is stopped by %s", victim_text(ctx), words->object);
		step(ctx, "something that the trace does not show stops it");
	}
	step(ctx, "%s stands still until it is let go", victim_text(ctx));
	add_fix(ctx, "%s", words->advice);
}

/* What the holder did meanwhile. */
static const char *delay_text(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;

	if (key->obstacle.task.tid)
		return text_of(ctx, "waits behind %s on CPU %d",
			       format_who(&key->obstacle.task).text, key->obstacle.cpu);
	if (key->flags & CAUSE_WAKER_BLOCKED)
		return "is itself blocked in the kernel, as on a disk";
	return key->flags & CAUSE_WAKER_SLEPT ? "sleeps meanwhile" : "keeps running meanwhile";
}

static void fix_inversion(struct finding_ctx *ctx)
{
	const struct origin *obstacle = &ctx->key->obstacle;
	struct cpuset to = housekeeping_for(ctx, -1);

	if (!obstacle->task.tid)
		return;
	if (cause_wait(ctx->key) == WAIT_FUTEX)
		add_fix(ctx,
			"make it a PTHREAD_PRIO_INHERIT mutex, so that its holder runs at the priority of whoever waits");
	cpuset_remove(&to, obstacle->cpu);
	if (!focus_victim(&ctx->evidence->focus, obstacle->task.tid))
		fix_move_thread(ctx, &obstacle->task, &to);
}

/* flush_work() sleeps until a kworker runs: the item that waited most behind the same task. */
static const struct work_wait *flushed_work(const struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct work_wait *most = NULL;

	if (cause_wait(key) != WAIT_KERNEL || !key->obstacle.task.tid)
		return NULL;
	vec_for_each(wait, &ctx->evidence->measurement->waits)
		if (wait->blocker.tid == key->obstacle.task.tid &&
		    wait->worker.tid == key->origin.task.tid && wait->function &&
		    !name_is(wait->function, WORK_BARRIER) &&
		    (!most || wait->total_ns > most->total_ns))
			most = wait;
	return most;
}

static void explain_flush(struct finding_ctx *ctx, const char *where, const struct work_wait *wait)
{
	blame(ctx, &wait->blocker, wait->cpu);
	ctx->finding->repeats_a_wait = true;
	summarise(ctx, "%s waits%s for the work item %s; that waits behind %s on CPU %d",
		  victim_text(ctx), where, wait->function, format_who(&wait->blocker).text,
		  wait->cpu);
	step(ctx, "%s", ctx->finding->summary);
	add_fix(ctx, "give that kworker a free CPU; --work %s says how", wait->function);
}

void explain_block_wait(struct finding_ctx *ctx)
{
	const struct wait_words *words = &waits[cause_wait(ctx->key)];
	struct label call = system_call_of(ctx->group->lead->stack),
		     holder = format_who(&ctx->key->origin.task);
	const char *where = *call.text && cause_wait(ctx->key) != WAIT_FUTEX
				    ? text_of(ctx, ", in %s,", call.text)
				    : "";
	const char *waits_for =
		text_of(ctx, "%s waits%s for %s", victim_text(ctx), where, words->object);
	const char *waker = origin_text(ctx, &ctx->key->origin);
	const struct work_wait *flushed = flushed_work(ctx);

	if (flushed) {
		explain_flush(ctx, where, flushed);
		return;
	}
	if (is_by_a_task(ctx, words)) {
		blame_for_stall(ctx, words);
		summarise(ctx, "%s that %s %s; %s %s", waits_for, holder.text, words->by,
			  holder.text, delay_text(ctx));
		step(ctx, "%s that %s %s", waits_for, holder.text, words->by);
		step(ctx, "%s %s", holder.text, delay_text(ctx));
		fix_inversion(ctx);
	} else {
		summarise(ctx, "%s", waits_for);
		step(ctx, "%s", waits_for);
	}
	if (waker)
		step(ctx, "%s wakes it", waker);
	add_fix(ctx, "%s", words->advice);
	if (!(ctx->key->flags & CAUSE_MAYBE_INPUT))
		return;
	ctx->finding->inferred = true;
	remark(ctx,
	       "It may be a condition variable or a semaphore, but the thread seldom waits on one.");
}

void explain_syscall(struct finding_ctx *ctx)
{
	const char *call = ctx->key->syscall ?: "a system call";

	blame(ctx, &ctx->finding->victim, ctx->cpu);
	ctx->finding->action = "syscall";
	ctx->finding->action_text = text_of(ctx, "calls %s", call);
	summarise(ctx, "%s calls %s, which runs for up to %s", victim_text(ctx), call,
		  format_duration(ctx->finding->max_ns).text);
	step(ctx, "%s runs in the kernel for that long, apart from any sleep or interruption",
	     victim_text(ctx));
	add_fix(ctx, "call it at start-up or from another thread, or give it less to do at once");
}
