// SPDX-License-Identifier: GPL-2.0-only
/* A first look at a saved trace: which events it has, and which threads stay on one CPU. */
#include "prescan.h"

/* Threads first seen after this many others cannot be victims by default, or by name. */
#define MAX_RESIDENTS 32768

struct census *census_new(void)
{
	return xcalloc(1, sizeof(struct census));
}

static struct resident *sight(struct census *census, const struct event_task *task)
{
	struct resident *resident;

	if (task->tid <= IDLE_TID)
		return NULL;
	resident = table_get(&census->residents, task->tid);
	if (!resident) {
		if (census->residents.len >= MAX_RESIDENTS)
			return NULL;
		resident = xcalloc(1, sizeof(*resident));
		resident->task.tid = task->tid;
		resident->prio = DEFAULT_PRIO;
		resident->cpu = NO_CPU;
		table_put(&census->residents, task->tid, resident);
	}
	if (*task->comm)
		resident->task = *task;
	return resident;
}

static void sight_running(struct census *census, const struct event *event,
			  const struct event_task *task, const s16 *prio)
{
	struct resident *resident = sight(census, task);

	census->last_tid[event->cpu] = task->tid;
	if (!resident)
		return;
	if (!resident->ran) {
		resident->ran = true;
		resident->cpu = event->cpu;
		resident->arrival = census->arrivals++;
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
static void learn_states(struct census *census, const struct event *event)
{
	enum task_state state = event->sched_switch.prev_state;

	census->saw_plain_runnable |= state == STATE_RUNNABLE;
	census->facts.shifted_states |= event->task.tid == IDLE_TID && state == STATE_SLEEPING;
	census->facts.shifted_states &= !census->saw_plain_runnable;
}

static void take_event(void *context, const struct event *event)
{
	struct census *census = context;

	if (event->cpu >= MAX_CPUS)
		return;
	census->facts.types |= BIT(event->type);
	if (!cpuset_has(&census->cpus, event->cpu))
		cpuset_add(&census->cpus, event->cpu);
	if (event->type == EVENT_SWITCH) {
		learn_states(census, event);
		sight_running(census, event, &event->task, &event->sched_switch.prev_prio);
		sight_running(census, event, &event->sched_switch.next,
			      &event->sched_switch.next_prio);
		return;
	}
	if (event->type == EVENT_HARD_ENTRY && event->hard.kind == HARD_LOCAL_TIMER)
		census->facts.sees_ticks = true;
	if (event->task.tid != census->last_tid[event->cpu])
		sight_running(census, event, &event->task, NULL);
	/* A victim that is named, but starved all along, is only ever woken. */
	if (event->type == EVENT_WAKEUP || event->type == EVENT_WAKING)
		sight(census, &event->wake.task);
}

struct event_sink census_sink(struct census *census)
{
	return (struct event_sink){ take_event, census };
}

const struct trace_facts *census_facts(const struct census *census)
{
	return &census->facts;
}

void census_free(struct census *census)
{
	if (!census)
		return;
	table_free_values(&census->residents);
	free(census);
}
