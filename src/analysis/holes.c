// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time between a handler's exit and the CPU's next event. No event marks the return to the
 * victim, so a hole is part of the gap only if two things hold: the kernel was bound to reach that
 * event before returning, and the hole is no wider than the way there. In doubt the gap ends.
 */
#include "episode.h"

/*
 * The way through __schedule() is about as long as a timer interrupt, which gives the machine's
 * speed without the victim having any part in it. Cold caches make it up to this many times longer.
 */
#define SCHEDULE_SPREAD 16
#define LEAST_SCHEDULE_BOUND_NS (16 * NS_PER_US)
#define MOST_SCHEDULE_BOUND_NS (500 * NS_PER_US)
/* Where no timer interrupt was timed; and the least for what irq_exit() is bound to do. */
#define USUAL_BOUND_NS (100 * NS_PER_US)

static u64 width(const struct cpu_state *cpu)
{
	return cpu->now - cpu->watch->clock;
}

static u64 schedule_bound(const struct analysis *analysis)
{
	if (analysis->shortest_timer_ns == UNMEASURED)
		return USUAL_BOUND_NS;
	return MAX(SCHEDULE_SPREAD * MIN(analysis->shortest_timer_ns,
					 MOST_SCHEDULE_BOUND_NS / SCHEDULE_SPREAD),
		   LEAST_SCHEDULE_BOUND_NS);
}

static bool fits_exit_path(const struct analysis *analysis, const struct cpu_state *cpu)
{
	return width(cpu) <= MAX(schedule_bound(analysis), USUAL_BOUND_NS);
}

static bool is_in_hole(const struct cpu_state *cpu)
{
	return cpu->watch && cpu->watch->state == EPISODE_SETTLING;
}

/* A task that was woken in the hole brings a new request, which says nothing of the old. */
static bool fits_request(const struct analysis *analysis, const struct cpu_state *cpu)
{
	return cpu->watch->last_wakeup <= cpu->watch->clock &&
	       width(cpu) <= schedule_bound(analysis);
}

static bool predates_hole(const struct cpu_state *cpu, const struct raise *raise)
{
	return raise->from.time <= cpu->watch->clock;
}

static bool has_softirq_to_run(const struct cpu_state *cpu)
{
	array_for_each(raise, cpu->raises)
		if (raise->pending && predates_hole(cpu, raise))
			return true;
	return false;
}

bool hole_joins_interrupt(const struct analysis *analysis, const struct cpu_state *cpu,
			  const struct event *event, const struct frame *frame)
{
	const struct exit_facts *last;

	if (!is_in_hole(cpu))
		return false;
	last = &cpu->watch->facts.exit;
	/*
	 * __schedule() clears the flag whomever it picks, so it has not run yet. But resched_curr()
	 * sends its IPI only if it found the flag clear.
	 */
	if (last->need_resched && event->flags & FLAG_NEED_RESCHED &&
	    frame->subtype != HARD_RESCHEDULE && fits_request(analysis, cpu))
		return true;
	/* __do_softirq() turns interrupts on before it logs the softirq that was raised. */
	if (event->flags & FLAG_SOFTIRQ && has_softirq_to_run(cpu))
		return fits_exit_path(analysis, cpu);
	/* __handle_irq_event_percpu() runs each handler of a shared line once. */
	if (frame->irq >= 0 && frame->irq == last->irq && frame->name != last->first_handler)
		return fits_exit_path(analysis, cpu);
	/* A tickless CPU that wakes a second task kicks itself, and takes that IPI at once. */
	return last->woke_task && frame->subtype == HARD_IRQ_WORK && fits_exit_path(analysis, cpu);
}

/* irq_exit() runs what was raised before it. With no raise event, any softirq may be that. */
bool hole_joins_softirq(const struct analysis *analysis, const struct cpu_state *cpu,
			const struct raise *raise)
{
	return is_in_hole(cpu) && (!raise->pending || predates_hole(cpu, raise)) &&
	       fits_exit_path(analysis, cpu);
}

static bool was_requested(const struct watched_cpu *watch, const struct event *event)
{
	const struct exit_facts *last = &watch->facts.exit;

	return last->need_resched || last->woke_task || last->resched_ipi ||
	       !(event->flags & FLAG_KNOWN);
}

/* Only among equals may the scheduler answer a request by picking the same task, unlogged. */
static bool is_between_equals(const struct event *event)
{
	return event->sched_switch.next.tid != IDLE_TID &&
	       MIN(event->sched_switch.prev_prio, FIRST_NORMAL_PRIO) ==
		       MIN(event->sched_switch.next_prio, FIRST_NORMAL_PRIO);
}

/*
 * A victim that stays in user mode reaches __schedule() only from an interrupt. One that is
 * switched out runnable with no request calls sched_yield(), so any later switch may be its own:
 *
 *	dNh. local_timer_exit		the scheduler picks the victim again, which runs...
 *	d... sched_switch: victim R	...until it yields
 */
static bool shows_yield(const struct analysis *analysis, const struct cpu_state *cpu,
			const struct event *event)
{
	const struct watched_cpu *watch = cpu->watch;

	/* A task that was only just switched in may find a request waiting, with no interrupt. */
	return !watch->no_victim && analysis->facts.sees_ticks && is_between_equals(event) &&
	       !was_requested(watch, event) && cpu->last_entry > watch->last_switch &&
	       cpu->last_entry > watch->last_wakeup;
}

/* For a switch that takes the CPU from a runnable victim. */
bool hole_joins_switch(const struct analysis *analysis, struct cpu_state *cpu,
		       const struct event *event)
{
	struct watched_cpu *watch = cpu->watch;

	watch->victim_yields |= shows_yield(analysis, cpu, event);
	return is_in_hole(cpu) && was_requested(watch, event) && fits_request(analysis, cpu) &&
	       !(watch->victim_yields && is_between_equals(event));
}

/* What the handler that ends here leaves for the kernel to do. */
void hole_note_handler(struct watched_cpu *watch, const struct frame *frame)
{
	struct exit_facts *last = &watch->facts.exit;

	if (frame->irq != last->irq)
		last->first_handler = frame->name;
	last->irq = frame->irq;
	last->resched_ipi |= frame->type == FRAME_HARD && frame->subtype == HARD_RESCHEDULE;
}
