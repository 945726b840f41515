// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function_graph tracer. Its comments are events, and so are the calls of interrupt handlers,
 * IPIs' functions, softirqs and work items where no comment shows them. Most columns are optional:
 *
 *	12.000345 |  6)  COMM-TID  | d..1. | + 71.250 us  |  FUNCTION();
 */
#include "reader.h"

#define MAX_DEPTH 96
#define OUTERMOST_INDENT 2

/* What a function shows of all that runs under it, down to the next that shows anything. */
enum context {
	IN_UNKNOWN,
	IN_HARDIRQ,
	IN_SOFTIRQ,
	IN_WAIT, /* the time may have been spent asleep */
};

/*
 * Under tracing_thresh there are only the returns of long calls, each named, and before its
 * caller's. These are the ones since the last outermost call.
 */
struct returns {
	size_t indent; /* of the last; 0 if there is none */
	struct line_head head;
	bool has_clock;
	/* Of the longest call that has no long callee: */
	const char *name, *caller;
	u64 ns, end;
	size_t reached; /* the indent of its outermost caller so far */
	enum context context;
};

struct call {
	const char *name;
	u64 start;
	u8 type; /* of the event that its entry made, or EVENT_OTHER */
	u8 vector;
};

struct graph_cpu {
	struct line_head head;
	u64 now;
	int left; /* the task just switched out, under which the lines go on for a while */
	bool has_picked, has_dequeued; /* in this call of the scheduler */
	unsigned int depth;
	struct call calls[MAX_DEPTH];
	struct returns returns;
	bool has_returns;
	/* BIT() of each type of entry that a call has open, and that a comment has shown. */
	u64 made, logged;
};

static const struct handler {
	const char *function, *name;
	int softirq; /* or -1 */
} handlers[] = {
	{ "__sysvec_apic_timer_interrupt", "local_timer", -1 },
	{ "smp_apic_timer_interrupt", "local_timer", -1 },
	{ "__sysvec_call_function_single", "call_function_single", -1 },
	{ "smp_call_function_single_interrupt", "call_function_single", -1 },
	{ "__sysvec_call_function", "call_function", -1 },
	{ "smp_call_function_interrupt", "call_function", -1 },
	{ "__sysvec_irq_work", "irq_work", -1 },
	{ "run_timer_softirq", .softirq = SOFTIRQ_TIMER },
	{ "net_tx_action", .softirq = SOFTIRQ_NET_TX },
	{ "net_rx_action", .softirq = SOFTIRQ_NET_RX },
	{ "blk_done_softirq", .softirq = SOFTIRQ_BLOCK },
	{ "tasklet_action", .softirq = SOFTIRQ_TASKLET },
	{ "run_rebalance_domains", .softirq = SOFTIRQ_SCHED },
	{ "sched_balance_softirq", .softirq = SOFTIRQ_SCHED },
	{ "rcu_core_si", .softirq = SOFTIRQ_RCU },
};

/* What process_one_work() and __handle_irq_event_percpu() call besides the item or the handler. */
static const char helpers[] =
	"@(_raw_*|raw_spin*|*cond_resched|*rcu_*|preempt_*|pwq_*|set_work_*|worker_*|wq_*|*wake_up*|kick_pool|"
	"find_worker_*|move_linked_*|*strscpy|lock_*|debug_*|add_interrupt_*|note_interrupt|__irq_wake_*|irq_enter*|irq_exit*|*sysvec_*|*common_interrupt)";

/* What calls a device's handler. A filter, or the compiler, can leave only the outer ones. */
static const char irq_callers[] = "?(__)handle_irq_event?(_percpu)";

/* What runs the functions that other CPUs have asked for, and what it calls besides. */
static const char call_callers[] = "?(__)flush_smp_call_function_queue";
static const char call_helpers[] = "@(llist_*|irq_work_*|csd_*|__csd_*)";

