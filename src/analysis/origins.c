// SPDX-License-Identifier: GPL-2.0-only
/* The join across CPUs: what is noted where it is sent, and looked up where it arrives. */
#include <signal.h>

#include "episode.h"

static void continue_chain(struct timed_origin *from, const struct timed_origin *before)
{
	const char *work = before->origin.kind == ORIGIN_WORK ? before->origin.name : NULL;

	from->origin.starter = before->origin.starter;
	from->origin.earlier = before->origin.earlier ?: before->stack ?: work;
	from->delayed |= before->delayed;
}

static void describe_frame(struct timed_origin *from, const struct frame *frame)
{
	const struct origin *before = &frame->from.origin;
	struct origin *origin = &from->origin;

	origin->irq = frame->irq;
	origin->name = frame->name;
	switch (frame->kind) {
	case SOURCE_IPI:
		origin->kind = ORIGIN_IPI;
		/* An IPI only passes on what its sender wanted. */
		if (before->kind != ORIGIN_UNKNOWN)
			*origin = *before;
		break;
	case SOURCE_SOFTIRQ:
		origin->kind = ORIGIN_SOFTIRQ;
		if (before->kind != ORIGIN_UNKNOWN) {
			origin->irq = before->irq;
			origin->task = before->task;
			origin->starter = before->starter;
		}
		break;
	case SOURCE_TIMER:
		origin->kind = ORIGIN_TIMER;
		from->delayed = true;
		continue_chain(from, &frame->from);
		break;
	default:
		origin->kind = ORIGIN_IRQ;
	}
}

/* Who is acting on this CPU. In a handler that is not the task, which was merely interrupted. */
void origin_note(struct timed_origin *from, struct cpu_state *cpu, const struct event *event)
{
	const struct frame *top = top_frame(cpu);
	struct origin *origin = &from->origin;
	struct task *task = cpu->current;

	*origin = (struct origin){ .cpu = cpu->number, .irq = -1 };
	from->time = cpu->now;
	from->stack = NULL;
	from->delayed = false;
	if (top && top->type != FRAME_WORK) {
		describe_frame(from, top);
	} else if (event->flags & (FLAG_HARDIRQ | FLAG_SOFTIRQ)) {
		origin->kind = event->flags & FLAG_HARDIRQ ? ORIGIN_IRQ : ORIGIN_SOFTIRQ;
	} else if (task && task->class == TASK_STOPPER && task->waker.origin.kind) {
		/* It runs only the function that its waker handed it. */
		*origin = task->waker.origin;
		from->stack = task->waker.stack;
	} else if (task && task->class != TASK_IDLE) {
		struct who who = task_who(task);

		origin->kind = task->work.function ? ORIGIN_WORK : ORIGIN_TASK;
		origin->name = task->work.function;
		origin->task = who;
		if (task->class == TASK_USER)
			origin->starter = who;
		else if (task->work.function || task->serves_waker)
			continue_chain(from,
				       task->work.function ? &task->work.queued : &task->waker);
	}
}

static struct send *recent_send(struct watched_cpu *watch, unsigned int age)
{
	return &watch->sends[(watch->nr_sends - 1 - age) % SENDS_KEPT];
}

/* A call to several CPUs is logged for each of them, and has one stack. */
static bool continues_call(const struct cpu_state *cpu, const struct event *event)
{
	return event->flags & FLAG_SYNTHETIC ||
	       (event->type == EVENT_CALL_QUEUE && cpu->sent && cpu->sent->pending &&
		!cpu->sent->from.stack && cpu->sent->function == event->call.function);
}

