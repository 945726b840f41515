// SPDX-License-Identifier: GPL-2.0-only
/* Gaps that a saved trace gives whole, after the fact: a stall, hwlat's, and a late timer. */
#include "episode.h"

/* Less than this is the way through the timer's interrupt. */
#define LEAST_LATE_NS (10 * NS_PER_US)
#define LEAST_LATE_PARTS 4

static struct candidate candidate_on(const struct cpu_state *cpu, enum mechanism mechanism, u64 ns)
{
	return (struct candidate){ RANK_HANDLER, ns, .key = { mechanism, cpu->number, .irq = -1 } };
}

/* Inside another gap it is that one's cause, if it is most of it. */
static void file_gap(struct analysis *analysis, struct cpu_state *cpu, struct candidate gap,
		     u64 end, enum source_kind kind, const char *name)
{
	struct watched_cpu *watch = cpu->watch;
	u64 end_ns = end - MIN(analysis->start, end), start_ns = end_ns - MIN(gap.ns, end_ns);

	if (watch->state == EPISODE_OPEN) {
		if (!watch->facts.has_stall || gap.ns > watch->stall.ns)
			watch->stall = gap;
		watch->facts.has_stall = true;
		return;
	}
	episode_close(analysis, cpu, false);
	*watch->episode = (struct episode){ cpu->number, watch->core->victim, start_ns, end_ns,
					    gap.ns,	 .nr_spans = 1 };
	watch->episode->spans[0] = (struct span){ kind,
						  name,
						  gap.key.irq,
						  .start_ns = start_ns,
						  .length_ns = gap.ns,
						  .sent_ns = UNMEASURED,
						  .function = gap.key.function };
	gap.key.flags |= watch->no_victim ? CAUSE_NO_VICTIM : 0;
	account_source(analysis, watch, kind, name, gap.key.irq, gap.ns);
	account_episode(analysis, watch, account_cause(analysis, &gap.key, gap.stack, gap.ns),
			false);
}

static void file_stall(struct analysis *analysis, struct cpu_state *cpu, struct candidate stall,
		       u64 end)
{
	const char *comm = stall.key.displacer.comm;

	file_gap(analysis, cpu, stall, end, comm ? SOURCE_THREAD : SOURCE_OVERHEAD,
		 comm ?: intern("kernel"));
}

void on_kernel_stall(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	static const unsigned int flags[] = {
		[STALL_IRQS_OFF] = CAUSE_IRQS_OFF, [STALL_PREEMPT_OFF] = CAUSE_PREEMPT_OFF
	};
	struct candidate stall = candidate_on(cpu, BY_KERNEL, event->stall.us * NS_PER_US);

	/* A sleeping victim did not feel it, unless a tracer reports it as the worst of all. */
	if (!cpu->watch || (cpu->watch->state != EPISODE_OPEN && !victim_runs(analysis, cpu) &&
			    !(event->flags & FLAG_SYNTHETIC)))
		return;
	stall.stack = event->stall.stack;
	stall.key.function = stack_holder(stall.stack) ?: event->stall.function ?: event->stall.inner;
	stall.key.inner = event->stall.inner;
	stall.key.flags = flags[event->stall.kind];
	if (!(event->flags & (FLAG_HARDIRQ | FLAG_SOFTIRQ)))
		stall.key.displacer = task_who(cpu->current);
	file_stall(analysis, cpu, stall, cpu->now);
}

void on_hardware_gap(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	bool is_nmi = (u64)MAX(event->span.number, 0) * 2 * NS_PER_US > event->span.duration;

	if (!cpu->watch)
		return;
	cpu->watch->core->states_latency = true;
	file_gap(analysis, cpu,
		 candidate_on(cpu, is_nmi ? BY_NMI : BY_HARDWARE, event->span.duration), cpu->now,
		 is_nmi ? SOURCE_NMI : SOURCE_HARDWARE, intern(is_nmi ? "nmi" : "hardware"));
}

