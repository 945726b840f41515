// SPDX-License-Identifier: GPL-2.0-only
/* One record may become several events. All but the last are FLAG_SYNTHETIC, so it counts once. */
#include <corenoise/base/duration.h>
#include <corenoise/trace/osnoise.h>

#include "reorder_buffer.h"
#include "spans.h"

#define GAP_TYPES (BIT(EVENT_GAP) | BIT(EVENT_TIMER_LATENCY))
#define RECORD_TYPES \
	(BIT(EVENT_IRQ_NOISE) | BIT(EVENT_SOFTIRQ_NOISE) | BIT(EVENT_THREAD_NOISE) | GAP_TYPES)
#define FIRST_SYSTEM_VECTOR 0xe0
#define NEAR_NS (2 * NS_PER_US)

/* Stands for the sampling thread in a switch, until that is passed on: it may not be known yet. */
static const struct event_task the_sampler = { .tid = NO_TID - 1 };

struct sampled_cpu {
	struct span_history history;
	struct event_task sampler; /* tid 0 until it is seen */
	u64 last_gap_end;
	bool resched_asked;
	bool awaiting_sampler; /* as events are passed on: since timerlat's timer expired */
	/* Without a sampler, a switch waits here until the next event shows who came in. */
	struct event leaving;
};

struct osnoise_stage {
	struct trace_facts given;
	struct cpuset timed;
	struct event_sink next;
	bool buffering;
	struct reorder_buffer buffer;
	VEC(struct sampled_cpu) cpus;
};

static struct event made_from(const struct event *record, enum event_type type, u64 time)
{
	return (struct event){ .time = time,
			       .cpu = record->cpu,
			       .type = type,
			       .flags = record->flags,
			       .task = record->task,
			       .pid = record->pid };
}

static void add_as_other(struct osnoise_stage *stage, const struct event *record)
{
	struct event other = made_from(record, EVENT_OTHER, record->time);

	reorder_add(&stage->buffer, &other);
}

static void add_handler(struct osnoise_stage *stage, const struct event *exit,
			enum event_type entry_type, u64 begin, enum event_flag context)
{
	struct event entry = *exit;

	entry.type = entry_type;
	entry.time = begin;
	entry.flags = (exit->flags & ~FLAG_NEED_RESCHED) | FLAG_SYNTHETIC;
	reorder_add_around(&stage->buffer, &entry, exit, context);
}

static void take_irq(struct osnoise_stage *stage, const struct event *record,
		     struct osnoise_span span)
{
	struct event exit = made_from(record, EVENT_HARD_EXIT, span.end);
	enum hard_kind kind = hard_kind_by_name(record->span.name);
	bool is_vector = kind != HARD_DEVICE && record->span.number >= FIRST_SYSTEM_VECTOR;

	if (!cpuset_has(&stage->timed, record->cpu) && trace_has(&stage->given, EVENT_HARD_ENTRY) &&
	    (!is_vector || stage->given.sees_ticks))
		return add_as_other(stage, record);
	exit.hard.name = record->span.name;
	exit.hard.irq = is_vector ? -1 : record->span.number;
	exit.hard.kind = kind;
	add_handler(stage, &exit, EVENT_HARD_ENTRY, span.begin, FLAG_HARDIRQ);
}

static void take_softirq(struct osnoise_stage *stage, const struct event *record,
			 struct osnoise_span span)
{
	struct event exit = made_from(record, EVENT_SOFTIRQ_EXIT, span.end);

	if ((u32)record->span.number >= NR_SOFTIRQS ||
	    (!cpuset_has(&stage->timed, record->cpu) &&
	     trace_has(&stage->given, EVENT_SOFTIRQ_ENTRY)))
		return add_as_other(stage, record);
	exit.softirq.vector = record->span.number;
	add_handler(stage, &exit, EVENT_SOFTIRQ_ENTRY, span.begin, FLAG_SOFTIRQ);
}

/* nmi_noise covers the nmi_handler records before it, and takes its name from them. */
static void take_nmi(struct osnoise_stage *stage, const struct event *record,
		     struct osnoise_span span)
{
	struct pending_event *pending = reorder_cpu(&stage->buffer, record->cpu)->events.tail;
	struct event nmi = *record;
	u64 rank = 0;

	for (; pending && !pending->is_exit && pending->event.time + NEAR_NS >= span.begin;
	     pending = pending->prev) {
		if (pending->event.type != EVENT_NMI)
			continue;
		if (nmi_handler_rank(&pending->event) >= rank) {
			rank = nmi_handler_rank(&pending->event);
			nmi.span.name = pending->event.span.name;
		}
		pending->event = made_from(&pending->event, EVENT_OTHER, pending->event.time);
	}
	nmi.time = span.end;
	nmi.span.start = span.begin;
	reorder_add_exit(&stage->buffer, &nmi);
}

static struct event switch_from(const struct event *record, u64 time, enum task_state state)
{
	struct event event = made_from(record, EVENT_SWITCH, time);

