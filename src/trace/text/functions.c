// SPDX-License-Identifier: GPL-2.0-only
/* Stalls in a trace of functions, and the one that the irqsoff and preemptoff tracers report. */
#include "reader.h"

#define CALLS_KEPT 256

/* The calls on one CPU since it was last seen to leave the kernel, or to stall. */
struct function_cpu {
	const char *function, *parent; /* of the last */
	struct line_head head;
	u64 time;
	u64 calls[CALLS_KEPT], parents[CALLS_KEPT]; /* hashes, each of which includes the burst */
	u64 burst;
};

bool function_spins(const char *name)
{
	return name &&
	       matches("@(*spin_lock_slowpath|*lock_slowpath|delay_*|*udelay|*ndelay|*_delay|smp_call_function*|"
		       "wait_for_@(xmitr|lsr)|multi_cpu_stop)",
		       name) &&
	       !contains(name, "mutex");
}

bool function_leaves_kernel(const char *name)
{
	return name &&
	       matches("@(*@(cpu|_|do_)idle?(_call|_enter*)|intel_idle*|*halt|*mwait*|*vcpu_@(run|enter*)|"
		       "*user_mode*|*user_@(enter|exit)|*ct_@(kernel|idle|irq|nmi)_*|rcu_@(eqs|irq|nmi)_*|irq_@(enter|exit)*)",
		       name);
}

static u64 hash_call(const struct function_cpu *cpu, const char *function, const char *parent)
{
	return hash_u64(hash_u64((uintptr_t)function + cpu->burst) ^ (uintptr_t)parent);
}

static bool has_hash(const u64 *hashes, u64 hash)
{
	return hashes[hash % CALLS_KEPT] == hash;
}

/* A depth of one may be the tracer's own, but a pending reschedule shows that none could happen. */
static bool defers_switch(const struct line_head *before, const struct line_head *after)
{
	return (before->preempt_off && after->preempt_off) ||
	       before->flags & after->flags & FLAG_NEED_RESCHED;
}

/*
 * A filter can hide all that lies between two calls, a return to the task included. So the second
 * must come from a function that was running before the first, and not just start that over:
 *
 *	d..2. raw_spin_rq_lock_nested <-load_balance
 *	d..3. queued_spin_lock_slowpath <-raw_spin_rq_lock_nested
 *	d..3. update_rq_clock <-load_balance			840 us later
 */
static bool is_stall(const struct function_cpu *cpu, const struct line_head *head,
		     const char *function, const char *parent)
{
	bool is_held = (cpu->head.irqs_off && head->irqs_off) || defers_switch(&cpu->head, head);
	bool spins = function_spins(cpu->function);

	if (cpu->head.task.tid != head->task.tid || !(is_held || spins) ||
	    (cpu->head.flags ^ head->flags) & (FLAG_HARDIRQ | FLAG_SOFTIRQ) ||
	    (head->task.tid == IDLE_TID && !spins &&
	     !(head->flags & (FLAG_HARDIRQ | FLAG_SOFTIRQ))) ||
	    function_leaves_kernel(cpu->function) || function_leaves_kernel(function) ||
	    (function == cpu->function && parent == cpu->parent))
		return false;
	return has_hash(cpu->parents, hash_call(cpu, NULL, parent)) &&
	       (spins || !has_hash(cpu->calls, hash_call(cpu, function, parent)));
}

static void note_step(struct text_trace *trace, struct function_cpu *cpu, const char *function,
		      const char *parent)
{
	const struct line_head *head = &trace->pending_head;
	struct section *section = &trace->section;
	struct event *event = &trace->pending;
	u64 ns = event->time - MIN(cpu->time, event->time);

	if (section->is_open && ns > section->longest_step) {
		section->longest_step = ns;
		section->stall.stall.inner = cpu->parent ? cpu->function : NULL;
		section->stall.stall.function = parent ?: section->stall.stall.function;
		section->in_interrupt |= cpu->head.flags & FLAG_HARDIRQ;
		section->is_preempt |= !cpu->head.irqs_off;
	}
	if (section->is_open || ns < LEAST_STALL_NS)
		return;
	if (parent && is_stall(cpu, head, function, parent)) {
		event->type = EVENT_KERNEL_STALL;
		event->stall = (typeof(event->stall)){
			parent, cpu->function, NULL, MIN(ns / NS_PER_US, (u64)UINT32_MAX),
			cpu->head.irqs_off ? STALL_IRQS_OFF
			: cpu->head.preempt_off || defers_switch(&cpu->head, head)
				? STALL_PREEMPT_OFF
				: STALL_SPINS
		};
	} else if (!function_spins(cpu->function)) {
		cpu->burst++;
	}
}

