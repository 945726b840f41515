// SPDX-License-Identifier: GPL-2.0-only
/* Describing each handler and task of an episode as the cause that it would be. */
#include <corenoise/base/names.h>

#include "state.h"

/* One handler dwarfs another when it takes this many times as long. */
#define DWARFS 4

static void suspect_init(struct suspect *suspect, enum rank rank, enum mechanism mechanism,
			 const struct cpu_state *cpu, const struct trail *trail)
{
	suspect->rank = rank;
	suspect->stack = trail->stack;
	suspect->key = (struct cause_key){ .mechanism = mechanism, .cpu = cpu->number, .irq = -1 };
	if (trail->origin.kind != ORIGIN_UNKNOWN)
		suspect->key.origin = trail->origin;
}

/* With no room left, the least suspect makes way: it could not have won. */
static struct suspect *suspect_new(struct watch *watch)
{
	struct suspect *slot = watch->suspects;

	if (watch->facts.nr_suspects < MAX_SUSPECTS)
		slot += watch->facts.nr_suspects++;
	else
		array_for_each(other, watch->suspects)
			if (other->rank < slot->rank ||
			    (other->rank == slot->rank && other->ns < slot->ns))
				slot = other;
	slot->ns = 0;
	return slot;
}

static void describe_softirq(struct suspect *suspect, const struct cpu_state *cpu,
			     enum softirq vector)
{
	const struct raise *raise = &cpu->raises[vector];
	const struct origin *origin = &raise->trail.origin;

	suspect->key.softirq = softirq_name(vector);
	suspect->key.flags |= vector == SOFTIRQ_BLOCK ? CAUSE_BLOCK : 0;
	if (origin->kind == ORIGIN_UNKNOWN)
		return;
	suspect->key.origin = *origin;
	suspect->key.irq = origin->cpu == cpu->number ? origin->irq : -1;
	suspect->key.flags |= raise->via_ipi ? CAUSE_VIA_IPI : 0;
	suspect->stack = raise->trail.stack;
}

static void describe_work(struct suspect *suspect, const struct work_item *work)
{
	suspect->key.function = work->function;
	suspect->key.workqueue = work->workqueue;
	suspect->key.flags |= work->unbound ? CAUSE_UNBOUND : 0;
	suspect->key.origin = work->queued.origin;
	suspect->stack = work->queued.stack;
}

/* The thread is called irq/NUMBER-HANDLER, cut to fit. */
static void describe_irq_thread(struct analysis *analysis, struct suspect *suspect,
				const struct task *task)
{
	char *dash;
	long number = strtol(task->comm + strlen("irq/"), &dash, 10);
	const struct irq *irq = machine_irq(analysis->machine, number);

	suspect->key.irq = number;
	suspect->key.handler = intern(irq && irq->name ? irq->name : dash + (*dash == '-'));
}

void suspect_init_task(struct analysis *analysis, struct suspect *suspect, struct cpu_state *cpu,
		       struct task *task)
{
	static const enum mechanism mechanisms[] = {
		[TASK_USER] = BY_TASK,	     [TASK_KSOFTIRQD] = BY_KSOFTIRQD,
		[TASK_KWORKER] = BY_KWORKER, [TASK_IRQ_THREAD] = BY_DEVICE_IRQ,
		[TASK_STOPPER] = BY_KTHREAD, [TASK_KTHREAD] = BY_KTHREAD,
	};
	static const struct trail nobody;

	/* Who wakes a user's task is its own affair, and would only split its cause. */
	suspect_init(suspect, RANK_TASK, mechanisms[task->class], cpu,
		     task->class == TASK_USER ? &nobody : &task->waker);
	suspect->key.displacer = task_who(task);
	switch (task->class) {
	case TASK_KSOFTIRQD:
		for (int vector = NR_SOFTIRQS; vector-- && !suspect->key.softirq;)
			if (cpu->raises[vector].pending)
				describe_softirq(suspect, cpu, vector);
		break;
	case TASK_KWORKER:
		suspect->key.flags |= name_is(task->comm, COMM_UNBOUND_KWORKER) ? CAUSE_UNBOUND : 0;
		if (task->work.function)
			describe_work(suspect, &task->work);
		break;
	case TASK_IRQ_THREAD:
		describe_irq_thread(analysis, suspect, task);
		break;
	default:
		suspect->key.comm = suspect->key.displacer.comm;
	}
	/* The lockup detector's timer wakes a thread only to see that it can run. */
	if (task->class != TASK_USER && name_is(suspect->key.origin.name, TIMER_LOCKUP_WATCHDOG)) {
		suspect->key.mechanism = BY_TIMER;
		suspect->key.function = suspect->key.origin.name;
	}
}

