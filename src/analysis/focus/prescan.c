// SPDX-License-Identifier: GPL-2.0-only
/* A first look at a saved trace: which events it has, and which threads stay on one CPU. */
#include "prescan.h"

/* Threads first seen after this many others cannot be victims by default, or by name. */
#define MAX_RESIDENTS 32768

struct prescan *prescan_new(void)
{
	return xcalloc(1, sizeof(struct prescan));
}

static struct resident *sight(struct prescan *prescan, const struct event_task *task)
{
	struct resident *resident;

	if (task->tid <= IDLE_TID)
		return NULL;
	resident = table_get(&prescan->residents, task->tid);
	if (!resident) {
		if (prescan->residents.len >= MAX_RESIDENTS)
			return NULL;
		resident = xcalloc(1, sizeof(*resident));
		resident->task.tid = task->tid;
		resident->prio = DEFAULT_PRIO;
		resident->cpu = NO_CPU;
		table_put(&prescan->residents, task->tid, resident);
	}
	if (*task->comm)
		resident->task = *task;
	return resident;
}

static void sight_running(struct prescan *prescan, const struct event *event,
			  const struct event_task *task, const s16 *prio)
{
	struct resident *resident = sight(prescan, task);

	prescan->last_tid[event->cpu] = task->tid;
	if (!resident)
		return;
	if (!resident->ran) {
		resident->ran = true;
		resident->cpu = event->cpu;
		resident->arrival = prescan->arrivals++;
	}
	resident->moved |= resident->cpu != event->cpu;
	resident->cpus |= BIT(event->cpu % 64);
	if (task == &event->task && event->pid)
		resident->pid = event->pid;
	/* A made-up switch does not know the priority. */
	if (prio && !(event->flags & FLAG_SYNTHETIC))
		resident->prio = *prio;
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
		sight_running(prescan, event, &event->task, &event->sched_switch.prev_prio);
		sight_running(prescan, event, &event->sched_switch.next,
			      &event->sched_switch.next_prio);
		return;
	}
	if (event->type == EVENT_HARD_ENTRY && event->hard.kind == HARD_LOCAL_TIMER)
		prescan->facts.sees_ticks = true;
	if (event->task.tid != prescan->last_tid[event->cpu])
		sight_running(prescan, event, &event->task, NULL);
	/* A victim that is named, but starved all along, is only ever woken. */
	if (event->type == EVENT_WAKEUP || event->type == EVENT_WAKING)
		sight(prescan, &event->wake.task);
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
	table_free_values(&prescan->residents);
	free(prescan);
}
