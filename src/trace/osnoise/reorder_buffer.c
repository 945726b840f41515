// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>

#include "reorder_buffer.h"

#define MAX_HELD 65536 /* about 6 MB */
/* What caused a gap must not be passed on before the gap is logged, at its end. */
#define HOLD_NS (250 * NS_PER_MS)
#define MAX_PARKED_NS (10 * NS_PER_SEC)
/* How far a handler's own events may seem to precede its start, by rounding or a second clock. */
#define STRAY_NS (100 * NS_PER_US)

struct held_cpu *holding_cpu(struct holding *holding, int cpu)
{
	while (holding->cpus.len <= (size_t)cpu)
		*vec_push(&holding->cpus) =
			(struct held_cpu){ .released = holding->floor, .parked_after = NEVER };
	return &holding->cpus.items[cpu];
}

/* After that one, or first if it is NULL. */
static struct held *insert(struct holding *holding, struct held_list *list, struct held *after,
			   const struct event *event)
{
	u64 earliest =
		MAX(holding_cpu(holding, event->cpu)->released, after ? after->event.time : 0);
	struct held *held = holding->spare;

	if (held)
		holding->spare = held->next;
	else
		held = xmalloc(sizeof(*held));
	*held = (struct held){ *event, after, after ? after->next : list->head, false };
	held->event.time = MIN(MAX(event->time, earliest), NEVER - 1);
	*(after ? &after->next : &list->head) = held;
	*(held->next ? &held->next->prev : &list->tail) = held;
	holding->latest = MAX(holding->latest, held->event.time);
	holding->len++;
	return held;
}

void hold(struct holding *holding, const struct event *event)
{
	struct held_list *list = &holding_cpu(holding, event->cpu)->events;

	insert(holding, list, list->tail, event);
}

void hold_bracket(struct holding *holding, const struct event *event)
{
	struct held_list *list = &holding_cpu(holding, event->cpu)->brackets;

	insert(holding, list, list->tail, event);
}

void hold_closing(struct holding *holding, const struct event *event)
{
	struct held_cpu *cpu = holding_cpu(holding, event->cpu);
	struct held *held = cpu->events.tail;
	u64 time = MAX(event->time, cpu->released);

	while (held && held->event.time > time && !held->closes)
		held = held->prev;
	if (held)
		time = MAX(time, held->event.time);
	for (held = held ? held->next : cpu->events.head; held; held = held->next)
		held->event.time = time;
	insert(holding, &cpu->events, cpu->events.tail, event)->closes = true;
}

static bool lies_within(const struct held *held, u64 start, enum event_flag context)
{
	if (held->closes)
		return held->event.time > start;
	return held->event.time >= start ||
	       (held->event.flags & context && start - held->event.time < STRAY_NS);
}

void hold_around(struct holding *holding, const struct event *entry, const struct event *exit,
		 enum event_flag context)
{
	struct held_list *list = &holding_cpu(holding, entry->cpu)->events;
	struct held *before = list->tail;
	u64 start = MIN(entry->time, NEVER - 1);

	for (; before && lies_within(before, start, context); before = before->prev)
		before->event.time = MAX(before->event.time, start);
	insert(holding, list, before, entry);
	hold_closing(holding, exit);
}

/* At equal times, a gap takes in the event. */
static struct held_list *earlier_list(struct held_cpu *cpu)
{
	const struct held *event = cpu->events.head, *bracket = cpu->brackets.head;

	if (!event || !bracket)
		return bracket ? &cpu->brackets : &cpu->events;
	if (event->event.time == bracket->event.time)
		return bracket->event.type == EVENT_GAP_BEGIN ? &cpu->brackets : &cpu->events;
	return bracket->event.time < event->event.time ? &cpu->brackets : &cpu->events;
}

struct release {
	struct holding *holding;
	bool parked_too;
};

static u64 next_time(void *context, size_t lane)
{
	const struct release *release = context;
	struct held_cpu *cpu = &release->holding->cpus.items[lane];
	const struct held *next = earlier_list(cpu)->head;

	if (!next || (!release->parked_too && next->event.time > cpu->parked_after &&
		      release->holding->latest - next->event.time < MAX_PARKED_NS))
		return NEVER;
	return next->event.time;
}

static void pass_on(struct holding *holding, struct held_cpu *cpu)
{
	struct held_list *list = earlier_list(cpu);
	struct held *held = list->head;

	list->head = held->next;
	*(held->next ? &held->next->prev : &list->tail) = NULL;
	cpu->released = held->event.time;
	sink_put(&holding->next, &held->event);
	held->next = holding->spare;
	holding->spare = held;
	holding->len--;
}

static void release(struct holding *holding, u64 until, size_t keep, bool parked_too)
{
	struct release context = { holding, parked_too };
	struct tournament order = { 0 };

	tournament_play(&order, holding->cpus.len, next_time, &context);
	while (holding->len > keep && order.winner.time <= MIN(until, NEVER - 1)) {
		pass_on(holding, &holding->cpus.items[order.winner.lane]);
		tournament_advance(&order, next_time(&context, order.winner.lane));
	}
	tournament_free(&order);
}

/* Busy CPUs run ahead of a parked one first: that gives up origins, but keeps the timing. */
void holding_make_room(struct holding *holding)
{
	if (holding->len < MAX_HELD)
		return;
	release(holding, NEVER, MAX_HELD * 3 / 4, false);
	release(holding, NEVER, MAX_HELD * 7 / 8, true);
}

void holding_release_old(struct holding *holding, u64 now)
{
	holding->latest = MAX(holding->latest, now);
	if (now > HOLD_NS)
		release(holding, now - HOLD_NS, 0, false);
}

void holding_release_all(struct holding *holding, u64 until)
{
	release(holding, until, 0, true);
}

static void free_chain(struct held *held)
{
	for (struct held *next; held; held = next) {
		next = held->next;
		free(held);
	}
}

void holding_free(struct holding *holding)
{
	vec_for_each(cpu, &holding->cpus) {
		free_chain(cpu->events.head);
		free_chain(cpu->brackets.head);
	}
	free_chain(holding->spare);
	vec_free(&holding->cpus);
}
