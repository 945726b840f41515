// SPDX-License-Identifier: GPL-2.0-only
/* The phrases and steps that the rules have in common. */
#include "rules.h"

#define OTHERS_NAMED 3

bool has_finding(const struct report *report, const char *id, int cpu)
{
	vec_for_each_ptr(finding, &report->findings)
		if (streq(finding->id, id) && cpuset_has(&finding->cpus, cpu))
			return true;
	return false;
}

const char *victim_text(struct finding_ctx *ctx)
{
	if (!ctx->finding->victim.tid)
		return "any application";
	return text_of(ctx, "%s", format_who(&ctx->finding->victim).text);
}

const char *where_text(struct finding_ctx *ctx)
{
	if (cpuset_empty(&ctx->finding->cpus))
		return "a CPU";
	return text_of(ctx, "%s", format_cpus(&ctx->finding->cpus).text);
}

const char *irq_text(struct finding_ctx *ctx, int irq, const char *name)
{
	const struct irq *known = machine_irq(ctx->machine, irq);

	name = name && *name ? name : known ? known->name : NULL;
	if (irq < 0)
		return name ? text_of(ctx, "the %s interrupt", name) : "an interrupt";
	return name && *name ? text_of(ctx, "IRQ %d (%s)", irq, name) : text_of(ctx, "IRQ %d", irq);
}

static bool is_through_softirq(const struct origin *origin)
{
	return origin->kind == ORIGIN_SOFTIRQ && origin->name &&
	       (origin->task.tid || origin->irq >= 0);
}

static const char *actor_text(struct finding_ctx *ctx, const struct origin *origin)
{
	const char *name = origin->name;

	switch (origin->kind) {
	case ORIGIN_WORK:
		return text_of(ctx, "%s, running %s", format_who(&origin->task).text, name);
	case ORIGIN_IRQ:
		return irq_text(ctx, origin->irq, name);
	case ORIGIN_SOFTIRQ:
		if (!is_through_softirq(origin))
			return name ? text_of(ctx, "the %s softirq", name) : "a softirq";
		return text_of(ctx, "%s, through the %s softirq",
			       origin->task.tid ? format_who(&origin->task).text
						: irq_text(ctx, origin->irq, NULL),
			       name);
	case ORIGIN_TIMER:
		return name ? text_of(ctx, "the timer %s", name) : "a timer";
	case ORIGIN_IPI:
		return "an IPI that arrives";
	default:
		return text_of(ctx, "%s", format_who(&origin->task).text);
	}
}

const char *origin_text(struct finding_ctx *ctx, const struct origin *origin)
{
	bool has_clause = origin->kind == ORIGIN_WORK || is_through_softirq(origin);

	if (origin->kind == ORIGIN_UNKNOWN)
		return NULL;
	if (origin->cpu == NO_CPU)
		return text_of(ctx, "%s%s", actor_text(ctx, origin), has_clause ? "," : "");
	return text_of(ctx, "%s on CPU %d%s", actor_text(ctx, origin), origin->cpu,
		       has_clause ? "," : "");
}

void blame(struct finding_ctx *ctx, const struct who *who, int cpu)
{
	if (!who->tid)
		return;
	ctx->finding->culprit = with_process(ctx->machine, *who);
	ctx->finding->culprit_cpu = cpu;
}

void blame_origin(struct finding_ctx *ctx, const struct origin *origin)
{
	blame(ctx, &origin->task, origin->cpu);
}

static void step_boost(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const char *lender = key->obstacle.task.tid
				     ? text_of(ctx, "%s", format_who(&key->obstacle.task).text)
				     : "a task";

	if (!(key->flags & CAUSE_BOOSTED))
		return;
	step(ctx,
	     "%s waits for a lock that %s holds, which so inherits its priority: a priority boost",
	     lender, format_who(&key->displacer).text);
	add_fix(ctx, "give %s a higher priority than %s, or move that off the core",
		victim_text(ctx), lender);
}

void step_affinity(struct finding_ctx *ctx, const struct who *who)
{
	const struct thread *thread = thread_of(ctx->machine, who);

	if (!thread || cpuset_empty(&thread->affinity))
		return;
	step_at(ctx, text_of(ctx, "/proc/%d/status", thread->tid),
		text_of(ctx, "Cpus_allowed_list: %s",
			report_cpu_list(ctx->report, &thread->affinity)),
		"%s %s CPU %d", format_who(who).text,
		thread->bound			       ? "is bound to"
		: cpuset_count(&thread->affinity) == 1 ? "is pinned to"
						       : "may run on",
		cpuset_count(&thread->affinity) == 1 ? cpuset_first(&thread->affinity) : ctx->cpu);
}

void step_irq_delivery(struct finding_ctx *ctx, int number, const char *name, int cpu)
{
	const struct irq *irq = machine_irq(ctx->machine, number);
	bool effective = irq && cpuset_has(&irq->effective, cpu);
	const struct cpuset *target = !irq ? NULL : effective ? &irq->effective : &irq->affinity;

	step_at(ctx,
		text_of(ctx, "/proc/irq/%d/%s_affinity_list", number,
			effective ? "effective" : "smp"),
		target && !cpuset_empty(target) ? report_cpu_list(ctx->report, target) : NULL,
		"%s is delivered to CPU %d", irq_text(ctx, number, name), cpu);
	if (irq && contains(irq->name, ", "))
		remark(ctx, "IRQ %d is shared by %s: moving it moves them all.", number, irq->name);
}

/* Names the tasks that do the same as the culprit. */
void remark_other_origins(struct finding_ctx *ctx)
{
	string_vec seen __autofree = { 0 };
	struct strbuf names __autofree = { 0 };

	vec_for_each_ptr(cause, &ctx->group->causes) {
		const struct cause_key *key = &cause->key;
		const struct who *who =
			key->submitter.task.tid ? &key->submitter.task : &key->origin.task;

		if (!who->comm || key->mechanism != ctx->key->mechanism ||
		    seen.len > OTHERS_NAMED || streq(who->comm, ctx->finding->culprit.comm) ||
		    streq(who->comm, ctx->key->origin.task.comm) ||
		    (key->origin.kind == ORIGIN_WORK &&
		     key->origin.name == ctx->key->origin.name) ||
		    string_vec_has(&seen, who->comm))
			continue;
		*vec_push(&seen) = who->comm;
		strbuf_item(&names, ", ", "%s",
			    seen.len > OTHERS_NAMED ? "and others" : format_who(who).text);
	}
	if (names.len)
		remark(ctx, "Some of it comes from %s.", names.text);
}

void remark_how_to_trace(struct finding_ctx *ctx, const char *to_learn)
{
	remark(ctx, "To learn %s, run there: `sudo corenoise -c %s --save noise.tar.gz`", to_learn,
	       report_cpu_list(ctx->report, &ctx->finding->cpus));
}

const char *in_place_of(struct finding_ctx *ctx)
{
	return ctx->finding->victim.tid ? text_of(ctx, " in place of %s", victim_text(ctx)) : "";
}

void step_displacement(struct finding_ctx *ctx, const char *doing)
{
	const struct who *who = &ctx->key->displacer;

	step_boost(ctx);
	step(ctx, "%s runs on %s%s%s", who->tid ? format_who(who).text : "another task",
	     where_text(ctx), in_place_of(ctx), doing);
}
