// SPDX-License-Identifier: GPL-2.0-only
/* One cause, one finding: folding each core's symptoms into the group of their cause. */
#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/rules/rules.h"

/* Function calls are a storm from this many a second, or in all if the time is unknown or short. */
#define STORM_RATE 20
/* How many IPIs and timers one displacement can account for. */
#define SYMPTOMS_EACH 6
/* ...and how many times longer than it one of them can be. */
#define SYMPTOM_LENGTH 50
/* What a cause leaves behind it comes at most once in this many of its own episodes. */
#define AFTERMATH_PARTS 4
/* add_interrupt_randomness() arms its timer once a second, or after this many interrupts. */
#define INTERRUPTS_PER_MIX 1024

static enum mechanism mechanism_of(const struct group *group)
{
	return group->lead->key.mechanism;
}

static u64 size_of(const struct group *group)
{
	return is_timed(group->lead) ? group->total_ns : group->count;
}

static bool only_symptoms(const struct group *group)
{
	return group->symptoms == group->count;
}

static bool displaces(const struct group *group)
{
	const struct cause_key *key = &group->lead->key;

	return !only_symptoms(group) && !group->own &&
	       (key->displacer.tid || key->mechanism == BY_THROTTLING ||
		key->mechanism == BY_QUOTA || key->mechanism == BY_MIGRATION);
}

static bool shares_irq(const struct group *a, const struct group *b)
{
	vec_for_each(cause, &b->causes)
		if ((*cause)->key.irq >= 0 && (*cause)->key.irq == a->lead->key.irq)
			return true;
	return false;
}

static bool same_disk_work(const struct group *group, const struct group *into)
{
	if (into->rule != RULE_BLOCK_COMPLETION)
		return false;
	if (group->rule == RULE_BLOCK_COMPLETION)
		return !group->lead->key.dev &&
		       (into->lead->key.dev || (!group->subject && into->subject));
	if (group->rule == RULE_KSOFTIRQD_PREEMPTION)
		return group->lead->key.flags & CAUSE_BLOCK;
	return group->rule == RULE_DEVICE_IRQ && shares_irq(group, into);
}

static bool same_softirq_work(const struct group *group, const struct group *into)
{
	bool deferred = group->rule == RULE_KSOFTIRQD_PREEMPTION;
	bool into_deferred = into->rule == RULE_KSOFTIRQD_PREEMPTION;

	if (group->rule == RULE_SOFTIRQ_NOISE && into_deferred)
		return streq(group->subject, into->subject);
	if (group->rule == RULE_SOFTIRQ_NOISE && into->rule == RULE_DEVICE_IRQ)
		return shares_irq(group, into);
	/* An IRQ's work, done now inline and now in a thread, goes by where most of it was done. */
	return (deferred || group->rule == RULE_DEVICE_IRQ) &&
	       (into_deferred || into->rule == RULE_DEVICE_IRQ) && shares_irq(group, into) &&
	       size_of(group) <= size_of(into);
}

/* The same thing as a larger group, seen without the event that names it. */
static bool is_nameless_part(const struct group *group, const struct group *into)
{
	if (group->subject || group->lead->key.flags & CAUSE_OVERFLOW || group->count > into->count)
		return false;
	if (mechanism_of(group) == BY_CALL)
		return mechanism_of(into) == BY_CALL || mechanism_of(into) == BY_TLB ||
		       into->lead->key.flags & CAUSE_VIA_IPI;
	return group->rule == into->rule;
}

static bool is_scheduler_machinery(const struct group *group)
{
	const struct cause_key *key = &group->lead->key;

	switch (key->mechanism) {
	case BY_IPI:
		return !key->function || name_is(key->function, CALL_KICK);
	case BY_CALL:
		return name_is(key->function, CALL_KICK);
	case BY_TIMER:
		return name_is(key->function, TIMER_SCHEDULER);
	default:
		return only_symptoms(group);
	}
}

/* Kernel work on a core leaves a few timers and a little softirq work behind it. */
static bool is_aftermath(const struct group *group, const struct group *into)
{
	const struct cause_key *key = &group->lead->key;

	if (!is_timed(group->lead) || group->count * AFTERMATH_PARTS > into->count)
		return false;
	/* ksoftirqd was woken for work that was then done inline, before it ran. */
	if (key->mechanism == BY_KSOFTIRQD && !key->softirq &&
	    (into->lead->key.irq >= 0 || mechanism_of(into) == BY_SOFTIRQ))
		return true;
	if (group->total_ns > into->total_ns)
		return false;
	if (name_is(key->function, TIMER_RCU_NOCB))
		return true;
	if (key->mechanism == BY_TICK)
		return !key->dependency;
	/* Woken for nothing, or for what a tick left. */
	return key->mechanism == BY_KSOFTIRQD &&
	       (!key->softirq || (name_is(key->origin.name, TIMER_TICK_ANY) && !key->function));
}

