// SPDX-License-Identifier: GPL-2.0-only
/* The analysis that rtla timerlat prints as it stops. The latency's largest part is its cause. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>

#include "summary.h"

/* Each has its time, and then on lines of their own "NAME:NUMBER TIME us" for what made it up. */
static const struct {
	const char *label;
	enum mechanism mechanism;
} parts[] = {
	{ "IRQ handler delay", BY_KERNEL },    { "Timerlat IRQ duration", BY_TIMER },
	{ "Blocking thread:", BY_TASK },       { "Thread interference", BY_TASK },
	{ "IRQ interference", BY_DEVICE_IRQ }, { "Softirq interference", BY_SOFTIRQ },
	{ "NMI interference", BY_NMI },
};

/* The figure before the last "us", and where it starts. */
static const char *time_of(const char *line, u64 *ns)
{
	const char *unit = NULL, *start;

	for (const char *at = line; (at = strstr(at, " us")); at++)
		unit = !at[3] || at[3] == ' ' ? at : unit;
	for (start = unit; start && start > line && strchr("0123456789.", start[-1]);)
		start--;
	return start < unit && scan_figure(start, NS_PER_US, ns) ? start : NULL;
}

static void weigh(struct rtla_analysis *analysis, const struct statement *part, u64 ns)
{
	if (ns >= analysis->best_ns) {
		analysis->best = *part;
		analysis->best_ns = ns;
	}
}

static u64 add_to_total(struct rtla_analysis *analysis, struct who member, u64 ns)
{
	u64 about[] = { analysis->part.key.mechanism, (uintptr_t)member.comm, member.tid };
	u64 hash = hash_bytes(about, sizeof(about));
	u64 *total = table_get(&analysis->totals, hash);

	if (!total) {
		total = xcalloc(1, sizeof(*total));
		table_put(&analysis->totals, hash, total);
	}
	*total = MIN(*total + ns, BIT(56));
	return *total;
}

static void take_member(struct rtla_analysis *analysis, struct who member, u64 ns)
{
	struct statement part = analysis->part;
	struct cause_key *key = &part.key;
	enum hard_kind kind = hard_kind_by_name(member.comm);

	if (key->mechanism == BY_TASK && member.tid) {
		key_for_task(key, member);
	} else if (key->mechanism == BY_SOFTIRQ) {
		key->softirq = member.tid < NR_SOFTIRQS ? softirq_name(member.tid) : NULL;
	} else if (key->mechanism == BY_DEVICE_IRQ && kind == HARD_DEVICE) {
		key->handler = member.comm;
		key->irq = member.tid;
	} else if (key->mechanism == BY_DEVICE_IRQ) {
		key->mechanism = kind == HARD_LOCAL_TIMER     ? BY_TIMER
				 : kind == HARD_CALL_FUNCTION ? BY_CALL
							      : BY_IPI;
		key->vector = key->mechanism == BY_IPI ? member.comm : NULL;
	} else {
		/* The idle task blocks nothing: that time is the way out of idle. */
		key->mechanism = BY_WAKEUP;
	}
	weigh(analysis, &part, add_to_total(analysis, member, ns));
}

/* The stack is taken in timerlat's interrupt, so what held that up is below its frames. */
static void take_frame(struct rtla_analysis *analysis, const char *function)
{
	struct label name = label_printf("%.*s", (int)strcspn(function, " +"), function);

	if (name_is(name.text, FRAME_IRQ_ENTRY))
		strbuf_truncate(&analysis->stack, 0);
	else if (analysis->stack.len < STACK_MAX_LEN - sizeof(name.text) - strlen(STACK_SEPARATOR))
		strbuf_item(&analysis->stack, STACK_SEPARATOR, "%s", name.text);
}

static void finish(struct summary *summary, u64 latency_ns)
{
	struct rtla_analysis *analysis = &summary->analysis;
	struct statement best = analysis->best;
	const char *stack = analysis->stack.len ? intern_long(analysis->stack.text) : NULL;

	analysis->is_open = false;
	if (!analysis->best_ns)
		return;
	if (best.key.mechanism == BY_KERNEL && analysis->from_idle) {
		best.key.mechanism = BY_WAKEUP;
	} else if (best.key.mechanism == BY_KERNEL) {
		best.key.displacer = analysis->blocker;
		best.key.flags = CAUSE_LATE_TIMER;
		best.key.function = stack_holder(stack);
	}
	if (best.key.mechanism == BY_KERNEL ||
	    (analysis->blocker.tid && best.key.displacer.tid == analysis->blocker.tid))
		best.stack = stack;
	best.count = 1;
	best.total_ns = best.max_ns = MAX(latency_ns, analysis->best_ns);
	summary_restate(summary, best, AT_THE_END);
}

void finish_rtla_analysis(struct summary *summary)
{
	if (summary->analysis.is_open)
		finish(summary, 0);
}

static bool start(struct summary *summary, u64 cpu)
{
	struct rtla_analysis *analysis = &summary->analysis;

	finish_rtla_analysis(summary);
	strbuf_free(&analysis->stack);
	table_free_values(&analysis->totals);
	*analysis = (struct rtla_analysis){ .is_open = cpu != UNMEASURED,
					    .cpu = MIN(cpu, (u64)MAX_CPUS) };
	return analysis->is_open;
}

static bool take_part(struct rtla_analysis *analysis, const char *line, u64 ns)
{
	array_for_each(part, parts) {
		if (!starts_with(line, part->label))
			continue;
		analysis->part = statement_of(WITNESS_TIMERLAT, part->mechanism, analysis->cpu);
		analysis->in_blocking = starts_with(line, "Blocking");
		analysis->from_idle |= contains(line, "from idle");
		if (part->mechanism == BY_KERNEL || part->mechanism == BY_TIMER ||
		    part->mechanism == BY_NMI)
			weigh(analysis, &analysis->part, ns);
		return true;
	}
	return false;
}

bool read_rtla_analysis(struct summary *summary, const char *line)
{
	struct rtla_analysis *analysis = &summary->analysis;
	const char *time;
	struct who member;
	u64 ns = 0;

	if (contains(line, "hit stop tracing, analyzing it"))
		return start(summary, figure_after(line, "CPU", 1));
	if (!analysis->is_open)
		return false;
	if (starts_with(line, "-> ")) {
		take_frame(analysis, line + strlen("-> "));
		return true;
	}
	time = time_of(line, &ns);
	if (time && (starts_with(line, "Thread latency:") ||
		     (starts_with(line, "IRQ latency:") && contains(line, "100%")))) {
		finish(summary, ns);
		return true;
	}
	/* Where it stopped in the interrupt, the thread under that has no time. */
	if ((time || streq(line, "Blocking thread:")) && take_part(analysis, line, ns))
		return true;
	member = scan_who(line, time ?: strchr(line, '\0'));
	if (!member.comm || !analysis->part.witness || starts_with(line, "IRQ latency"))
		return false;
	if (analysis->in_blocking)
		analysis->blocker = member;
	if (time && analysis->part.key.mechanism != BY_KERNEL &&
	    analysis->part.key.mechanism != BY_TIMER)
		take_member(analysis, member, ns);
	return true;
}