	event.sched_switch.prev_prio = event.sched_switch.next_prio = DEFAULT_PRIO;
	event.sched_switch.prev_state = record->task.tid == IDLE_TID ? STATE_RUNNABLE : state;
	return event;
}

/* thread_noise has no prev_state: a preemption shows by need_resched in the event before it. */
static void take_passive_thread(struct sampled_cpu *cpu, const struct event *record,
				struct osnoise_span span)
{
	/* Past MAX_HISTORY nested records the end is wrong, and the time logged has to do. */
	bool exact = span.end + NEAR_NS - record->time <= 2 * NEAR_NS;

	cpu->leaving = switch_from(record, exact ? span.end : record->time,
				   cpu->resched_asked ? STATE_RUNNABLE : STATE_SLEEPING);
	span_history_reset(&cpu->history);
}

static void finish_leaving(struct osnoise_stage *stage, struct sampled_cpu *cpu,
			   const struct event *next)
{
	struct event *leaving = &cpu->leaving;

	if (leaving->type != EVENT_SWITCH)
		return;
	if (next && next->task.tid != NO_TID && next->task.tid != leaving->task.tid) {
		leaving->sched_switch.next = next->task;
		if (next->type == EVENT_THREAD_NOISE &&
		    next->span.start + NEAR_NS - leaving->time <= 2 * NEAR_NS)
			leaving->time = next->span.start;
		reorder_add_exit(&stage->buffer, leaving);
	} else {
		add_as_other(stage, leaving);
	}
	leaving->type = EVENT_OTHER;
}

static void take_thread(struct osnoise_stage *stage, struct sampled_cpu *cpu,
			const struct event *record, struct osnoise_span span)
{
	struct event away = switch_from(record, span.begin, STATE_RUNNABLE);
	struct event back = switch_from(record, span.end, STATE_SLEEPING);

	if (trace_has(&stage->given, EVENT_SWITCH))
		return add_as_other(stage, record);
	if (!cpu->sampler.tid && !(stage->given.types & GAP_TYPES))
		return take_passive_thread(cpu, record, span);
	/* Timerlat logs the way out of idle as a thread's noise, but nothing was displaced. */
	if (record->task.tid == IDLE_TID ? trace_has(&stage->given, EVENT_TIMER_LATENCY)
					 : record->task.tid == cpu->sampler.tid)
		return add_as_other(stage, record);
	away.flags |= FLAG_SYNTHETIC;
	away.task = back.sched_switch.next = the_sampler;
	away.pid = 0;
	away.sched_switch.next = record->task;
	reorder_add_around(&stage->buffer, &away, &back, 0);
}

static void take_gap(struct osnoise_stage *stage, struct sampled_cpu *cpu,
		     const struct event *record, struct osnoise_span span)
{
	struct event end = made_from(record, EVENT_GAP_END, span.end), begin;

	end.gap.wakeup = record->type == EVENT_TIMER_LATENCY;
	begin = end;
	begin.type = EVENT_GAP_BEGIN;
	begin.time = span.begin;
	begin.flags |= FLAG_SYNTHETIC;
	reorder_add_gap_edge(&stage->buffer, &begin);
	reorder_add_gap_edge(&stage->buffer, &end);
	cpu->last_gap_end = span.end;
}

static void take_record(struct osnoise_stage *stage, struct sampled_cpu *cpu,
			const struct event *record)
{
	struct osnoise_span span = span_place(&cpu->history, record);

	if (record->type == EVENT_IRQ_NOISE)
		take_irq(stage, record, span);
	else if (record->type == EVENT_SOFTIRQ_NOISE)
		take_softirq(stage, record, span);
	else if (record->type == EVENT_NMI)
		take_nmi(stage, record, span);
	else if (record->type == EVENT_THREAD_NOISE)
		take_thread(stage, cpu, record, span);
	else
		take_gap(stage, cpu, record, span);
}

/* arm64's ipi_entry stays: irq_noise calls every IPI just "IPI". */
static bool is_superseded(const struct osnoise_stage *stage, const struct event *event)
{
	if (!cpuset_has(&stage->timed, event->cpu))
		return false;
	if (event->type == EVENT_HARD_ENTRY || event->type == EVENT_HARD_EXIT)
		return event->hard.irq >= 0 || !contains(event->hard.name, " interrupts");
	return event->type == EVENT_SOFTIRQ_ENTRY || event->type == EVENT_SOFTIRQ_EXIT;
}

static void follow_sampler(struct sampled_cpu *cpu, const struct event *event)
{
	if (event->task.tid > 0 &&
	    (BIT(event->type) & GAP_TYPES || starts_with(event->task.comm, "osnoise/") ||
	     starts_with(event->task.comm, "timerlat/")))
		cpu->sampler = event->task;
}

/* While something else runs in the sampler's place, a gap is open, however long it takes. */
static void note_open_gap(struct osnoise_stage *stage, const struct sampled_cpu *cpu,
			  const struct event *event)
{
	int running = event->type == EVENT_SWITCH ? event->sched_switch.next.tid : event->task.tid;

	reorder_cpu(&stage->buffer, event->cpu)->open_gap_after =
		cpu->sampler.tid && running != cpu->sampler.tid ? cpu->last_gap_end : NEVER;
}

