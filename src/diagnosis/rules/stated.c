// SPDX-License-Identifier: GPL-2.0-only
/* What a statement adds to a finding: who says so and, where that gives no cause, what it rules
 * out. */
#include "rules.h"

/* The wakeup's own path is no suspect where the average is this small a part of the worst. */
#define RARE_FACTOR 4

/* Throttling takes 50 ms of each second by default, give or take a tick. */
#define LEAST_THROTTLE_NS (40 * NS_PER_MS)
#define MOST_THROTTLE_NS (60 * NS_PER_MS)

#define SCAN "sudo corenoise %s-d 10m --stop-on-gap %lluus"
#define PROBE "sudo corenoise probe %s-d 10m --stop-on-gap %lluus"

static const struct {
	const char *name, *figure;
	const char *rules_out; /* whatever its figures are */
	bool spins;
} witnesses[NR_WITNESSES] = {
	[WITNESS_CYCLICTEST] = { "cyclictest", "a late wakeup",
				 .rules_out = "the application's own code, locks and page faults" },
	[WITNESS_OSLAT] = { "oslat", "a gap", "idle states and wakeups, as it never sleeps", true },
	[WITNESS_SYSJITTER] = { "sysjitter", "a gap", "idle states and wakeups, as it never sleeps",
				true },
	[WITNESS_HWLATDETECT] = { "hwlatdetect", "a gap",
				  "the kernel and every task, as it spins with interrupts off",
				  true },
	[WITNESS_TIMERLAT] = { "rtla timerlat", .figure = "a late wakeup" },
	[WITNESS_OSNOISE] = { "rtla osnoise", "a gap", .spins = true },
	[WITNESS_HWNOISE] = { "rtla hwnoise", "a gap",
			      "interrupts, softirqs and tasks, as it spins with interrupts off",
			      true },
	[WITNESS_CPU_STAT] = { .name = "the cgroup's cpu.stat" },
	[WITNESS_KERNEL_LOG] = { .name = "the kernel's log" },
	[WITNESS_CUT_TRACE] = { .name = "the trace" },
};

const char *witness_text(const struct statement *statement)
{
	return witnesses[statement->witness].name;
}

/* The counts may leave only one kind of source. */
enum mechanism stated_mechanism(const struct statement *statement)
{
	unsigned int absent = statement->absent;
	unsigned int kernel = BIT(SOURCE_IRQ) | BIT(SOURCE_SOFTIRQ) | BIT(SOURCE_THREAD);

	if (statement->key.mechanism != BY_UNKNOWN || !statement->max_ns ||
	    (statement->witness != WITNESS_HWNOISE && (absent & kernel) != kernel))
		return statement->key.mechanism;
	return absent & BIT(SOURCE_NMI)	       ? BY_HARDWARE
	       : absent & BIT(SOURCE_HARDWARE) ? BY_NMI
					       : BY_UNKNOWN;
}

static void step_absent_sources(struct finding_ctx *ctx, const struct statement *statement)
{
	static const char *const names[NR_SOURCE_KINDS] = {
		[SOURCE_HARDWARE] = "the hardware", [SOURCE_NMI] = "NMIs",
		[SOURCE_IRQ] = "interrupts",	    [SOURCE_SOFTIRQ] = "softirqs",
		[SOURCE_THREAD] = "other tasks",
	};
	struct strbuf list __autofree = { 0 };

	for (int kind = 0; kind < NR_SOURCE_KINDS; kind++)
		if (statement->absent & BIT(kind) && names[kind])
			strbuf_item(&list, ", ", "%s", names[kind]);
	if (list.len)
		step(ctx, "its counts rule out %s", list.text);
}

static void step_irq_latency(struct finding_ctx *ctx, const struct statement *statement)
{
	if (statement->irq_ns == UNMEASURED)
		return;
	if (2 * statement->irq_ns > statement->max_ns) {
		step(ctx,
		     "the timer's interrupt was itself %s late, which rules out other tasks and softirqs: suspect interrupts that were off, an idle state, or the firmware",
		     format_duration(statement->irq_ns).text);
		return;
	}
	step(ctx,
	     "the timer's interrupt was at most %s late, which rules out the firmware, idle states and interrupts that were off: most of the delay came after it, from a task, a softirq or another interrupt",
	     format_duration(statement->irq_ns).text);
}