/* "FUNCTION <-PARENT", trace-cmd's "function: FUNCTION <-- PARENT", or in a section "FUNCTION". */
void take_function(struct text_trace *trace, const char *body)
{
	const char *arrow = strstr(body, " <-"), *function, *parent = NULL;
	u64 number = trace->pending.cpu;
	struct function_cpu *cpu;

	/* A wakeup tracer logs this just before its switch, which must be the first event. */
	if (!arrow && trace->section.wakeup_ns && streq(body, "__schedule"))
		trace->has_pending = false;
	if (!arrow && !trace->section.is_open)
		return;
	scan_function(skip_spaces(scan_text(body, "function:")) ?: body, &function);
	if (arrow)
		scan_function(arrow + strspn(arrow, " <-"), &parent);
	if (!function)
		return;
	cpu = table_get(&trace->function_cpus, number);
	if (cpu)
		note_step(trace, cpu, function, parent);
	else
		table_put(&trace->function_cpus, number, cpu = xcalloc(1, sizeof(*cpu)));
	cpu->function = function;
	cpu->parent = parent;
	cpu->head = trace->pending_head;
	cpu->time = trace->pending.time;
	cpu->calls[hash_call(cpu, function, parent) % CALLS_KEPT] =
		hash_call(cpu, function, parent);
	cpu->parents[hash_call(cpu, NULL, parent) % CALLS_KEPT] = hash_call(cpu, NULL, parent);
}

/* "| task: COMM-TID (uid:0 ..." and "=> started at: FUNCTION", which the wakeup tracers lack. */
void take_section_header(struct text_trace *trace, const char *line)
{
	const char *task = skip_spaces(scan_word(scan_word(line, "|"), "task:"));
	const char *end = task ? strstr(task, " (uid:") : NULL,
		   *dash = end ? memrchr(task, '-', end - task) : NULL;
	const char *start = skip_spaces(scan_word(line, "=> started at:")), *function;
	struct section *section = &trace->section;

	if (line && contains(line, "off latency trace"))
		section->is_preempt = contains(line, "preemptoff");
	if (dash && scan_int(dash + 1, &section->task.tid) && section->task.tid > 0) {
		set_comm(&section->task, task, dash - task);
		trace->full_names[section->task.tid % REMEMBERED_TASKS] = section->task;
	} else if (task) {
		section->task = (struct event_task){ 0 };
	}
	if (task && trace->stated.type) {
		section->wakeup_ns = trace->stated.span.duration;
		section->stall.cpu = trace->stated.cpu;
	}
	if (!start || !trace->stated.type)
		return;
	scan_function(start, &function);
	section->is_open = true;
	section->wakeup_ns = 0;
	section->in_interrupt =
		function &&
		matches("@(irqentry_*|irq_enter*|*_interrupt|do_IRQ|el[01]*_irq*|__irq_*)",
			function);
	section->stall =
		(struct event){ .cpu = trace->stated.cpu, .time = trace->stated.span.duration };
	section->stall.stall.function = function;
	table_free_values(&trace->function_cpus);
}

void finish_section(struct text_trace *trace)
{
	struct section section = trace->section;
	u64 ns = section.stall.time;
	struct line_head head = { .task = section.task,
				  .cpu = section.stall.cpu,
				  .flags = FLAG_SYNTHETIC |
					   (section.in_interrupt ? FLAG_HARDIRQ : 0) };
	struct event *event;

	finish_graph(trace);
	if (section.wakeup_ns && trace->tally.events) {
		/* The task that a wakeup tracer names is running at the end, and is the victim. */
		event = begin_event(trace, &head, trace->last_time);
		event->type = EVENT_STATED_LATENCY;
		event->span.duration = section.wakeup_ns;
	}
	if (section.is_open || section.wakeup_ns)
		trace->section = (struct section){ 0 };
	if (!section.is_open)
		return;
	event = begin_event(trace, &head, MAX(ns, trace->cpu_time[head.cpu]));
	event->type = EVENT_KERNEL_STALL;
	event->stall = section.stall.stall;
	event->stall.us = ns / NS_PER_US;
	event->stall.kind = section.is_preempt ? STALL_PREEMPT_OFF : STALL_IRQS_OFF;
	/* The stack is then of whatever was interrupted. */
	if (section.in_interrupt)
		event->stall.stack = NULL;
	if (2 * section.longest_step < ns)
		event->stall.inner = NULL;
}
