// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/table.h>

#include "event_filter.h"

#define MAX_NESTING 5
#define HELD_SLOTS 1024
#define TID_BITS 65536

/* An unwatched CPU: the handlers that are open there, of which the first few were let through. */
struct sender {
	struct event open[MAX_NESTING];
	unsigned int depth, passed;
	bool passed_last;
};

/* An event whose target shows only later, by another with the same key. */
struct held {
	u64 key;
	struct event event;
};

struct event_sieve {
	struct cpuset watched;
	struct event_store *store;
	u64 visitors[TID_BITS / 64]; /* tasks that have been on a watched CPU, and a few others */
	struct held held[HELD_SLOTS];
	struct sender senders[MAX_CPUS]; /* only the pages of CPUs that exist are touched */
};

struct event_sieve *event_sieve_new(const struct cpuset *watched, struct event_store *store)
{
	struct event_sieve *sieve = xcalloc(1, sizeof(*sieve));

	sieve->watched = *watched;
	sieve->store = store;
	return sieve;
}

void event_sieve_free(struct event_sieve *sieve)
{
	free(sieve);
}

static void note_visitor(struct event_sieve *sieve, u32 tid)
{
	sieve->visitors[tid % TID_BITS / 64] |= BIT(tid % 64);
}

static bool is_visitor(const struct event_sieve *sieve, u32 tid)
{
	return tid != IDLE_TID && sieve->visitors[tid % TID_BITS / 64] & BIT(tid % 64);
}

static u64 key_of(enum event_type type, u64 id)
{
	return hash_u64(id) << 8 | type;
}

static u64 block_key(enum event_type type, const struct event *event)
{
	return key_of(type, event->block.sector ^ (u64)event->block.dev << 32);
}

static void hold(struct event_sieve *sieve, u64 key, const struct event *event)
{
	sieve->held[hash_u64(key) % HELD_SLOTS] = (struct held){ key, *event };
}

static void release(struct event_sieve *sieve, u64 key)
{
	struct held *held = &sieve->held[hash_u64(key) % HELD_SLOTS];

	if (held->key != key)
		return;
	event_store_add_late(sieve->store, &held->event);
	held->key = 0;
}

static void take_watched(struct event_sieve *sieve, const struct event *event)
{
	switch (event->type) {
	case EVENT_SWITCH:
		note_visitor(sieve, event->task.tid);
		note_visitor(sieve, event->sched_switch.next.tid);
		break;
	case EVENT_WORK_START:
		release(sieve, key_of(EVENT_WORK_QUEUE, event->work.id));
		break;
	case EVENT_BLOCK_COMPLETE:
		release(sieve, block_key(EVENT_BLOCK_QUEUE, event));
		release(sieve, block_key(EVENT_BLOCK_ISSUE, event));
		break;
	case EVENT_TLB_FLUSH:
		if (event->tlb.reason == TLB_REMOTE_SHOOTDOWN)
			release(sieve, key_of(EVENT_TLB_FLUSH, 0));
		break;
	default:
		break;
	}
	event_store_add(sieve->store, event);
}

/* Whether the exit is of a handler whose entry was let through. */
static bool leave(struct sender *sender, enum event_type entry)
{
	unsigned int depth = sender->depth;

	while (depth && sender->open[depth - 1].type != entry)
		depth--;
	if (!depth)
		return false;
	sender->depth = depth - 1;
	if (sender->passed < depth)
		return false;
	sender->passed = sender->depth;
	return true;
}

static bool wakes_watched(struct event_sieve *sieve, const struct event *event)
{
	if (cpuset_has(&sieve->watched, event->wake.target))
		note_visitor(sieve, event->wake.task.tid);
	return is_visitor(sieve, event->wake.task.tid);
}

static bool passes(struct event_sieve *sieve, struct sender *sender, const struct event *event)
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
		bool was_inside = sender->passed;

		sender->depth = sender->passed = 0;
		return was_inside || event->type == EVENT_LOST ||
		       is_visitor(sieve, event->task.tid) ||
		       is_visitor(sieve, event->sched_switch.next.tid);
	}
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_MIGRATE:
		return wakes_watched(sieve, event);
	case EVENT_NEW_TASK:
		return is_visitor(sieve, event->task.tid);
	case EVENT_CALL_QUEUE:
	case EVENT_IPI_SEND:
		return cpuset_has(&sieve->watched, event->call.target);
	case EVENT_WORK_QUEUE:
		if (event->work.target == NO_CPU)
			hold(sieve, key_of(EVENT_WORK_QUEUE, event->work.id), event);
		return cpuset_has(&sieve->watched, event->work.target);
	case EVENT_BLOCK_QUEUE:
	case EVENT_BLOCK_ISSUE:
		hold(sieve, block_key(event->type, event), event);
		return false;
	case EVENT_TLB_FLUSH:
		if (event->tlb.reason == TLB_SEND_IPI)
			hold(sieve, key_of(EVENT_TLB_FLUSH, 0), event);
		return false;
	case EVENT_STACK:
		return sender->passed_last;
	default:
		return false;
	}
}

void event_sieve_take(struct event_sieve *sieve, const struct event *event)
{
	struct sender *sender = &sieve->senders[event->cpu % MAX_CPUS];

	if (cpuset_has(&sieve->watched, event->cpu)) {
		take_watched(sieve, event);
		return;
	}
	sender->passed_last = passes(sieve, sender, event);
	if (likely(!sender->passed_last))
		return;
	while (sender->passed < sender->depth)
		event_store_add_late(sieve->store, &sender->open[sender->passed++]);
	event_store_add(sieve->store, event);
}
