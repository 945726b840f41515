// SPDX-License-Identifier: GPL-2.0-only
/* The tables of CPUs and tasks: who each thread id is, and whether it is a victim. */
#include "episode.h"

#define FIRST_SWEEP_AT 8192
#define MAX_TASK_STATS 1024

struct cpu_state *cpu_new(struct analysis *analysis, int number)
{
	struct cpu_state *cpu = analysis->cpus[number] = xcalloc(1, sizeof(*cpu));

	cpu->number = number;
	cpu->previous_tid = NO_TID;
	cpu->idle = (struct task){
		.comm = "idle", .class = TASK_IDLE, .prio = DEFAULT_PRIO, .softirq = -1
	};
	analysis->nr_cpus = MAX(analysis->nr_cpus, number + 1);
	return cpu;
}

static enum task_class classify(const struct task *task)
{
	if (task->kernel == NO || (task->kernel == UNKNOWN && !comm_is_kernel(task->comm)))
		return TASK_USER;
	if (name_is(task->comm, COMM_KSOFTIRQD))
		return TASK_KSOFTIRQD;
	if (name_is(task->comm, COMM_KWORKER))
		return TASK_KWORKER;
	if (name_is(task->comm, COMM_STOPPER))
		return TASK_STOPPER;
	return name_is(task->comm, COMM_IRQ_THREAD) ? TASK_IRQ_THREAD : TASK_KTHREAD;
}

static void rename_task(struct analysis *analysis, struct task *task, const char *comm)
{
	int group;

	copy_text(task->comm, sizeof(task->comm), comm);
	task->name = NULL;
	task->class = classify(task);
	task->unbound = name_is(task->comm, COMM_UNBOUND_KWORKER);
	group = focus_group_of_name(analysis->focus, task->comm);
	if (group)
		task_make_victim(task, group);
}

static int kernel_prio(const struct thread *thread)
{
	if (thread->policy == POLICY_DEADLINE)
		return -1;
	if (policy_is_realtime(thread->policy))
		return FIRST_NORMAL_PRIO - 1 - thread->rt_priority;
	return DEFAULT_PRIO + thread->nice;
}

static struct task *task_new(struct analysis *analysis, int tid, const char *comm)
{
	const struct thread *thread = machine_thread(analysis->machine, tid);
	struct task *task = xcalloc(1, sizeof(*task));

	task->tid = tid;
	task->prio = DEFAULT_PRIO;
	task->softirq = -1;
	/* The id may be another thread's by now, or in a trace from another boot. */
	if (thread && thread->comm && starts_with(thread->comm, comm)) {
		task->pid = thread->pid;
		task->kernel = thread->kernel ? YES : NO;
		task->prio = kernel_prio(thread);
		comm = *comm ? comm : thread->comm;
	}
	rename_task(analysis, task, comm);
	table_put(&analysis->tasks, tid, task);
	return task;
}

struct task *task_get(struct analysis *analysis, struct cpu_state *cpu,
		      const struct event_task *seen)
{
	struct task *task;

	if (seen->tid <= IDLE_TID)
		return &cpu->idle;
	task = table_get(&analysis->tasks, seen->tid);
	if (unlikely(!task))
		task = task_new(analysis, seen->tid, seen->comm);
	else if (*seen->comm && unlikely(memcmp(task->comm, seen->comm, COMM_LEN) != 0))
		rename_task(analysis, task, seen->comm);
	task->active = true;
	return task;
}

static void keep_stats(struct analysis *analysis, struct task *task)
{
	struct victim_thread *victim = task->victim;

	stalls_finish(analysis, task);
	victim_set_state(analysis, task, VICTIM_UNSEEN, NO_CPU, analysis->latest);
	victim->stats.who = task_who(task);
	victim->stats.prio = task->prio;
	if (analysis->result->tasks.len < MAX_TASK_STATS)
		*vec_push(&analysis->result->tasks) = victim->stats;
	free(victim);
	task->victim = NULL;
}

void on_new_task(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct task *parent = cpu->current, *child = task_get(analysis, cpu, &event->new_task.task);

	if (!parent || child == parent || child->class == TASK_IDLE)
		return;
	if (child->victim && child->victim->stats.exited)
		keep_stats(analysis, child);
	child->pid = event->new_task.is_thread ? parent->pid : child->tid;
	if (parent->class == TASK_USER && !name_is(parent->comm, COMM_LAUNCHER))
		child->parent = parent->parent.tid || event->new_task.is_thread ? parent->parent
										: task_who(parent);
	child->kernel = parent->kernel == NO ? NO : UNKNOWN;
	rename_task(analysis, child, child->comm);
	if (parent->victim && analysis->focus->victims_named &&
	    (event->new_task.is_thread || analysis->focus->follows_children))
		task_make_victim(child, parent->victim->group);
}

