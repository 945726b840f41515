// SPDX-License-Identifier: GPL-2.0-only
/* An episode as a timeline in words, with the events that led up to it. */
#include "parts.h"

#define LEAD_UP_STEPS 6
#define LEAD_UP_NS (10 * NS_PER_MS)
#define LEAD_UP_EVENTS 512
#define NOTABLE_HOLE_PARTS 4

struct timeline {
	struct report *report;
	const struct episode *episode;
	VEC(struct moment_step) steps;
};

#define text(...) report_text(timeline->report, __VA_ARGS__)

static struct moment_step *add_step(struct timeline *timeline, u64 at_ns, int cpu, const char *what)
{
	struct moment_step *step = vec_push(&timeline->steps);

	step->offset_ns = at_ns - timeline->episode->start_ns;
	step->length_ns = UNMEASURED;
	step->cpu = cpu;
	step->text = what;
	return step;
}

static struct label name_task(const struct event_task *task)
{
	if (task->tid == IDLE_TID)
		return label_printf("idle");
	return format_who(&(struct who){ *task->comm ? task->comm : NULL, MAX(task->tid, 0), 0 });
}

static struct label name_irq(int irq, const char *name)
{
	if (irq < 0)
		return label_printf("%s", name ?: "an interrupt");
	return name ? label_printf("IRQ %d (%s)", irq, name) : label_printf("IRQ %d", irq);
}

/* The task that an interrupt lands on is not who did it. */
static struct label name_actor(const struct event *event)
{
	if (event->flags & FLAG_HARDIRQ)
		return label_printf("an interrupt");
	return event->flags & FLAG_SOFTIRQ ? label_printf("a softirq") : name_task(&event->task);
}

static const char *describe_block(struct timeline *timeline, const struct event *event)
{
	const struct disk *disk =
		machine_disk(timeline->report->evidence->machine, event->block.dev);
	u32 dev = event->block.dev;

	return text("%s issues a %s %s", name_actor(event).text,
		    event->block.write ? "write to" : "read from",
		    disk ? disk->name : label_printf("disk %u:%u", dev >> 20, dev & 0xfffff).text);
}

/* What another CPU did to this one, or this one to itself; NULL for anything else. */
static const char *describe_aimed(struct timeline *timeline, const struct event *event, int cpu)
{
	bool here = event->cpu == cpu;

	switch (event->type) {
	case EVENT_WAKING:
	case EVENT_WAKEUP:
		/* The second only repeats the first. */
		if (event->wake.target != cpu ||
		    (event->type == EVENT_WAKEUP &&
		     trace_has(&timeline->report->evidence->measurement->facts, EVENT_WAKING)))
			return NULL;
		return text("%s wakes %s", name_actor(event).text,
			    name_task(&event->wake.task).text);
	case EVENT_MIGRATE:
		return event->wake.target != cpu ? NULL
						 : text("%s is moved to CPU %d",
							name_task(&event->wake.task).text, cpu);
	case EVENT_CALL_QUEUE:
		return event->call.target != cpu
			       ? NULL
			       : text("%s asks CPU %d to run %s", name_actor(event).text, cpu,
				      event->call.function ?: "a function");
	case EVENT_IPI_SEND:
		return event->call.target != cpu
			       ? NULL
			       : text("%s sends CPU %d an IPI%s%s", name_actor(event).text, cpu,
				      event->call.callsite ? " from " : "",
				      event->call.callsite ?: "");
	case EVENT_WORK_QUEUE:
		if (event->work.target != cpu && (event->work.target != NO_CPU || !here))
			return NULL;
		return text("%s queues %s", name_actor(event).text,
			    event->work.function ?: "a work item");
	case EVENT_BLOCK_ISSUE:
		return describe_block(timeline, event);
	default:
		return NULL;
	}
}

static const char *describe_local(struct timeline *timeline, const struct event *event)
{
	switch (event->type) {
	case EVENT_SWITCH:
		return text("%s gives way to %s", name_task(&event->task).text,
			    name_task(&event->sched_switch.next).text);
	case EVENT_HARD_ENTRY:
		if (event->hard.kind == HARD_IPI_WRAPPER)
			return NULL;
		return text("%s%s arrives", name_irq(event->hard.irq, event->hard.name).text,
			    event->hard.irq < 0 && event->hard.name ? " interrupt" : "");
	case EVENT_SOFTIRQ_ENTRY:
		return text("the %s softirq runs", softirq_name(event->softirq.vector));
	case EVENT_TICK_STOP:
		return event->tick.stopped ? "the tick stops" : NULL;
	case EVENT_LOST:
		return "events are lost";
	default:
		return NULL;
	}
}