static const struct {
	const char *functions;
	enum context context;
} contexts[] = {
	/* The older entries run softirqs too, on their way out. */
	{ "@(*do_softirq*|handle_softirqs|?(__)irq_exit*)", IN_SOFTIRQ },
	{ "@(*sysvec_*|smp_*_interrupt|do_IRQ|*common_interrupt|gic_handle_irq|hrtimer_interrupt|"
	  "?(__)handle_irq_event*)",
	  IN_HARDIRQ },
	{ "@(*schedule?(_*)|*cond_resched*|*sleep*|*wait*|*mutex*|*rwsem*|down?(_*)|*futex*|*sync*|*idle*|"
	  "*sys_*|*syscall*|vfs_*|*_fault|*_@(read|write)_iter|*@(recv|send)msg*)",
	  IN_WAIT },
};

/* One of these without its callees is a graph that was cut short, and names no culprit. */
static const char dispatchers[] =
	"@(__hrtimer_run_queues|tick_sched_@(timer|handle)|tick_nohz_*handler|update_process_times|"
	"*smp_call_function*|handle_*_irq|generic_handle_*)";

static enum context context_of(const char *name)
{
	array_for_each(row, contexts)
		if (name && matches(row->functions, name))
			return row->context;
	return IN_UNKNOWN;
}

static bool is_interrupt(enum context context)
{
	return context == IN_HARDIRQ || context == IN_SOFTIRQ;
}

static const char *caller_of(const struct graph_cpu *cpu)
{
	return cpu->depth && cpu->depth <= MAX_DEPTH ? cpu->calls[cpu->depth - 1].name : NULL;
}

static void describe_entry(struct event *event, const struct graph_cpu *cpu, const char *name)
{
	const char *caller = caller_of(cpu);

	array_for_each(handler, handlers) {
		if (!streq(name, handler->function))
			continue;
		event->type = handler->name ? EVENT_HARD_ENTRY : EVENT_SOFTIRQ_ENTRY;
		if (handler->name)
			event->hard = (typeof(event->hard)){ intern(handler->name), -1,
							     hard_kind_by_name(handler->name) };
		else
			event->softirq.vector = handler->softirq;
		return;
	}
	if (caller && matches(irq_callers, caller) && !matches(irq_callers, name) &&
	    !matches(helpers, name)) {
		event->type = EVENT_HARD_ENTRY;
		event->hard = (typeof(event->hard)){ name, -1, HARD_DEVICE };
	} else if (caller && matches(call_callers, caller) && !matches(call_callers, name) &&
		   !matches(call_helpers, name) && !matches(helpers, name)) {
		event->type = EVENT_CALL_ENTRY;
		event->call.function = name;
	} else if ((streq(caller, "process_one_work") ||
		    streq(caller, "process_scheduled_works")) &&
		   !streq(name, "process_one_work") && !matches(helpers, name)) {
		event->type = EVENT_WORK_START;
		event->work = (typeof(event->work)){ .function = name, .target = NO_CPU };
	}
}

static void enter(struct text_trace *trace, struct graph_cpu *cpu, const char *name)
{
	struct event *event = begin_event(trace, &cpu->head, cpu->now), entry = *event;

	trace->graph_has_entries = true;
	if (cpu->depth >= MAX_DEPTH) {
		cpu->depth++;
		return;
	}
	if (starts_with(name, "schedule") || starts_with(name, "preempt_schedule"))
		cpu->has_picked = cpu->has_dequeued = false;
	cpu->has_picked |= starts_with(name, "pick_next_task");
	cpu->has_dequeued |= !cpu->has_picked && starts_with(name, "dequeue_task");
	if (name)
		describe_entry(&entry, cpu, name);
	if (entry.type && !((cpu->made | cpu->logged) & BIT(entry.type))) {
		*event = entry;
		cpu->made |= BIT(entry.type);
	}
	cpu->calls[cpu->depth++] =
		(struct call){ name, cpu->now, event->type, event->softirq.vector };
}

/* A device's handler and an IPI's function have findings of their own, which say more. */
static bool holds_interrupt(const struct graph_cpu *cpu, const char *name)
{
	enum context context = IN_UNKNOWN;

	if (!name || is_interrupt(context_of(name)) || matches(dispatchers, name))
		return false;
	for (unsigned int i = MIN(cpu->depth + 1, (unsigned int)MAX_DEPTH); i--;) {
		const struct call *call = &cpu->calls[i];

		if (call->name &&
		    (matches(irq_callers, call->name) || matches(call_callers, call->name)))
			return false;
		if (!is_interrupt(context))
			context = context_of(call->name);
	}
	return context == IN_HARDIRQ;
}