static struct task *task_by_id(struct analysis *analysis, int tid, const char *comm)
{
	return table_get(&analysis->tasks, tid) ?: task_new(analysis, tid, comm ?: "");
}

/* Among equals the victim is taken to be the one that runs. */
static bool outranks(const struct task *task, const struct task *other)
{
	int prio = MIN(task->prio, FIRST_NORMAL_PRIO),
	    other_prio = MIN(other->prio, FIRST_NORMAL_PRIO);

	return prio < other_prio || (prio == other_prio && task->victim && !other->victim);
}

/* A spinner on a quiet core causes no event, so only /proc can say that it is there. */
static void seed_runnable(struct analysis *analysis, const struct thread *thread)
{
	struct task *task = task_by_id(analysis, thread->tid, thread->comm);
	struct cpu_state *cpu = cpu_get(analysis, thread->last_cpu);

	if (task->victim) {
		victim_set_state(analysis, task, VICTIM_WAITING, cpu->number, 0);
		task->victim->presumed = true;
	}
	/* A thread that may run anywhere is unlikely to be there still. */
	if (!task->victim && !policy_is_realtime(thread->policy) &&
	    cpuset_count(&thread->affinity) != 1)
		return;
	if (!cpu->current || outranks(task, cpu->current))
		cpu->current = task;
	cpu->guessed = true;
}

static void seed_stopped(struct analysis *analysis, const struct thread *thread)
{
	struct task *task = table_get(&analysis->tasks, thread->tid);

	if (task && task->victim && watch_of(analysis, thread->last_cpu))
		sleep_begin(analysis, analysis->cpus[thread->last_cpu], task,
			    thread->state == 'T' ? STATE_STOPPED : STATE_TRACED);
}

static void seed_pinned(struct analysis *analysis)
{
	vec_for_each(pinned, &analysis->focus->pinned)
		task_by_id(analysis, pinned->who.tid, pinned->who.comm)->as_pinned = pinned;
	vec_for_each(pinned, &analysis->focus->pinned) {
		const struct thread *thread = machine_thread(analysis->machine, pinned->who.tid);

		if (thread && thread->state == 'R')
			pinned_thread_wakes(analysis, table_get(&analysis->tasks, thread->tid));
	}
}

void tasks_seed(struct analysis *analysis)
{
	analysis->sweep_tasks_at = FIRST_SWEEP_AT + analysis->focus->victims.len;
	vec_for_each(victim, &analysis->focus->victims) {
		struct task *task = task_by_id(analysis, victim->who.tid, victim->who.comm);

		task->pid = task->pid ?: victim->who.pid;
		task_make_victim(task, victim->group);
	}
	if (analysis->focus->from_prescan)
		return;
	seed_pinned(analysis);
	vec_for_each(thread, &analysis->machine->threads)
		if (thread->state == 'R' && thread->last_cpu >= 0 && thread->last_cpu < MAX_CPUS)
			seed_runnable(analysis, thread);
		else if (thread->state == 'T' || thread->state == 't')
			seed_stopped(analysis, thread);
}

/* Forgets the tasks that were not seen since the last sweep, so that churn costs no memory. */
void tasks_sweep(struct analysis *analysis)
{
	struct table kept = { 0 };

	for (int i = 0; i < analysis->nr_cpus; i++)
		if (analysis->cpus[i] && analysis->cpus[i]->current)
			analysis->cpus[i]->current->active = true;
	table_for_each(slot, &analysis->tasks) {
		struct task *task = slot->value;

		if (task->victim && task->victim->stats.exited)
			keep_stats(analysis, task);
		if (task->active || task->victim || task->as_pinned)
			table_put(&kept, slot->key, task);
		else
			free(task);
	}
	table_free(&analysis->tasks);
	analysis->tasks = kept;
	table_for_each(slot, &kept)
		((struct task *)slot->value)->active = false;
	analysis->sweep_tasks_at = kept.len + FIRST_SWEEP_AT;
}

static int by_tid(const void *a, const void *b)
{
	return COMPARE(((const struct task_stats *)a)->who.tid,
		       ((const struct task_stats *)b)->who.tid);
}

void tasks_finish(struct analysis *analysis)
{
	table_for_each(slot, &analysis->tasks) {
		struct task *task = slot->value;

		if (task->victim)
			keep_stats(analysis, task);
	}
	table_free_values(&analysis->tasks);
	vec_sort(&analysis->result->tasks, by_tid);
}
