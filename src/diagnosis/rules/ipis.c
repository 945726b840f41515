// SPDX-License-Identifier: GPL-2.0-only
/* cal-storm, ipi-noise and tlb-shootdown: interrupts that another CPU sends. */
#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/fixes/common.h"

static bool has_sender_events(const struct finding_ctx *ctx)
{
	const struct measurement *measurement = ctx->evidence->measurement;

	return measurement && (trace_has(&measurement->facts, EVENT_IPI_SEND) ||
			       trace_has(&measurement->facts, EVENT_CALL_QUEUE));
}

/* The busiest device that looks like a disk, and interrupts some other CPU. */
static const struct counter_row *busiest_disk_elsewhere(const struct finding_ctx *ctx)
{
	const struct counters *table = ctx->machine->interrupts;
	const struct counter_row *best = NULL;
	u64 most = 0;

	vec_for_each(row, &table->rows) {
		u64 elsewhere =
			row->kind == ROW_DEVICE && name_is(row->name, HANDLER_STORAGE)
				? counter_total(table, row) - counter_get(table, row, ctx->cpu)
				: 0;

		if (elsewhere > most) {
			most = elsewhere;
			best = row;
		}
	}
	return best;
}

/* Only without /proc/softirqs: its BLOCK row would have made this a block-completion. */
static void suspect_block_steering(struct finding_ctx *ctx)
{
	const struct counter_row *disk = busiest_disk_elsewhere(ctx);

	if (!disk || ctx->machine->softirqs)
		return;
	step(ctx, "suspect: rq_affinity hands the completions of %s to this CPU, each with a call",
	     irq_text(ctx, disk->irq, disk->name));
	add_fix(ctx,
		"if the BLOCK row of /proc/softirqs grows on %s too, set the disk's rq_affinity to 2, so that "
		"each completion goes to the CPU that submitted it",
		where_text(ctx));
	remark(ctx,
	       "To confirm it, collect: `cat /proc/softirqs; grep . /sys/block/*/queue/rq_affinity`");
}

static void suspect_sibling_threads(struct finding_ctx *ctx)
{
	const struct thread *victim = thread_of(ctx->machine, &ctx->finding->victim);

	vec_for_each(thread, &ctx->machine->threads) {
		if (!victim || thread->pid != victim->pid || thread->last_cpu == ctx->cpu)
			continue;
		step(ctx,
		     "suspect: membarrier() in another thread of the same process, such as %s on CPU %d",
		     format_thread(thread).text, thread->last_cpu);
		add_fix(ctx,
			"look for the caller: `strace -f -e trace=membarrier -p %d` (this slows the process)",
			thread->pid);
		return;
	}
}

static void explain_unknown_sender(struct finding_ctx *ctx)
{
	if (!is_timed(ctx->group->lead)) {
		suspect_block_steering(ctx);
		remark_how_to_trace(ctx, "who sends them");
	} else if (!has_sender_events(ctx)) {
		remark(ctx,
		       "The sender is unknown: that takes the ipi_send_cpu event of Linux 6.4, or the kprobes of a scan.");
	}
	if (ctx->group->rule == RULE_CAL_STORM)
		suspect_sibling_threads(ctx);
}

static void explain_sent(struct finding_ctx *ctx, const char *what)
{
	const struct cause_key *key = ctx->key;
	const struct known *known = known_find(KNOWN_CALL, key->function);
	const char *sender = origin_text(ctx, &key->origin);

	blame_origin(ctx, &key->origin);
	summarise(ctx, "%s sends %s to %s%s%s", sender ?: "Another CPU", what, where_text(ctx),
		  key->function ? ", to run " : "", key->function ?: "");
	ctx->finding->opens_with_name = sender;
	step(ctx, "%s sends %s to %s", sender ?: "another CPU", what, where_text(ctx));
	if (key->function)
		step(ctx, "each runs %s%s", key->function, known_clause(ctx, known));
	known_fix(ctx, known);
	if (!sender && key->mechanism == BY_CALL)
		explain_unknown_sender(ctx);
	fix_stop_actor(ctx, "IPIs");
	if (!ctx->finding->fixes.len && sender)
		add_fix(ctx, "stop what sends them%s",
			ctx->group->lead->stack ? "; --stacks shows its way through the kernel"
						: "");
	remark_other_origins(ctx);
}