/* Arming mix_interrupt_randomness kicks a tickless CPU. Before Linux 6.4 the kick has no name. */
static bool is_kick_for_randomness(const struct evidence *evidence, const struct group *group,
				   const struct group *into)
{
	return into->lead->key.irq >= 0 && is_timed(group->lead) && mechanism_of(group) == BY_IPI &&
	       is_scheduler_machinery(group) && cause_ipi(&group->lead->key) == HARD_IRQ_WORK &&
	       group->count <= MIN(into->count, 1 + evidence->window_ns / NS_PER_SEC +
							into->count / INTERRUPTS_PER_MIX);
}

static bool is_symptom_of(const struct evidence *evidence, const struct group *group,
			  const struct group *into)
{
	const struct cause_key *key = &group->lead->key;

	if (is_aftermath(group, into) || is_kick_for_randomness(evidence, group, into))
		return true;
	/* A timer that is armed from another CPU comes with a kick. */
	if (is_scheduler_machinery(group) && into->rule == RULE_TIMER_NOISE &&
	    key->origin.kind == ORIGIN_TIMER)
		return streq(key->origin.name, into->subject);
	/* Device interrupts arm this timer, on their own CPU. */
	if (name_is(key->function, TIMER_RANDOMNESS))
		return into->lead->key.irq >= 0;
	if (mechanism_of(into) == BY_WAKEUP)
		return key->mechanism == BY_IPI && !key->function && group->count <= into->count;
	if (!displaces(into))
		return false;
	/* The scheduler keeps the tick for as long as a second task, or a quota, is there. */
	if (key->mechanism == BY_TICK)
		return cause_tick_dependency(key) == TICK_SCHED &&
		       (mechanism_of(into) == BY_TASK || mechanism_of(into) == BY_THROTTLING ||
			mechanism_of(into) == BY_QUOTA ||
			group->count <= into->count * SYMPTOMS_EACH);
	if (mechanism_of(into) == BY_THROTTLING || mechanism_of(into) == BY_QUOTA)
		return is_scheduler_machinery(group);
	return is_scheduler_machinery(group) && group->count <= into->count * SYMPTOMS_EACH &&
	       group->max_ns / SYMPTOM_LENGTH <= into->max_ns;
}

/* On a core that nobody has claimed, which tasks ran matters less than that they did. */
static bool is_one_of_a_crowd(const struct evidence *evidence, const struct group *group,
			      const struct group *into)
{
	return is_ordinary_load(evidence, group) && is_ordinary_load(evidence, into) &&
	       size_of(group) <= size_of(into) &&
	       !is_corenoise(evidence, &group->lead->key.displacer) &&
	       !is_corenoise(evidence, &into->lead->key.displacer);
}

static bool belongs_to(const struct evidence *evidence, const struct group *group,
		       const struct group *into)
{
	if (group->own != into->own)
		return false;
	/* --expect covers what a source brings with it, but no neighbour, and nothing longer. */
	if (group->expected != into->expected)
		return into->expected && is_symptom_of(evidence, group, into) &&
		       group->max_ns <= into->max_ns;
	return same_disk_work(group, into) || same_softirq_work(group, into) ||
	       is_nameless_part(group, into) || is_symptom_of(evidence, group, into) ||
	       is_one_of_a_crowd(evidence, group, into);
}

static void fold_core(const struct evidence *evidence, struct group *first, struct group *end)
{
	for (struct group *group = first; group < end; group++) {
		struct group *best = NULL;
		u64 symptoms;

		for (struct group *into = first; group->causes.len && into < end; into++)
			if (into != group && into->causes.len &&
			    belongs_to(evidence, group, into) &&
			    (!best || size_of(into) > size_of(best)))
				best = into;
		if (!best)
			continue;
		symptoms = best->symptoms +
			   (is_symptom_of(evidence, group, best) ? group->count : group->symptoms);
		group_absorb(best, group);
		best->symptoms = symptoms;
	}
}

static void settle_rule(struct group *group, const struct evidence *evidence)
{
	double rate = rate_of(evidence, group->count);

	/* The task was woken onto the core, and never ran: only its IPIs were felt. */
	if (only_symptoms(group) && group->lead->key.displacer.tid &&
	    group->rule != RULE_DEVICE_IRQ)
		group->rule = RULE_IPI_NOISE;
	if (group->rule != RULE_CAL_STORM || (!is_timed(group->lead) && group->severity))
		return;
	if ((rate < 0 ? group->count : rate) < STORM_RATE)
		group->rule = RULE_IPI_NOISE;
}

void groups_fold(group_vec *groups, const struct evidence *evidence)
{
	for (size_t first = 0, end = 0; first < groups->len; first = end) {
		while (end < groups->len && groups->items[end].cpu == groups->items[first].cpu)
			end++;
		fold_core(evidence, groups->items + first, groups->items + end);
	}
	vec_for_each(group, groups) {
		if (!group->causes.len)
			continue;
		grade_group(evidence, group);
		settle_rule(group, evidence);
	}
}