static void put_stall(struct text_trace *trace, const struct line_head *head, u64 end,
		      const char *caller, const char *name, u64 ns, enum context context)
{
	struct event *event = begin_event(trace, head, end);

	event->type = EVENT_KERNEL_STALL;
	event->flags |= context == IN_HARDIRQ	? FLAG_HARDIRQ
			: context == IN_SOFTIRQ ? FLAG_SOFTIRQ
						: 0;
	event->stall =
		(typeof(event->stall)){ caller, name, NULL, MIN(ns / NS_PER_US, (u64)UINT32_MAX),
					head->irqs_off || context == IN_HARDIRQ ? STALL_IRQS_OFF
										: STALL_SPINS };
}

/* Each type of exit follows its entry's. */
static void leave(struct text_trace *trace, struct graph_cpu *cpu, u64 ns, bool is_leaf)
{
	struct call call = { .start = cpu->now };
	struct event *event;

	if (cpu->depth && --cpu->depth < MAX_DEPTH) {
		call = cpu->calls[cpu->depth];
		cpu->now = MAX(cpu->now, call.start + ns);
	}
	if (is_leaf && ns >= LEAST_STALL_NS && !function_leaves_kernel(call.name)) {
		enum context context = holds_interrupt(cpu, call.name) ? IN_HARDIRQ : IN_UNKNOWN;

		if (context || function_spins(call.name) ||
		    (cpu->head.irqs_off && !starts_with(call.name, "schedule")))
			put_stall(trace, &cpu->head, cpu->now, caller_of(cpu), call.name, ns,
				  context);
	}
	if (!call.type)
		return;
	event = begin_event(trace, &cpu->head, cpu->now);
	event->type = call.type + 1;
	event->flags |= FLAG_SYNTHETIC;
	cpu->made &= ~BIT(call.type);
	if (call.type == EVENT_SOFTIRQ_ENTRY)
		event->softirq.vector = call.vector;
	else if (call.type == EVENT_HARD_ENTRY)
		event->hard.irq = -1;
	else if (call.type == EVENT_WORK_START)
		event->work.target = NO_CPU;
}

/* A call that slept would have the scheduler's return under it, unless a filter hid that. */
static bool held_cpu(const struct returns *returns)
{
	if (returns->ns < LEAST_STALL_NS)
		return false;
	if (function_spins(returns->name) || is_interrupt(returns->context))
		return true;
	return returns->caller && !returns->context && returns->head.task.tid != IDLE_TID;
}

static void end_returns(struct text_trace *trace, struct graph_cpu *cpu)
{
	struct returns returns = cpu->returns;

	cpu->returns = (struct returns){ 0 };
	/* A whole graph starts with returns too, of calls whose callees were overwritten. */
	if (!returns.indent || trace->graph_has_entries)
		return;
	if (!held_cpu(&returns)) {
		begin_event(trace, &returns.head, returns.end);
		return;
	}
	if (!returns.has_clock)
		returns.end = cpu->now = MIN(cpu->now + returns.ns, BIT(62));
	put_stall(trace, &returns.head, returns.end, returns.caller, returns.name, returns.ns,
		  returns.context);
}

static void take_return(struct text_trace *trace, struct graph_cpu *cpu, const char *brace, u64 ns,
			bool has_clock)
{
	struct returns *returns = &cpu->returns;
	const char *name;
	size_t indent = 0;

	scan_function(skip_spaces(scan_word(brace + 1, "/*")), &name);
	/* The column's bar ends this. */
	while (*(brace - indent - 1) == ' ')
		indent++;
	if (!name || !indent)
		return;
	/* Other CPUs' too, as events far out of order would pass for damage. */
	table_for_each(slot, &trace->graph_cpus)
		if (((struct graph_cpu *)slot->value)->returns.indent <= OUTERMOST_INDENT)
			end_returns(trace, slot->value);
	if (returns->head.task.tid != cpu->head.task.tid)
		end_returns(trace, cpu);
	if (!returns->indent)
		*returns = (struct returns){ .head = cpu->head, .end = cpu->now };
	if (indent >= returns->indent && ns > returns->ns && !function_leaves_kernel(name) &&
	    (function_spins(name) || !(context_of(name) || matches(dispatchers, name)))) {
		*returns = (struct returns){ .head = cpu->head,
					     .has_clock = has_clock,
					     .name = name,
					     .ns = ns,
					     .end = cpu->now,
					     .reached = indent };
	} else if (indent < returns->reached) {
		returns->reached = indent;
		returns->caller = returns->caller ?: name;
		if (!is_interrupt(returns->context))
			returns->context = context_of(name) ?: returns->context;
	}
	returns->indent = indent;
	cpu->has_returns = true;
}