void explain_calls(struct finding_ctx *ctx)
{
	explain_sent(ctx, "function-call IPIs");
}

static void explain_futile_wakeup(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const char *waker = origin_text(ctx, &key->origin);

	blame(ctx, &key->displacer, ctx->cpu);
	blame_origin(ctx, &key->origin);
	summarise(ctx, "%s is woken onto %s, which costs IPIs though it never gets to run",
		  format_who(&key->displacer).text, where_text(ctx));
	step(ctx, "%s wakes %s on %s%s%s", waker ?: "something", format_who(&key->displacer).text,
	     where_text(ctx), key->function ? ", to run " : "", key->function ?: "");
	step(ctx, "it does not get to run, but the wakeup interrupts %s", victim_text(ctx));
	if (key->mechanism == BY_KWORKER)
		known_fix(ctx, known_find(KNOWN_WORK, key->function));
	else if (key->mechanism != BY_KSOFTIRQD)
		fix_move_away(ctx, &key->displacer);
}

static void explain_irq_work(struct finding_ctx *ctx)
{
	summarise(ctx, "%s takes irq_work interrupts", where_text(ctx));
	step(ctx, "the kernel defers work to an irq_work interrupt, most often on the same CPU");
	step(ctx, "suspect: a trace reader that blocks, perf, the frequency governor or printk");
	add_fix(ctx, "stop other tracing and profiling, and use the performance governor");
}

void explain_ipis(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;

	if (key->displacer.tid)
		explain_futile_wakeup(ctx);
	else if (key->mechanism == BY_CALL)
		explain_calls(ctx);
	else if (cause_ipi(key) == HARD_IRQ_WORK && !key->function &&
		 key->origin.kind == ORIGIN_UNKNOWN)
		explain_irq_work(ctx);
	else
		explain_sent(ctx, text_of(ctx, "%s IPIs", key->vector ?: "other"));
}

void explain_tlb(struct finding_ctx *ctx)
{
	const struct origin *origin = &ctx->key->origin;
	const struct known *daemon = known_find(KNOWN_THREAD, origin->task.comm);
	const char *sender = origin_text(ctx, origin) ?: "a thread on another CPU";

	blame_origin(ctx, origin);
	summarise(ctx, "%s changes the process's mappings, so %s must flush its TLB",
		  origin->kind == ORIGIN_UNKNOWN ? "Another thread" : sender, where_text(ctx));
	ctx->finding->opens_with_name = origin->kind != ORIGIN_UNKNOWN;
	if (ctx->finding->action && origin->task.tid == origin->starter.tid)
		step(ctx, "on CPU %d, the kernel changes the process's page tables for that",
		     origin->cpu);
	else
		step(ctx, "%s unmaps, protects or moves memory of the process on %s%s", sender,
		     where_text(ctx), daemon ? text_of(ctx, ": it %s", daemon->purpose) : "");
	step(ctx, "an IPI stops %s to flush the TLB", victim_text(ctx));
	known_fix(ctx, daemon);
	if (ctx->finding->action) {
		fix_stop_actor(ctx, "flushes");
	} else if (!daemon) {
		step(ctx, "suspect: munmap, mprotect or madvise; no stack shows what it did");
		add_fix(ctx,
			"if it is one of those, stop it after start-up; for glibc's malloc, set "
			"MALLOC_TRIM_THRESHOLD_=-1 and MALLOC_MMAP_MAX_=0");
		add_fix(ctx,
			"move that thread's work to a process of its own; another core does not help");
		fix_numa_balancing(ctx, "also changes mappings");
	}
	if (!is_timed(ctx->group->lead))
		remark_how_to_trace(ctx, "which thread it is");
	remark_other_origins(ctx);
}
