// SPDX-License-Identifier: GPL-2.0-only
/* A first look at a saved trace: which events it has, and which threads stay on one CPU. */
#include "prescan.h"

/* Threads first seen after this many others cannot be victims by default, or by name. */
#define MAX_TASKS 32768

struct prescan *prescan_new(void)
{
	return xcalloc(1, sizeof(struct prescan));
}

static struct seen_task *note_task(struct prescan *prescan, const struct event_task *task)
{
	struct seen_task *seen;

	if (task->tid <= IDLE_TID)
		return NULL;
	seen = table_get(&prescan->tasks, task->tid);
	if (!seen) {
		if (prescan->tasks.len >= MAX_TASKS)
			return NULL;
		seen = xcalloc(1, sizeof(*seen));
		seen->task.tid = task->tid;
		seen->prio = DEFAULT_PRIO;
		seen->cpu = NO_CPU;
		table_put(&prescan->tasks, task->tid, seen);
	}
	if (*task->comm)
		seen->task = *task;
	return seen;
}

static void note_running(struct prescan *prescan, const struct event *event,
			 const struct event_task *task, const s16 *prio)
{
	struct seen_task *seen = note_task(prescan, task);

	prescan->last_tid[event->cpu] = task->tid;
	if (!seen)
		return;
	if (!seen->ran) {
		seen->ran = true;
		seen->cpu = event->cpu;
		seen->arrival = prescan->arrivals++;
	}
	seen->moved |= seen->cpu != event->cpu;
	seen->cpus |= BIT(event->cpu % 64);
	if (task == &event->task && event->pid)
		seen->pid = event->pid;
	/* A switch that was made from osnoise's events has no priority. */
	if (prio && !(event->flags & FLAG_SYNTHETIC))
		seen->prio = *prio;
}

/* The idle task is always runnable, so it shows how a kernel says that. RHEL 8 never says R. */
static void learn_states(struct prescan *prescan, const struct event *event)
{
	enum task_state state = event->sched_switch.prev_state;

	prescan->saw_plain_runnable |= state == STATE_RUNNABLE;
	prescan->facts.shifted_states |= event->task.tid == IDLE_TID && state == STATE_SLEEPING;
	prescan->facts.shifted_states &= !prescan->saw_plain_runnable;
}

static void take_event(void *context, const struct event *event)
{
	struct prescan *prescan = context;

	if (event->cpu >= MAX_CPUS)
		return;
	prescan->facts.types |= BIT(event->type);
	if (!cpuset_has(&prescan->cpus, event->cpu))
		cpuset_add(&prescan->cpus, event->cpu);
	if (event->type == EVENT_SWITCH) {
		learn_states(prescan, event);
		note_running(prescan, event, &event->task, &event->sched_switch.prev_prio);
		note_running(prescan, event, &event->sched_switch.next,
			     &event->sched_switch.next_prio);
		return;
	}
	if (event->type == EVENT_HARD_ENTRY && event->hard.kind == HARD_LOCAL_TIMER)
		prescan->facts.sees_ticks = true;
	if (event->task.tid != prescan->last_tid[event->cpu])
		note_running(prescan, event, &event->task, NULL);
	if (unlikely(event->type == EVENT_STATED_LATENCY) && event->span.duration &&
	    note_task(prescan, &event->task)) {
		note_task(prescan, &event->task)->marks = true;
		cpuset_add(&prescan->marked, event->cpu);
	}
	/* A victim that is named, but starved all along, is only ever woken. */
	if (event->type == EVENT_WAKEUP || event->type == EVENT_WAKING)
		note_task(prescan, &event->wake.task);
}

struct event_sink prescan_sink(struct prescan *prescan)
{
	return (struct event_sink){ take_event, prescan };
}

const struct trace_facts *prescan_facts(const struct prescan *prescan)
{
	return &prescan->facts;
}

void prescan_free(struct prescan *prescan)
{
	if (!prescan)
		return;
	table_free_values(&prescan->tasks);
	free(prescan);
}