void finish_graph(struct text_trace *trace)
{
	table_for_each(slot, &trace->graph_cpus)
		end_returns(trace, slot->value);
}

static void switch_to(struct graph_cpu *cpu, struct event_task next)
{
	cpu->left = cpu->head.task.tid;
	cpu->head.task = next;
	cpu->has_picked = cpu->has_dequeued = false;
	cpu->depth = cpu->made = 0;
}

static void take_comment(struct text_trace *trace, struct graph_cpu *cpu, const char *text,
			 bool has_clock)
{
	char *body __autofree = xstrndup(text, strlen(text) - (ends_with(text, " */") ? 3 : 0));
	struct event *event = begin_event(trace, &cpu->head, cpu->now);
	u64 entries = BIT(EVENT_HARD_ENTRY) | BIT(EVENT_SOFTIRQ_ENTRY) | BIT(EVENT_WORK_START) |
		      BIT(EVENT_CALL_ENTRY),
	    kind;
	bool is_remote;

	parse_body(trace, body);
	kind = BIT(event->type) & entries ?: BIT(event->type) >> 1 & entries;
	is_remote = (event->type == EVENT_WAKING || event->type == EVENT_WAKEUP) &&
		    event->wake.target != event->cpu;
	/* Without timestamps, each CPU has a clock of its own. */
	if (kind & cpu->made || (!has_clock && (is_remote || event->type == EVENT_WORK_QUEUE)))
		event->type = EVENT_OTHER;
	cpu->logged |= kind & ~cpu->made;
	if (event->type == EVENT_SWITCH) {
		cpu->head.task = event->task;
		switch_to(cpu, event->sched_switch.next);
	}
}

static bool scan_task(const char *start, const char *end, struct event_task *task)
{
	const char *dash = memrchr(start, '-', end - start);

	start = skip_spaces(start);
	if (!dash || dash <= start || skip_spaces(scan_int(dash + 1, &task->tid)) != end ||
	    task->tid < 0)
		return false;
	set_comm(task, start, task->tid ? dash - start : 0);
	return true;
}

/* Where the graph is too shallow to show whether the task left its run queue, the callers tell. */
static bool was_preempted(const struct graph_cpu *cpu)
{
	if (cpu->has_picked)
		return !cpu->has_dequeued;
	for (unsigned int i = 0; i < MIN(cpu->depth, (unsigned int)MAX_DEPTH); i++)
		if (cpu->calls[i].name &&
		    matches("@(preempt_schedule*|*exit_to_user_mode*|*cond_resched)",
			    cpu->calls[i].name))
			return true;
	return false;
}

/* "COMM-TID => COMM-TID", which a comment may have said already. */
static bool take_switch(struct text_trace *trace, struct graph_cpu *cpu, const char *line)
{
	const char *arrow = strstr(line, "=> ");
	struct event_task prev = { 0 }, next = { 0 };
	struct event *event;

	if (!arrow || !scan_task(line, arrow, &prev) ||
	    !scan_task(arrow + 3, strchr(arrow, '\0'), &next))
		return false;
	cpu->left = NO_TID;
	/* Among returns alone, it says only whose the next one is. */
	if (cpu->has_returns && !trace->graph_has_entries)
		cpu->head.task = next;
	if (cpu->head.task.tid == next.tid)
		return true;
	if (cpu->head.task.tid != prev.tid)
		cpu->head.task = prev;
	event = begin_event(trace, &cpu->head, cpu->now);
	event->type = EVENT_SWITCH;
	event->sched_switch =
		(typeof(event->sched_switch)){ next, DEFAULT_PRIO, DEFAULT_PRIO,
					       !prev.tid || was_preempted(cpu) ? STATE_RUNNABLE
									       : STATE_SLEEPING };
	switch_to(cpu, next);
	cpu->left = NO_TID;
	return true;
}