/* Where the trace has a tool's mark, keeps what was going on as the victim's timer fired. */
void note_for_mark(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct watched_cpu *watch = cpu->watch;
	struct timed_handler *last = watch->handlers;
	bool shows_context =
		event->flags & FLAG_KNOWN || trace_has(&analysis->facts, EVENT_HARD_ENTRY);
	struct task *task;

	if (event->type == EVENT_HARD_ENTRY) {
		last[1] = last[0];
		*last = (struct timed_handler){ event->hard.name, event->hard.irq, event->hard.kind,
						cpu->now, UNMEASURED };
	} else if (event->type == EVENT_HARD_EXIT) {
		last->end = cpu->now;
	}
	if ((event->type != EVENT_WAKING && event->type != EVENT_WAKEUP) || !cpu->current ||
	    (shows_context && !(event->flags & FLAG_HARDIRQ) && !cpu->depth))
		return;
	task = table_get(&analysis->tasks, event->wake.task.tid);
	if (!task || !task->victim || task->victim->state == VICTIM_WAITING)
		return;
	watch->timer_wake = (struct timer_wake){ task->tid,
						 task->off_since,
						 cpu->now,
						 task_who(cpu->current),
						 cpu->current->work.function,
						 { last[0], last[1] } };
}

static struct candidate late_by_handler(const struct cpu_state *cpu,
					const struct timed_handler *handler, u64 ns)
{
	struct candidate late = candidate_on(cpu,
					     handler->kind == HARD_LOCAL_TIMER	   ? BY_TIMER
					     : handler->kind == HARD_CALL_FUNCTION ? BY_CALL
										   : BY_DEVICE_IRQ,
					     ns);

	if (late.key.mechanism == BY_DEVICE_IRQ) {
		late.key.handler = handler->name;
		late.key.irq = handler->irq;
	}
	return late;
}

/* cyclictest counts from when its timer was due, the scheduler's events from the wakeup. */
static u64 file_late_timer(struct analysis *analysis, struct cpu_state *cpu, u64 latency)
{
	const struct timer_wake *wake = &cpu->watch->timer_wake;
	u64 due = cpu->now - MIN(latency, cpu->now), ns = wake->time - MIN(due, wake->time);
	struct candidate late = candidate_on(cpu, wake->under.tid ? BY_KERNEL : BY_WAKEUP, ns);

	if (!cpu->current || cpu->current->tid != wake->tid || due < wake->asleep_since ||
	    cpu->watch->state == EPISODE_OPEN || ns < LEAST_LATE_NS ||
	    ns < latency / LEAST_LATE_PARTS)
		return 0;
	array_for_each(handler, wake->handlers) {
		u64 from = MAX(handler->start, due), to = MIN(handler->end, wake->time);

		if (handler->start && to > from && 2 * (to - from) > ns) {
			file_gap(analysis, cpu, late_by_handler(cpu, handler, ns), wake->time,
				 SOURCE_IRQ, handler->name);
			return ns;
		}
	}
	if (!wake->under.tid) {
		file_gap(analysis, cpu, late, wake->time, SOURCE_WAIT, intern("wakeup"));
		return ns;
	}
	late.key.flags = CAUSE_LATE_TIMER;
	late.key.displacer = wake->under;
	late.key.function = wake->work;
	file_stall(analysis, cpu, late, wake->time);
	return ns;
}

void on_stated_latency(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	u64 ns = event->span.duration, late_ns;

	if (!cpu->watch)
		return;
	late_ns = event->span.number == STATED_WAKEUP ? file_late_timer(analysis, cpu, ns) : 0;
	cpu->watch->core->states_latency = true;
	/* It is then two gaps, and the events need to explain only the longer. */
	cpu->watch->core->stated_ns =
		MAX(cpu->watch->core->stated_ns, late_ns > ns / 2 ? late_ns : ns - late_ns);
}