static void add_lead_up(struct timeline *timeline, const struct event_log *log)
{
	const struct episode *episode = timeline->episode;
	const struct time_range *covered = event_log_covering(
		log, (struct time_range){ episode->start_ns, episode->start_ns });
	size_t end = event_log_seek(log, episode->start_ns), first, extra;

	if (!covered)
		return;
	first = event_log_seek(
		log, MAX(covered->from_ns, episode->start_ns - MIN(episode->start_ns, LEAD_UP_NS)));
	for (size_t i = MAX(first, end - MIN(end, (size_t)LEAD_UP_EVENTS)); i < end; i++) {
		const struct event *event = &log->events.items[i];
		const char *what = describe_aimed(timeline, event, episode->cpu);

		if (!what && event->cpu == episode->cpu)
			what = describe_local(timeline, event);
		if (what)
			add_step(timeline, event->time - log->clock_start, event->cpu, what);
	}
	if (timeline->steps.len <= LEAD_UP_STEPS)
		return;
	extra = timeline->steps.len - LEAD_UP_STEPS;
	memmove(timeline->steps.items, timeline->steps.items + extra,
		LEAD_UP_STEPS * sizeof(*timeline->steps.items));
	timeline->steps.len = LEAD_UP_STEPS;
}

static const char *name_span(struct timeline *timeline, const struct span *span,
			     const struct cause_key *cause)
{
	const char *name = span->name ?: "unknown";

	switch (span->kind) {
	case SOURCE_IRQ:
		return text("%s", name_irq(span->irq, span->name).text);
	case SOURCE_SOFTIRQ:
		return text("%s softirq", name);
	case SOURCE_IPI:
		return text("IPI: %s", name);
	case SOURCE_TIMER:
		return text("timer: %s", name);
	case SOURCE_NMI:
		return text("NMI: %s", name);
	case SOURCE_WAIT:
		return "the CPU idles, though the victim is runnable";
	case SOURCE_THREAD:
		if (span->name && span->name == cause->displacer.comm)
			name = text("%s", format_who(&cause->displacer).text);
		return text("%s runs%s%s", name, span->function ? " " : "", span->function ?: "");
	default:
		return name;
	}
}

static const char *name_origin(struct timeline *timeline, const struct origin *origin)
{
	switch (origin->kind) {
	case ORIGIN_WORK:
		return text("%s in %s", origin->name ?: "a work item",
			    format_who(&origin->task).text);
	case ORIGIN_IRQ:
		return text("%s", name_irq(origin->irq, origin->name).text);
	case ORIGIN_SOFTIRQ:
		return origin->name ? text("the %s softirq", origin->name) : "a softirq";
	case ORIGIN_TIMER:
		return text("the timer %s", origin->name ?: "interrupt");
	case ORIGIN_IPI:
		return text("the IPI %s", origin->name ?: "handler");
	default:
		return text("%s", format_who(&origin->task).text);
	}
}

static const char *describe_origin(struct timeline *timeline, const struct span *span)
{
	const struct origin *origin = &span->origin;
	const char *verb = span->kind == SOURCE_SOFTIRQ	 ? "raised"
			   : span->kind != SOURCE_THREAD ? "sent"
			   : span->function		 ? "queued"
							 : "woken";
	bool elsewhere = origin->cpu >= 0 && origin->cpu != timeline->episode->cpu;
	bool dated = span->sent_ns < span->start_ns;

	if (origin->kind == ORIGIN_UNKNOWN)
		return NULL;
	return text("%s by %s%s%s", verb, name_origin(timeline, origin),
		    elsewhere ? label_printf(" on CPU %d", origin->cpu).text : "",
		    dated ? label_printf(", %s before",
					 format_duration(span->start_ns - span->sent_ns).text)
				    .text
			  : "");
}

