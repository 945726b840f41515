// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/table.h>

#include "event_store.h"

#define MAX_NESTING 5
#define DEFERRED_SLOTS 1024
#define TID_BITS 65536

/*
 * An unwatched CPU's open handlers, outermost first. Their entries are stored only once something
 * inside them is aimed at a watched CPU; the first nr_stored have been.
 */
struct sender_cpu {
	struct event open[MAX_NESTING];
	unsigned int depth, nr_stored;
	bool stored_last;
};

/* An event that names no CPU, such as unbound work or a bio, until its sequel shows one. */
struct deferred_event {
	u64 key;
	struct event event;
};

struct event_filter {
	struct cpuset watched;
	struct event_store *store;
	u64 watched_tids[TID_BITS / 64]; /* those seen on a watched CPU, modulo TID_BITS */
	struct deferred_event deferred[DEFERRED_SLOTS];
	struct sender_cpu senders[MAX_CPUS]; /* only the pages of CPUs that exist are touched */
};

struct event_filter *event_filter_new(const struct cpuset *watched, struct event_store *store)
{
	struct event_filter *filter = xcalloc(1, sizeof(*filter));

	filter->watched = *watched;
	filter->store = store;
	return filter;
}

void event_filter_free(struct event_filter *filter)
{
	free(filter);
}

static void watch_tid(struct event_filter *filter, u32 tid)
{
	filter->watched_tids[tid % TID_BITS / 64] |= BIT(tid % 64);
}

static bool is_watched_tid(const struct event_filter *filter, u32 tid)
{
	return tid != IDLE_TID && filter->watched_tids[tid % TID_BITS / 64] & BIT(tid % 64);
}

static u64 key_of(enum event_type type, u64 id)
{
	return hash_u64(id) << 8 | type;
}

static u64 block_key(enum event_type type, const struct event *event)
{
	return key_of(type, event->block.sector ^ (u64)event->block.dev << 32);
}

static void defer(struct event_filter *filter, u64 key, const struct event *event)
{
	filter->deferred[hash_u64(key) % DEFERRED_SLOTS] = (struct deferred_event){ key, *event };
}

static void store_deferred(struct event_filter *filter, u64 key)
{
	struct deferred_event *deferred = &filter->deferred[hash_u64(key) % DEFERRED_SLOTS];

	if (deferred->key != key)
		return;
	event_store_add_late(filter->store, &deferred->event);
	deferred->key = 0;
}

/* The arming or the queueing of what this event starts. */
static void store_request(struct event_filter *filter, const struct event *entry)
{
	if (entry->type == EVENT_WORK_START)
		store_deferred(filter, key_of(EVENT_WORK_QUEUE, entry->work.id));
	else if (entry->type == EVENT_TIMER_ENTRY)
		store_deferred(filter, key_of(EVENT_TIMER_START, entry->call.timer));
}

static void take_watched(struct event_filter *filter, const struct event *event)
{
	switch (event->type) {
	case EVENT_SWITCH:
		watch_tid(filter, event->task.tid);
		watch_tid(filter, event->sched_switch.next.tid);
		break;
	case EVENT_BLOCK_COMPLETE:
		store_deferred(filter, block_key(EVENT_BLOCK_QUEUE, event));
		store_deferred(filter, block_key(EVENT_BLOCK_ISSUE, event));
		break;
	case EVENT_TLB_FLUSH:
		if (event->tlb.reason == TLB_REMOTE_SHOOTDOWN)
			store_deferred(filter, key_of(EVENT_TLB_FLUSH, 0));
		break;
	default:
		store_request(filter, event);
	}
	event_store_add(filter->store, event);
}

/* Whether the exit is of a handler whose entry was stored. */
static bool leave(struct sender_cpu *sender, enum event_type entry)
{
	unsigned int depth = sender->depth;

	while (depth && sender->open[depth - 1].type != entry)
		depth--;
	if (!depth)
		return false;
	sender->depth = depth - 1;
	if (sender->nr_stored < depth)
		return false;
	sender->nr_stored = sender->depth;
	return true;
}