void on_send(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct watched_cpu *watch = watch_of(analysis, event->call.target);
	const char *function = event->call.function;
	bool is_dispatch = name_is(function, CALL_DISPATCH);
	struct send *send;

	cpu->queued_work = 0;
	cpu->acted = EVENT_IPI_SEND;
	/* The IPI that carries a queued call names only the dispatcher. */
	if (event->type == EVENT_IPI_SEND && is_dispatch) {
		if (trace_has(&analysis->facts, EVENT_CALL_QUEUE))
			return;
		function = NULL;
	}
	if (!continues_call(cpu, event))
		cpu->sent = NULL;
	if (!watch)
		return;
	if (event->type == EVENT_IPI_SEND && hard_kind_by_name(function) != HARD_DEVICE)
		function = NULL;
	send = &watch->sends[watch->nr_sends++ % SENDS_KEPT];
	*send = (struct send){
		.function = function,
		.callsite = event->call.callsite,
		.from = origin_here(cpu, event),
		.is_call = event->type == EVENT_CALL_QUEUE || is_dispatch,
		.pending = true,
		.sibling = cpu->sent == send ? NULL : cpu->sent,
	};
	cpu->sent = send;
}

void on_call_request(struct analysis *analysis __unused, struct cpu_state *cpu,
		     const struct event *event)
{
	cpu->requested = event->call.function;
}

static bool may_arrive_as(const struct analysis *analysis, const struct send *send,
			  enum hard_kind kind)
{
	/* Without csd_queue_cpu, a send that is not known to be a call may still be one. */
	if (kind == HARD_CALL_FUNCTION)
		return send->is_call || !trace_has(&analysis->facts, EVENT_CALL_QUEUE);
	/* irq_work has a function, and a reschedule has none. */
	return !send->is_call && !!send->function == (kind == HARD_IRQ_WORK);
}

/* Gives an arriving IPI the latest send that could have caused it. */
void deliver_ipi(struct analysis *analysis, struct watched_cpu *watch, struct frame *frame)
{
	for (unsigned int age = SENDS_KEPT; age--;) {
		struct send *send = recent_send(watch, age);

		if (!send->pending || !may_arrive_as(analysis, send, frame->subtype))
			continue;
		send->pending = false;
		frame->from = send->from;
		frame->function = send->function;
		/* Without a stack, the caller of resched_curr() or kick_process() is one frame. */
		if (frame->subtype == HARD_RESCHEDULE)
			frame->from.stack = frame->from.stack ?: send->callsite;
	}
}

/* One IPI can run several calls, so each looks for its own sender. */
void deliver_call(struct watched_cpu *watch, const struct frame *ipi, struct frame *call)
{
	for (unsigned int age = 0; age < SENDS_KEPT; age++) {
		struct send *send = recent_send(watch, age);

		if (call->name && send->function == call->name) {
			call->from = send->from;
			return;
		}
	}
	if (!ipi->function)
		call->from = ipi->from;
}

static struct timed_origin *tlb_sender(struct analysis *analysis, int pid)
{
	return &analysis->tlb_senders[pid ? 1 + pid % (ARRAY_SIZE(analysis->tlb_senders) - 1) : 0];
}

/* The sender's event names no target, but only a thread of the same process can be it. */
static const struct timed_origin *guess_tlb_sender(struct analysis *analysis, int pid)
{
	const struct timed_origin *same = tlb_sender(analysis, pid),
				  *last = tlb_sender(analysis, 0);

	if (pid && same->origin.task.pid == pid && same->time + NS_PER_SEC > last->time)
		return same;
	/* Else it was kswapd or kcompactd, or a thread whose process is unknown. */
	return last;
}

void on_tlb_flush(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct candidate *candidate;
	struct timed_origin from;

	if (event->tlb.reason == TLB_SEND_IPI) {
		from = origin_here(cpu, event);
		*tlb_sender(analysis, 0) = *tlb_sender(analysis, from.origin.task.pid) = from;
		return;
	}
	candidate = event->tlb.reason == TLB_REMOTE_SHOOTDOWN ? candidate_running(cpu) : NULL;
	if (!candidate ||
	    (candidate->key.mechanism != BY_CALL && candidate->key.mechanism != BY_TLB))
		return;
	candidate->key.mechanism = BY_TLB;
	candidate->rank = RANK_HANDLER;
	if (candidate->key.origin.kind == ORIGIN_UNKNOWN && cpu->current)
		candidate->key.origin = guess_tlb_sender(analysis, cpu->current->pid)->origin;
}