/* The span that the cause's stack led to; an IPI from the same task is only a part of that. */
static const struct span *span_of_cause(const struct episode *episode,
					const struct cause_key *cause)
{
	const struct span *found = NULL;

	for (const struct span *span = episode->spans; span < episode->spans + episode->nr_spans;
	     span++) {
		const struct origin *origin = &span->origin;

		if (origin->kind != cause->origin.kind || origin->name != cause->origin.name ||
		    origin->task.comm != cause->origin.task.comm)
			continue;
		if (cause->function && (span->function ?: span->name) == cause->function)
			return span;
		if (!found && cause->mechanism != BY_KWORKER)
			found = span;
	}
	return found;
}

/* A large part of the gap in which no handler or task was seen must not pass unremarked. */
static void add_hole(struct timeline *timeline, u64 from_ns, u64 to_ns)
{
	const struct episode *episode = timeline->episode;
	u64 own_ns = episode->end_ns - episode->start_ns - episode->noise_ns;

	if (to_ns <= from_ns || (to_ns - from_ns) * NOTABLE_HOLE_PARTS < episode->noise_ns)
		return;
	add_step(timeline, from_ns, episode->cpu,
		 to_ns - from_ns <= own_ns
			 ? "the victim's own kernel work, which does not count"
			 : "nothing traced: kernel entry or exit, firmware or a hypervisor")
		->length_ns = to_ns - from_ns;
}

/* Of an episode that has no spans. */
static const char *describe_whole(const struct episode *episode, const struct cause_key *cause)
{
	static const char *const words[NR_MECHANISMS] = {
		[BY_WAKEUP] = "the victim is woken, and waits",
		[BY_STOP] = "the victim is stopped",
		[BY_BLOCK] = "the victim is blocked",
		[BY_SYSCALL] = "the victim runs in a system call",
		[BY_FAULT] = "the victim takes page faults",
	};

	return words[cause->mechanism]
		       ?: episode->spans_dropped ? "a gap whose timeline was left out to save room"
						 : "a gap that no event explains";
}

static void add_spans(struct timeline *timeline, const struct cause_key *cause, const char *stack)
{
	const struct episode *episode = timeline->episode;
	const struct span *spans = episode->spans, *stacked = span_of_cause(episode, cause);
	u64 seen_to = episode->start_ns;

	for (const struct span *span = spans; span < spans + episode->nr_spans; span++) {
		struct moment_step *step;

		/* It was over before the window opened. */
		if (episode->cut && !span->start_ns && !span->length_ns)
			continue;
		add_hole(timeline, seen_to, span->start_ns);
		seen_to = MAX(seen_to, span->start_ns + span->length_ns);
		step = add_step(timeline, span->start_ns, episode->cpu,
				name_span(timeline, span, cause));
		step->length_ns = span->length_ns;
		step->depth = span->depth;
		step->origin = describe_origin(timeline, span);
		step->stack = span == stacked ? stack : NULL;
	}
	if (episode->nr_spans && !episode->spans_dropped)
		add_hole(timeline, seen_to, episode->end_ns);
	if (!episode->nr_spans)
		add_step(timeline, episode->start_ns, episode->cpu, describe_whole(episode, cause))
			->length_ns = episode->noise_ns;
}

static const char *describe_end(struct timeline *timeline)
{
	const struct episode *episode = timeline->episode;
	const char *end = "the core is free again";

	if (episode->cut)
		end = "what was seen of the gap ends";
	else if (episode->victim.tid)
		end = text("%s %s", format_who(&episode->victim).text,
			   timeline->report->moment->is_stall ? "can go on" : "runs again");
	if (!episode->spans_dropped || !episode->nr_spans)
		return end;
	return text("%s, after %s more handlers and tasks than are shown", end,
		    format_count(episode->spans_dropped).text);
}

void moment_add_steps(struct report *report, struct moment *moment, const struct cause_key *cause,
		      const char *stack)
{
	struct timeline timeline = { .report = report, .episode = moment->episode };

	if (report->evidence->events)
		add_lead_up(&timeline, report->evidence->events);
	add_spans(&timeline, cause, stack);
	add_step(&timeline, moment->episode->end_ns, moment->episode->cpu, describe_end(&timeline));
	moment->steps = pool_adopt(&report->pool, timeline.steps.items);
	moment->nr_steps = timeline.steps.len;
}