static bool wakes_watched(struct event_filter *filter, const struct event *event)
{
	if (cpuset_has(&filter->watched, event->wake.target))
		watch_tid(filter, event->wake.task.tid);
	return is_watched_tid(filter, event->wake.task.tid);
}

static bool passes(struct event_filter *filter, struct sender_cpu *sender,
		   const struct event *event)
{
	switch (event->type) {
	case EVENT_HARD_ENTRY:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_TIMER_ENTRY:
	case EVENT_CALL_ENTRY:
	case EVENT_WORK_START:
		if (sender->depth < MAX_NESTING)
			sender->open[sender->depth++] = *event;
		return false;
	case EVENT_HARD_EXIT:
		return leave(sender, EVENT_HARD_ENTRY);
	case EVENT_SOFTIRQ_EXIT:
		return leave(sender, EVENT_SOFTIRQ_ENTRY);
	case EVENT_TIMER_EXIT:
		return leave(sender, EVENT_TIMER_ENTRY);
	case EVENT_CALL_EXIT:
		return leave(sender, EVENT_CALL_ENTRY);
	case EVENT_WORK_END:
		return leave(sender, EVENT_WORK_START);
	case EVENT_SWITCH:
	case EVENT_LOST: {
		bool was_inside = sender->nr_stored;

		sender->depth = sender->nr_stored = 0;
		return was_inside || event->type == EVENT_LOST ||
		       is_watched_tid(filter, event->task.tid) ||
		       is_watched_tid(filter, event->sched_switch.next.tid);
	}
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_MIGRATE:
		return wakes_watched(filter, event);
	case EVENT_SIGNAL: /* any thread of the process may take it */
		return true;
	case EVENT_TIMER_START:
		defer(filter, key_of(EVENT_TIMER_START, event->call.timer), event);
		return false;
	case EVENT_IRQ_AFFINITY:
		return cpuset_has(&filter->watched, event->call.target);
	case EVENT_NEW_TASK:
		return is_watched_tid(filter, event->task.tid);
	case EVENT_CALL_REQUEST:
		defer(filter, key_of(EVENT_CALL_REQUEST, event->cpu), event);
		return false;
	case EVENT_CALL_QUEUE:
	case EVENT_IPI_SEND:
		/* The stack that follows is of the whole mask. */
		if (!cpuset_has(&filter->watched, event->call.target))
			return event->flags & FLAG_SYNTHETIC && sender->stored_last;
		store_deferred(filter, key_of(EVENT_CALL_REQUEST, event->cpu));
		return true;
	case EVENT_WORK_QUEUE:
		if (event->work.target == NO_CPU)
			defer(filter, key_of(EVENT_WORK_QUEUE, event->work.id), event);
		return cpuset_has(&filter->watched, event->work.target);
	case EVENT_BLOCK_QUEUE:
	case EVENT_BLOCK_ISSUE:
		defer(filter, block_key(event->type, event), event);
		return false;
	case EVENT_TLB_FLUSH:
		if (event->tlb.reason == TLB_SEND_IPI)
			defer(filter, key_of(EVENT_TLB_FLUSH, 0), event);
		return false;
	case EVENT_STACK:
		return sender->stored_last;
	default:
		return false;
	}
}

void event_filter_take(struct event_filter *filter, const struct event *event)
{
	struct sender_cpu *sender = &filter->senders[event->cpu % MAX_CPUS];

	if (cpuset_has(&filter->watched, event->cpu)) {
		take_watched(filter, event);
		return;
	}
	sender->stored_last = passes(filter, sender, event);
	if (likely(!sender->stored_last))
		return;
	for (; sender->nr_stored < sender->depth; sender->nr_stored++) {
		store_request(filter, &sender->open[sender->nr_stored]);
		event_store_add_late(filter->store, &sender->open[sender->nr_stored]);
	}
	event_store_add(filter->store, event);
}