static void take_task(struct graph_cpu *cpu, struct event_task task)
{
	if (task.tid == cpu->left)
		return;
	cpu->left = NO_TID;
	if (task.tid != cpu->head.task.tid)
		cpu->head.task = task;
}

/* Reads up to the column of functions, and returns that; NULL if there is none. */
static const char *take_columns(struct graph_cpu *cpu, const char *at, u64 *ns)
{
	const char *first = at;
	struct event_task task = { 0 };

	for (const char *bar; *(bar = at + strcspn(at, "|({}*")) == '|' ||
			      (*bar == '*' && bar[-1] != '/' && (bar = strchr(bar, '|')));
	     at = bar + 1) {
		const char *text = skip_spaces(at), *digits = text + strspn(text, "+!#*@$ ");
		size_t len = strcspn(text, " |");
		char *end = NULL;
		double us = is_digit(*digits) ? strtod(digits, &end) : -1;

		if (us >= 0 && us < 1e12 && scan_word(end, "us"))
			*ns = us * NS_PER_US;
		else if (scan_task(at, bar, &task))
			take_task(cpu, task);
		else if (len >= 4 && len <= 8 && strchr(".dDbX", *text) && !memchr(text, '-', len))
			parse_flags(&cpu->head, text, text + len);
	}
	return at > first ? skip_spaces(at) : NULL;
}

static bool take_rest(struct text_trace *trace, struct graph_cpu *cpu, const char *at,
		      bool has_clock)
{
	u64 ns = 0;
	const char *body = take_columns(cpu, at, &ns), *name, *end = scan_function(body, &name);

	if (!body)
		return take_switch(trace, cpu, at);
	if (scan_text(body, "/* ")) {
		end_returns(trace, cpu);
		take_comment(trace, cpu, body + 3, has_clock);
	} else if (*body == '}' && !trace->graph_has_entries) {
		take_return(trace, cpu, body, ns, has_clock);
	} else if (*body == '}') {
		leave(trace, cpu, ns, false);
	} else if (end > body && strchr(end, '(')) {
		enter(trace, cpu, name);
		if (!strchr(end, '{'))
			leave(trace, cpu, ns, true);
	} else {
		/* Around an interrupt, a line has only an arrow. */
		return !*body && contains(at, "====");
	}
	return true;
}

static struct graph_cpu *graph_cpu(struct text_trace *trace, u64 number)
{
	struct graph_cpu *cpu = table_get(&trace->graph_cpus, number);

	if (!cpu) {
		cpu = xcalloc(1, sizeof(*cpu));
		cpu->head = (struct line_head){ .task.tid = NO_TID, .cpu = number };
		cpu->now = 1;
		cpu->left = NO_TID;
		table_put(&trace->graph_cpus, number, cpu);
	}
	return cpu;
}

bool take_graph_line(struct text_trace *trace, const struct line_start *start, const char *line)
{
	u64 time = 0, number;
	const char *after_time = start ? NULL : scan_word(scan_time(line, &time), "|");
	const char *at =
		start ? line
		      : scan_text(scan_number(skip_spaces(after_time) ?: line, &number), ") ");
	struct graph_cpu *cpu;

	if (!at && !start && trace->graph_cpus.len && starts_with(line, "-----"))
		return true;
	if (!at || (!start && number >= MAX_CPUS))
		return false;
	cpu = graph_cpu(trace, start ? start->head->cpu : number);
	if (start) {
		struct event_task task = cpu->head.task;

		cpu->head = *start->head;
		cpu->head.task = task;
		take_task(cpu, start->head->task);
	}
	cpu->now = MAX(cpu->now, start ? start->time : after_time ? MIN(time, BIT(62)) : 0);
	if (!take_rest(trace, cpu, at, start || after_time))
		return false;
	trace->tally.lacks_clock |= !start && !after_time && strchr(at, '|');
	return true;
}
