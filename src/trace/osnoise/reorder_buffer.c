// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>

#include "reorder_buffer.h"

#define MAX_PENDING 65536 /* about 6 MB */
/* What caused a gap must not be passed on before the gap is logged, at its end. */
#define RELEASE_DELAY_NS (250 * NS_PER_MS)
#define MAX_OPEN_GAP_NS (10 * NS_PER_SEC)
/* How far a handler's own events may seem to precede its start, by rounding or a second clock. */
#define START_TOLERANCE_NS (100 * NS_PER_US)

struct reorder_cpu *reorder_cpu(struct reorder_buffer *buffer, int cpu)
{
	while (buffer->cpus.len <= (size_t)cpu)
		*vec_push(&buffer->cpus) =
			(struct reorder_cpu){ .released = buffer->floor, .open_gap_after = NEVER };
	return &buffer->cpus.items[cpu];
}

/* After that one, or first if it is NULL. */
static struct pending_event *insert(struct reorder_buffer *buffer, struct pending_list *list,
				    struct pending_event *after, const struct event *event)
{
	u64 earliest =
		MAX(reorder_cpu(buffer, event->cpu)->released, after ? after->event.time : 0);
	struct pending_event *pending = buffer->spare;

	if (pending)
		buffer->spare = pending->next;
	else
		pending = xmalloc(sizeof(*pending));
	*pending = (struct pending_event){ *event, after, after ? after->next : list->head, false };
	pending->event.time = MIN(MAX(event->time, earliest), NEVER - 1);
	*(after ? &after->next : &list->head) = pending;
	*(pending->next ? &pending->next->prev : &list->tail) = pending;
	buffer->latest = MAX(buffer->latest, pending->event.time);
	buffer->len++;
	return pending;
}

void reorder_add(struct reorder_buffer *buffer, const struct event *event)
{
	struct pending_list *list = &reorder_cpu(buffer, event->cpu)->events;

	insert(buffer, list, list->tail, event);
}

void reorder_add_gap_edge(struct reorder_buffer *buffer, const struct event *event)
{
	struct pending_list *list = &reorder_cpu(buffer, event->cpu)->gap_edges;

	insert(buffer, list, list->tail, event);
}

void reorder_add_exit(struct reorder_buffer *buffer, const struct event *event)
{
	struct reorder_cpu *cpu = reorder_cpu(buffer, event->cpu);
	struct pending_event *pending = cpu->events.tail;
	u64 time = MAX(event->time, cpu->released);

	while (pending && pending->event.time > time && !pending->is_exit)
		pending = pending->prev;
	if (pending)
		time = MAX(time, pending->event.time);
	for (pending = pending ? pending->next : cpu->events.head; pending; pending = pending->next)
		pending->event.time = time;
	insert(buffer, &cpu->events, cpu->events.tail, event)->is_exit = true;
}

static bool lies_within(const struct pending_event *pending, u64 start, enum event_flag context)
{
	if (pending->is_exit)
		return pending->event.time > start;
	return pending->event.time >= start ||
	       (pending->event.flags & context && start - pending->event.time < START_TOLERANCE_NS);
}

void reorder_add_around(struct reorder_buffer *buffer, const struct event *entry,
			const struct event *exit, enum event_flag context)
{
	struct pending_list *list = &reorder_cpu(buffer, entry->cpu)->events;
	struct pending_event *before = list->tail;
	u64 start = MIN(entry->time, NEVER - 1);

	for (; before && lies_within(before, start, context); before = before->prev)
		before->event.time = MAX(before->event.time, start);
	insert(buffer, list, before, entry);
	reorder_add_exit(buffer, exit);
}

/* At equal times the event goes inside the gap: after its beginning, and before its end. */
static struct pending_list *earlier_list(struct reorder_cpu *cpu)
{
	const struct pending_event *event = cpu->events.head, *edge = cpu->gap_edges.head;

	if (!event || !edge)
		return edge ? &cpu->gap_edges : &cpu->events;
	if (event->event.time == edge->event.time)
		return edge->event.type == EVENT_GAP_BEGIN ? &cpu->gap_edges : &cpu->events;
	return edge->event.time < event->event.time ? &cpu->gap_edges : &cpu->events;
}

struct release_scope {
	struct reorder_buffer *buffer;
	bool in_open_gaps;
};

static u64 next_time(void *context, size_t stream)
{
	const struct release_scope *release = context;
	struct reorder_cpu *cpu = &release->buffer->cpus.items[stream];
	const struct pending_event *next = earlier_list(cpu)->head;

	if (!next || (!release->in_open_gaps && next->event.time > cpu->open_gap_after &&
		      release->buffer->latest - next->event.time < MAX_OPEN_GAP_NS))
		return NEVER;
	return next->event.time;
}

static void pass_on(struct reorder_buffer *buffer, struct reorder_cpu *cpu)
{
	struct pending_list *list = earlier_list(cpu);
	struct pending_event *pending = list->head;

	list->head = pending->next;
	*(pending->next ? &pending->next->prev : &list->tail) = NULL;
	cpu->released = pending->event.time;
	sink_put(&buffer->next, &pending->event);
	pending->next = buffer->spare;
	buffer->spare = pending;
	buffer->len--;
}

static void release(struct reorder_buffer *buffer, u64 until, size_t keep, bool in_open_gaps)
{
	struct release_scope context = { buffer, in_open_gaps };
	struct merge_tree order = { 0 };

	merge_tree_build(&order, buffer->cpus.len, next_time, &context);
	while (buffer->len > keep && order.earliest.time <= MIN(until, NEVER - 1)) {
		pass_on(buffer, &buffer->cpus.items[order.earliest.stream]);
		merge_tree_advance(&order, next_time(&context, order.earliest.stream));
	}
	merge_tree_free(&order);
}

/* CPUs with no open gap are released first: that gives up origins, but keeps the timing. */
void reorder_make_room(struct reorder_buffer *buffer)
{
	if (buffer->len < MAX_PENDING)
		return;
	release(buffer, NEVER, MAX_PENDING * 3 / 4, false);
	release(buffer, NEVER, MAX_PENDING * 7 / 8, true);
}

void reorder_release_old(struct reorder_buffer *buffer, u64 now)
{
	buffer->latest = MAX(buffer->latest, now);
	if (now > RELEASE_DELAY_NS)
		release(buffer, now - RELEASE_DELAY_NS, 0, false);
}

void reorder_release_all(struct reorder_buffer *buffer, u64 until)
{
	release(buffer, until, 0, true);
}

static void free_chain(struct pending_event *pending)
{
	for (struct pending_event *next; pending; pending = next) {
		next = pending->next;
		free(pending);
	}
}

void reorder_free(struct reorder_buffer *buffer)
{
	vec_for_each(cpu, &buffer->cpus) {
		free_chain(cpu->events.head);
		free_chain(cpu->gap_edges.head);
	}
	free_chain(buffer->spare);
	vec_free(&buffer->cpus);
}