static void step_smis(struct finding_ctx *ctx, const struct statement *statement)
{
	if (statement->smis == UNMEASURED)
		return;
	if (!statement->smis) {
		step(ctx, "it counted no SMIs, which rules those out");
		return;
	}
	step(ctx, "it counted %s SMI%s, in which the firmware stops every CPU: suspect those first",
	     format_count(statement->smis).text, plural(statement->smis));
	add_fix(ctx,
		"time the firmware's gaps, while the machine is out of service: `sudo hwlatdetect --duration=10m`");
}

static void step_throttling(struct finding_ctx *ctx, const struct statement *statement)
{
	if (!statement->is_realtime || statement->max_ns < LEAST_THROTTLE_NS ||
	    statement->max_ns > MOST_THROTTLE_NS)
		return;
	step(ctx,
	     "it spins as SCHED_FIFO, and real-time throttling or the fair server takes 50 ms a second from such a task: suspect those first");
	add_fix(ctx,
		"see whether throttling is on, which it is unless this prints -1: `sysctl kernel.sched_rt_runtime_us`");
}

static void fix_by_looking(struct finding_ctx *ctx, const struct statement *statement)
{
	const char *cpus =
		ctx->cpu == NO_CPU
			? ""
			: text_of(ctx, "-c %s ", report_cpu_list(ctx->report, &ctx->finding->cpus));
	unsigned long long us = MAX(statement->max_ns / 2 / NS_PER_US, 1ULL);

	if (statement->witness == WITNESS_TIMERLAT)
		add_fix(ctx,
			"catch the next one, and give corenoise the analysis that this prints: `sudo rtla timerlat top %s-a %llu`",
			cpus, us);
	else if (witnesses[statement->witness].spins)
		add_fix(ctx, "catch the next one, with its cause: `" PROBE "`", cpus, us);
	else
		add_fix(ctx, "catch the next one, with its cause, while %s runs: `" SCAN "`",
			witness_text(statement), cpus, us);
}

void explain_summary(struct finding_ctx *ctx)
{
	const struct statement *statement = ctx->group->lead->statement;
	const char *figure = witnesses[statement->witness].figure ?: "a gap";
	const char *where = ctx->cpu == NO_CPU && statement->thread >= 0
				    ? text_of(ctx, "in its thread %d", statement->thread)
				    : text_of(ctx, "on %s", where_text(ctx));

	summarise(ctx, "%s saw %s of %s %s, and its summary cannot say why",
		  witness_text(statement), figure, format_duration(statement->max_ns).text, where);
	step(ctx, "%s saw %s of %s %s", witness_text(statement), figure,
	     format_duration(statement->max_ns).text, where);
	if (statement->usual_ns != UNMEASURED && !witnesses[statement->witness].spins &&
	    statement->usual_ns < statement->max_ns / RARE_FACTOR)
		step(ctx, "the average is %s, which rules out a path that is always slow",
		     format_duration(statement->usual_ns).text);
	if (witnesses[statement->witness].rules_out)
		step(ctx, "that tool rules out %s", witnesses[statement->witness].rules_out);
	step_absent_sources(ctx, statement);
	step_irq_latency(ctx, statement);
	step_smis(ctx, statement);
	step_throttling(ctx, statement);
	fix_by_looking(ctx, statement);
}

/* A group adds up what it must to be graded. The finding gives only what was stated. */
void end_with_statement(struct finding_ctx *ctx)
{
	const struct statement *lead = ctx->group->lead->statement;
	struct finding *finding = ctx->finding;

	if (!lead)
		return;
	vec_for_each_ptr(cause, &ctx->group->causes) {
		if (cause->statement && cause->statement->count == UNMEASURED)
			finding->count = UNMEASURED;
		if (cause->statement && cause->statement->total_ns == UNMEASURED)
			finding->total_ns = UNMEASURED;
	}
	finding->inferred = lead->witness == WITNESS_CUT_TRACE;
	if (lead->witness == WITNESS_CPU_STAT) {
		finding->total_ns = lead->total_ns;
		remark(ctx,
		       "cpu.stat counts from the cgroup's start, so it may not be happening now.");
	} else if (lead->witness == WITNESS_KERNEL_LOG) {
		remark(ctx,
		       "This is from the kernel's log, which may be old, and repeats few such lines.");
	} else if (lead->witness != WITNESS_CUT_TRACE && ctx->key->mechanism != BY_UNKNOWN) {
		remark(ctx, "This is on the word of %s.", witness_text(lead));
	}
	if (lead->stack && ctx->key->mechanism != BY_KERNEL && lead->witness == WITNESS_TIMERLAT)
		step(ctx, "it stays in the kernel, where it is not preempted: %s", lead->stack);
}