/* Makes this the displacer, adding to its time if the episode has seen it before. */
static void displace(struct watch *watch, const struct suspect *new)
{
	struct suspect *suspect = watch->suspects, *end = suspect + watch->facts.nr_suspects;

	while (suspect < end &&
	       (suspect->rank != RANK_TASK ||
		suspect->key.displacer.tid != new->key.displacer.tid ||
		suspect->key.name != new->key.name ||
		(new->key.mechanism == BY_KWORKER && suspect->key.function != new->key.function)))
		suspect++;
	if (suspect == end) {
		suspect = suspect_new(watch);
		*suspect = *new;
	}
	watch->facts.displacer = suspect;
}

/* The running task displaces the victim, or a kworker that does so starts an item. */
void suspect_task(struct analysis *analysis, struct cpu_state *cpu)
{
	struct suspect new = { 0 }, *old = cpu->watch->facts.displacer;

	suspect_init_task(analysis, &new, cpu, cpu->current);
	/* The time that a worker took to find its first item goes to that item. */
	if (old && !old->key.function) {
		new.ns = old->ns;
		*old = new;
	} else {
		displace(cpu->watch, &new);
	}
}

static void suspect_ksoftirqd(struct cpu_state *cpu, enum softirq vector)
{
	static const struct trail nobody;
	struct suspect new = { 0 }, *old = cpu->watch->facts.displacer;

	suspect_init(&new, RANK_TASK, BY_KSOFTIRQD, cpu, &nobody);
	new.key.displacer = old->key.displacer;
	describe_softirq(&new, cpu, vector);
	if (old->key.softirq) {
		displace(cpu->watch, &new);
	} else {
		new.ns = old->ns;
		*old = new;
	}
}

static void describe_call(struct suspect *suspect, const char *function)
{
	suspect->key.function = function;
	suspect->rank = name_is(function, CALL_KICK) ? RANK_SYMPTOM : RANK_HANDLER;
	if (name_is(function, CALL_TLB))
		suspect->key.mechanism = BY_TLB;
}

void suspect_init_handler(struct analysis *analysis, struct suspect *suspect, struct cpu_state *cpu,
			  const struct frame *frame)
{
	struct cause_key *key = &suspect->key;

	suspect_init(suspect, RANK_HANDLER, BY_IPI, cpu, &frame->trail);
	if (frame->type == FRAME_SOFTIRQ) {
		key->mechanism = BY_SOFTIRQ;
		describe_softirq(suspect, cpu, frame->subtype);
	} else if (frame->type == FRAME_WORK) {
		suspect_init_task(analysis, suspect, cpu, cpu->current);
	} else if (frame->type == FRAME_NMI) {
		key->mechanism = BY_NMI;
		key->function = frame->name;
	} else if (frame->kind == SOURCE_TIMER) {
		key->mechanism = BY_TICK;
	} else if (frame->kind == SOURCE_IRQ) {
		key->mechanism = BY_DEVICE_IRQ;
		key->handler = frame->name;
		key->irq = frame->irq;
		/* NVMe completes its requests in the handler, which only block events would show.
		 */
		if (!trace_has(&analysis->facts, EVENT_BLOCK_COMPLETE) &&
		    name_is(frame->name, HANDLER_NVME))
			key->flags = CAUSE_BLOCK;
	} else if (frame->subtype == HARD_CALL_FUNCTION) {
		key->mechanism = BY_CALL;
		describe_call(suspect, frame->function);
		/* Without sender events, the first call after a remote wakeup is taken to be its.
		 */
		if (!frame->function && cpu->watch->contender_ipi_due && cpu->watch->contender.rank)
			suspect->rank = RANK_SYMPTOM;
		cpu->watch->contender_ipi_due = false;
	} else {
		key->vector = frame->name;
		key->function = frame->function;
		if (!frame->function || name_is(frame->function, CALL_KICK))
			suspect->rank = RANK_SYMPTOM;
	}
}

/* A timer's or a call's function says more than the interrupt around it did. */
static void refine(struct suspect *suspect, const struct frame *frame)
{
	struct cause_key *key = &suspect->key;

	if (frame->type == FRAME_CALL) {
		if (key->mechanism != BY_CALL || (key->function && suspect->rank == RANK_HANDLER &&
						  key->function != frame->name))
			return;
		describe_call(suspect, frame->name);
		key->origin = frame->trail.origin;
		suspect->stack = frame->trail.stack;
	} else if (name_is(frame->name, TIMER_TICK) || key->mechanism == BY_TIMER) {
		return;
	} else if (key->mechanism == BY_KSOFTIRQD) {
		key->function = key->function ?: frame->name;
	} else if (suspect->rank != RANK_TASK) {
		/* Where a device's interrupt drives the timers, the timer is still the cause. */
		*key = (struct cause_key){
			.mechanism = BY_TIMER, .cpu = key->cpu, .function = frame->name, .irq = -1
		};
	}
}