/* What was noted may since have been replaced, by another CPU's doing or by an interrupt's. */
static bool give_stack(struct timed_origin *from, const struct cpu_state *cpu, const char *stack)
{
	if (from->stack || from->origin.cpu != cpu->number || !cpu->current ||
	    from->origin.task.tid != cpu->current->tid)
		return false;
	from->stack = stack;
	return true;
}

void on_stack(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	const char *stack = event->stack.functions;
	struct send *send = cpu->sent;
	struct work_item *item;
	struct task *task;

	if (cpu->acted == EVENT_IPI_SEND) {
		for (int left = analysis->nr_cpus; send && left--; send = send->sibling)
			/* Of the kprobes' IPIs, only smp_call_function*()'s have a stack taken. */
			if (give_stack(&send->from, cpu, stack) && send->is_call)
				send->function = send->function ?: cpu->requested;
		cpu->requested = NULL;
	} else if (cpu->acted == EVENT_WORK_QUEUE) {
		item = table_get(&analysis->works, cpu->queued_work);
		if (item)
			give_stack(&item->queued, cpu, stack);
	} else if (cpu->acted == EVENT_WAKING) {
		task = table_get(&analysis->tasks, cpu->woke);
		if (task)
			give_stack(&task->waker, cpu, stack);
	} else if (cpu->acted == EVENT_SWITCH) {
		task = table_get(&analysis->tasks, cpu->slept);
		if (task && task->victim)
			task->victim->sleep.stack = stack;
	}
	cpu->acted = EVENT_OTHER;
}

void on_signal(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct task *task = task_get(analysis, cpu, &event->signal.task);
	struct timed_origin from = origin_here(cpu, event);

	note_timer_owner(cpu, task);
	if (event->signal.number >= SIGSTOP && event->signal.number <= SIGTTOU)
		analysis->stop = (typeof(analysis->stop)){ task->pid, task->tid, from.origin };
	/* The event names one thread, but complete_signal() may choose any other of its process. */
	vec_for_each(core, &analysis->result->cores) {
		struct cpu_state *target = analysis->cpus[core->cpu];
		const struct task *running = target->current;

		if (running && (running == task || (task->pid && running->pid == task->pid)))
			episode_note_signal(analysis, target, &from, event->signal.number);
	}
}

static struct submission *by_sector(struct analysis *analysis, const struct event *event)
{
	return &analysis->by_sector[hash_u64(event->block.sector) %
				    ARRAY_SIZE(analysis->by_sector)];
}

static struct submission *by_disk(struct analysis *analysis, u32 dev)
{
	return &analysis->by_disk[hash_u64(dev) % ARRAY_SIZE(analysis->by_disk)];
}

void on_block_submit(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct submission submission = {
		.dev = event->block.dev,
		.write = event->block.write,
		.sector = event->block.sector,
	};

	/* A request is often issued by a kworker, long after its submitter queued it. */
	if (event->type == EVENT_BLOCK_ISSUE && trace_has(&analysis->facts, EVENT_BLOCK_QUEUE))
		return;
	submission.origin = origin_here(cpu, event).origin;
	*by_sector(analysis, event) = *by_disk(analysis, submission.dev) = submission;
}

void on_block_complete(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	const struct submission *submission = by_sector(analysis, event);
	struct candidate *candidate = candidate_running(cpu);
	u32 dev = event->block.dev;

	if (!candidate || candidate->key.submitter.kind != ORIGIN_UNKNOWN)
		return;
	/* Under NVMe multipath, a request completes on a hidden disk that nobody submits to. */
	if ((!dev || by_disk(analysis, dev)->dev != dev) && submission->dev &&
	    submission->sector == event->block.sector)
		dev = submission->dev;
	/* Merged and split requests start at sectors that no bio did. */
	if (submission->dev != dev || submission->sector != event->block.sector)
		submission = by_disk(analysis, dev);
	candidate->key.dev = dev;
	candidate->key.flags |= CAUSE_BLOCK | (event->block.write ? CAUSE_WRITE : 0);
	if (dev && submission->dev == dev)
		candidate->key.submitter = submission->origin;
}
