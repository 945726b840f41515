// SPDX-License-Identifier: GPL-2.0-only
/* The phrases and steps that the rules have in common. */
#include "rules.h"

#define OTHERS_NAMED 3

/* The thread id may have been reused, or be from another boot, so the name must agree. */
const struct thread *thread_of(const struct machine *machine, const struct who *who)
{
	const struct thread *thread = machine_thread(machine, who->tid);

	return thread && (!who->comm || starts_with(thread->comm, who->comm)) ? thread : NULL;
}

struct who with_process(const struct machine *machine, struct who who)
{
	const struct thread *thread = thread_of(machine, &who);

	if (thread) {
		who.pid = who.pid ?: thread->pid;
		who.comm = who.comm ?: thread->comm;
	}
	return who;
}

bool is_corenoise(const struct evidence *evidence, const struct who *who)
{
	return evidence->own_pid &&
	       (who->pid == evidence->own_pid || who->tid == evidence->own_pid);
}

const char *victim_text(struct inquiry *inquiry)
{
	if (!inquiry->finding->victim.tid)
		return "any application";
	return text_of(inquiry, "%s", format_who(&inquiry->finding->victim).text);
}

const char *where_text(struct inquiry *inquiry)
{
	return text_of(inquiry, "%s", format_cpus(&inquiry->finding->cpus).text);
}

const char *irq_text(struct inquiry *inquiry, int irq, const char *name)
{
	const struct irq *known = machine_irq(inquiry->machine, irq);

	name = name && *name ? name : known ? known->name : NULL;
	if (irq < 0)
		return name ? text_of(inquiry, "the %s interrupt", name) : "an interrupt";
	return name && *name ? text_of(inquiry, "IRQ %d (%s)", irq, name)
			     : text_of(inquiry, "IRQ %d", irq);
}

static const char *actor_text(struct inquiry *inquiry, const struct origin *origin)
{
	const char *name = origin->name;

	switch (origin->kind) {
	case ORIGIN_WORK:
		return text_of(inquiry, "%s, running %s", format_who(&origin->task).text, name);
	case ORIGIN_IRQ:
		return irq_text(inquiry, origin->irq, name);
	case ORIGIN_SOFTIRQ:
		if (!name)
			return "a softirq";
		if (origin->task.tid)
			return text_of(inquiry, "%s, through the %s softirq",
				       format_who(&origin->task).text, name);
		if (origin->irq >= 0)
			return text_of(inquiry, "%s, through the %s softirq",
				       irq_text(inquiry, origin->irq, NULL), name);
		return text_of(inquiry, "the %s softirq", name);
	case ORIGIN_TIMER:
		return name ? text_of(inquiry, "the timer %s", name) : "a timer";
	case ORIGIN_IPI:
		return "an IPI that arrives";
	default:
		return text_of(inquiry, "%s", format_who(&origin->task).text);
	}
}

const char *origin_text(struct inquiry *inquiry, const struct origin *origin)
{
	const char *actor;

	if (origin->kind == ORIGIN_UNKNOWN)
		return NULL;
	actor = actor_text(inquiry, origin);
	return text_of(inquiry, "%s on CPU %d%s", actor, origin->cpu,
		       origin->kind != ORIGIN_TASK && contains(actor, ", ") ? "," : "");
}

void blame(struct inquiry *inquiry, const struct who *who, int cpu)
{
	if (!who->tid)
		return;
	inquiry->finding->culprit = with_process(inquiry->machine, *who);
	inquiry->finding->culprit_cpu = cpu;
}

void blame_origin(struct inquiry *inquiry, const struct origin *origin)
{
	blame(inquiry, &origin->task, origin->cpu);
}

void step_setting(struct inquiry *inquiry, const char *path, const char *text)
{
	finding_link(inquiry->finding, text, path, machine_setting(inquiry->machine, path));
}

void step_affinity(struct inquiry *inquiry, const struct who *who)
{
	const struct thread *thread = thread_of(inquiry->machine, who);

	if (!thread || cpuset_empty(&thread->affinity))
		return;
	step_at(inquiry, text_of(inquiry, "/proc/%d/status", thread->tid),
		text_of(inquiry, "Cpus_allowed_list: %s",
			report_cpu_list(inquiry->report, &thread->affinity)),
		"%s %s CPU %d", format_who(who).text,
		thread->bound			       ? "is bound to"
		: cpuset_count(&thread->affinity) == 1 ? "is pinned to"
						       : "may run on",
		cpuset_count(&thread->affinity) == 1 ? cpuset_first(&thread->affinity)
						     : inquiry->cpu);
}

void step_irq_delivery(struct inquiry *inquiry, int number, const char *name, int cpu)
{
	const struct irq *irq = machine_irq(inquiry->machine, number);
	bool effective = irq && cpuset_has(&irq->effective, cpu);
	const struct cpuset *target = !irq ? NULL : effective ? &irq->effective : &irq->affinity;

	step_at(inquiry,
		text_of(inquiry, "/proc/irq/%d/%s_affinity_list", number,
			effective ? "effective" : "smp"),
		target && !cpuset_empty(target) ? report_cpu_list(inquiry->report, target) : NULL,
		"%s is delivered to CPU %d", irq_text(inquiry, number, name), cpu);
	if (irq && contains(irq->name, ", "))
		remark(inquiry, "IRQ %d is shared by %s: moving it moves them all.", number,
		       irq->name);
}

/* Names the tasks that do the same as the culprit. */
void remark_other_origins(struct inquiry *inquiry)
{
	string_vec seen = { 0 };
	struct strbuf names = { 0 };

	vec_for_each(cause, &inquiry->group->causes) {
		const struct cause_key *key = &(*cause)->key;
		const struct who *who =
			key->submitter.task.tid ? &key->submitter.task : &key->origin.task;

		if (!who->comm || key->mechanism != inquiry->key->mechanism ||
		    seen.len > OTHERS_NAMED || streq(who->comm, inquiry->finding->culprit.comm) ||
		    string_vec_has(&seen, who->comm))
			continue;
		*vec_push(&seen) = who->comm;
		strbuf_separate(&names, ", ");
		strbuf_puts(&names, seen.len > OTHERS_NAMED ? "and others" : format_who(who).text);
	}
	if (names.len)
		remark(inquiry, "Some of it comes from %s.", names.text);
	strbuf_free(&names);
	vec_free(&seen);
}

void remark_how_to_trace(struct inquiry *inquiry, const char *to_learn)
{
	remark(inquiry, "To learn %s, run there: `sudo corenoise -c %s --save noise.tar.gz`",
	       to_learn, report_cpu_list(inquiry->report, &inquiry->finding->cpus));
}