/* The suspect that raised a softirq in this episode, if one did. */
static struct suspect *raiser(const struct cpu_state *cpu, enum softirq vector)
{
	const struct raise *raise = &cpu->raises[vector];
	struct watch *watch = cpu->watch;

	if (raise->pending)
		return raise->episode == watch->serial && raise->suspect != &watch->bystander
			       ? raise->suspect
			       : NULL;
	if (!watch->facts.nr_suspects)
		return NULL;
	/* With no raise event, a softirq belongs to the interrupt just before it. */
	suspect_raised(&watch->suspects[watch->facts.nr_suspects - 1], vector);
	return &watch->suspects[watch->facts.nr_suspects - 1];
}

/* The tick raises softirqs for others. Work that dwarfs it is a cause in its own right. */
void suspect_softirq_ended(struct cpu_state *cpu, const struct frame *frame)
{
	struct suspect *suspect = frame->suspect;
	bool runs_timers = frame->subtype == SOFTIRQ_TIMER || frame->subtype == SOFTIRQ_HRTIMER;

	if (suspect->key.mechanism != BY_TICK &&
	    (suspect->key.mechanism != BY_TIMER || runs_timers))
		return;
	if (frame->net_ns * (DWARFS + 1) <= suspect->ns * DWARFS)
		return;
	suspect->rank = RANK_HANDLER;
	suspect->key = (struct cause_key){ .mechanism = BY_SOFTIRQ, .cpu = cpu->number, .irq = -1 };
	describe_softirq(suspect, cpu, frame->subtype);
}

void suspect_frame(struct analysis *analysis, struct cpu_state *cpu, struct frame *frame)
{
	struct frame *parent = frame > cpu->frames && frame[-1].suspect ? frame - 1 : NULL;
	struct watch *watch = cpu->watch;
	struct suspect *displacer = watch->facts.displacer;
	bool is_callback = frame->type == FRAME_TIMER || frame->type == FRAME_CALL;

	if (is_callback && parent) {
		frame->suspect = parent->suspect;
	} else if (displacer && frame->type == FRAME_SOFTIRQ &&
		   displacer->key.mechanism == BY_KSOFTIRQD) {
		suspect_ksoftirqd(cpu, frame->subtype);
		frame->suspect = watch->facts.displacer;
	} else if (displacer && frame->type == FRAME_SOFTIRQ &&
		   displacer->key.mechanism == BY_DEVICE_IRQ) {
		frame->suspect = displacer;
		suspect_raised(displacer, frame->subtype);
	} else if (displacer) {
		frame->suspect = &watch->bystander;
		suspect_init_handler(analysis, frame->suspect, cpu, frame);
	} else if (frame->type != FRAME_SOFTIRQ ||
		   !(frame->suspect = raiser(cpu, frame->subtype))) {
		frame->suspect = suspect_new(watch);
		suspect_init_handler(analysis, frame->suspect, cpu, frame);
	}
	if (is_callback)
		refine(frame->suspect, frame);
	frame->answers = parent ? parent->answers : frame->suspect;
}

void suspect_raised(struct suspect *suspect, enum softirq vector)
{
	struct cause_key *key = &suspect->key;

	if (key->mechanism == BY_DEVICE_IRQ) {
		key->raised = key->raised ?: softirq_name(vector);
	} else if (key->mechanism == BY_CALL) {
		key->mechanism = BY_SOFTIRQ;
		key->softirq = softirq_name(vector);
		key->function = NULL;
		key->flags |= CAUSE_VIA_IPI;
		suspect->rank = RANK_HANDLER;
	} else {
		return;
	}
	key->flags |= vector == SOFTIRQ_BLOCK ? CAUSE_BLOCK : 0;
}

/* The running handler has woken a task onto this CPU. */
void suspect_woke(struct cpu_state *cpu)
{
	struct suspect *suspect = suspect_running(cpu);

	cpu->watch->facts.exit.woke_task = true;
	if (!suspect || suspect->rank != RANK_HANDLER)
		return;
	if (suspect->key.mechanism == BY_TIMER
		    ? name_is(suspect->key.function, TIMER_WAKER)
		    : suspect->key.mechanism == BY_CALL && !suspect->key.function)
		suspect->rank = RANK_SYMPTOM;
}

/* The one that an event on this CPU tells more about, if an episode is open. */
struct suspect *suspect_running(struct cpu_state *cpu)
{
	if (!cpu->watch || cpu->watch->state != EPISODE_OPEN)
		return NULL;
	if (cpu->depth)
		return top_frame(cpu)->suspect;
	return cpu->watch->facts.displacer && cpu->current->class == TASK_IRQ_THREAD
		       ? cpu->watch->facts.displacer
		       : NULL;
}