static void take(void *context, const struct event *event)
{
	struct osnoise_stage *stage = context;
	bool is_record = BIT(event->type) & RECORD_TYPES;
	struct sampled_cpu *cpu;

	if (likely(!stage->buffering && !is_record)) {
		stage->buffer.floor = MAX(stage->buffer.floor, event->time);
		return sink_put(&stage->next, event);
	}
	stage->buffering = true;
	while (stage->cpus.len <= event->cpu)
		vec_push(&stage->cpus);
	cpu = &stage->cpus.items[event->cpu];
	finish_leaving(stage, cpu, event);
	follow_sampler(cpu, event);
	if (event->type == EVENT_LOST)
		span_history_reset(&cpu->history);
	if (is_record || (event->type == EVENT_NMI && event->span.start))
		take_record(stage, cpu, event);
	else if (is_superseded(stage, event))
		add_as_other(stage, event);
	else
		reorder_add(&stage->buffer, event);
	cpu->resched_asked = event->type != EVENT_THREAD_NOISE && event->flags & FLAG_NEED_RESCHED;
	note_open_gap(stage, cpu, event);
	reorder_make_room(&stage->buffer);
}

/*
 * Timerlat's thread does not run as its gap begins. Real switches show that. Without them, the
 * gap is told like the osnoise thread's: the CPU is the sampler's, but for each thread's noise.
 */
static void stand_in_for_sampler(const struct osnoise_stage *stage, struct sampled_cpu *cpu,
				 struct event *event)
{
	bool begins = event->type == EVENT_GAP_BEGIN && event->gap.wakeup;

	if (trace_has(&stage->given, EVENT_SWITCH)) {
		if (begins)
			event->task = (struct event_task){ .tid = NO_TID };
	} else if (begins || event->type == EVENT_GAP_END || event->type == EVENT_SWITCH) {
		cpu->awaiting_sampler = begins;
	} else if (cpu->awaiting_sampler && event->type != EVENT_LOST) {
		event->task = cpu->sampler;
		event->pid = 0;
	}
}

static void pass_on(void *context, const struct event *pending)
{
	struct osnoise_stage *stage = context;
	struct sampled_cpu *cpu = &stage->cpus.items[pending->cpu];
	const struct event_task *sampler = &cpu->sampler;
	struct event event = *pending;
	bool leaves = event.task.tid == the_sampler.tid;

	if (event.type == EVENT_SWITCH &&
	    (leaves || event.sched_switch.next.tid == the_sampler.tid)) {
		if (sampler->tid)
			*(leaves ? &event.task : &event.sched_switch.next) = *sampler;
		else if (event.flags & FLAG_SYNTHETIC)
			return;
		else
			event = made_from(pending, EVENT_OTHER, pending->time);
	}
	stand_in_for_sampler(stage, cpu, &event);
	sink_put(&stage->next, &event);
}

static void describe_output(struct trace_facts *facts)
{
	if (trace_has(facts, EVENT_IRQ_NOISE)) {
		facts->types |= BIT(EVENT_HARD_ENTRY) | BIT(EVENT_HARD_EXIT);
		facts->sees_ticks = true;
	}
	if (trace_has(facts, EVENT_SOFTIRQ_NOISE))
		facts->types |= BIT(EVENT_SOFTIRQ_ENTRY) | BIT(EVENT_SOFTIRQ_EXIT);
	if (trace_has(facts, EVENT_THREAD_NOISE))
		facts->types |= BIT(EVENT_SWITCH);
	if (facts->types & GAP_TYPES)
		facts->types |= BIT(EVENT_GAP_BEGIN) | BIT(EVENT_GAP_END);
}

struct osnoise_stage *osnoise_stage_new(struct trace_facts *facts, struct event_sink next)
{
	struct osnoise_stage *stage = xcalloc(1, sizeof(*stage));

	stage->given = *facts;
	stage->next = next;
	stage->buffering = facts->types & RECORD_TYPES;
	stage->buffer.next = (struct event_sink){ pass_on, stage };
	describe_output(facts);
	return stage;
}

void osnoise_stage_time(struct osnoise_stage *stage, const struct cpuset *cpus)
{
	stage->timed = *cpus;
}

struct event_sink osnoise_stage_sink(struct osnoise_stage *stage)
{
	return (struct event_sink){ take, stage };
}

void osnoise_stage_advance(struct osnoise_stage *stage, u64 now)
{
	reorder_release_old(&stage->buffer, now);
}

void osnoise_stage_flush(struct osnoise_stage *stage, u64 until)
{
	vec_for_each(cpu, &stage->cpus)
		if (cpu->leaving.time <= until)
			finish_leaving(stage, cpu, NULL);
	reorder_release_all(&stage->buffer, until);
}

void osnoise_stage_free(struct osnoise_stage *stage)
{
	if (!stage)
		return;
	vec_for_each(cpu, &stage->cpus)
		span_history_reset(&cpu->history);
	vec_free(&stage->cpus);
	reorder_free(&stage->buffer);
	free(stage);
}
