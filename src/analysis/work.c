// SPDX-License-Identifier: GPL-2.0-only
/* Work items, from their queueing to their start: how long each waited, and behind whom. */
#include "episode.h"

#define MAX_PENDING 8192
#define MAX_WAITS 1024

void on_work_queue(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct work_item *item = table_get(&analysis->works, event->work.id);
	bool known_cpu = event->work.target >= 0 && event->work.target < MAX_CPUS;

	if (!item) {
		/* cancel_work() logs nothing, so a full table is mostly cancelled items. */
		if (analysis->works.len >= MAX_PENDING)
			table_free_values(&analysis->works);
		item = xmalloc(sizeof(*item));
		table_put(&analysis->works, event->work.id, item);
	}
	*item = (struct work_item){
		.function = event->work.function,
		.workqueue = event->work.workqueue,
		.queued = origin_here(cpu, event),
		.cpu = known_cpu ? event->work.target : NO_CPU,
		.unbound = !known_cpu,
	};
	if (item->queued.delayed && name_is(item->function, TIMER_SERVES_ALL))
		item->queued.origin.starter = (struct who){ 0 };
	cpu->queued_work = event->work.id;
	cpu->acted = EVENT_WORK_QUEUE;
}

/* Queueing an item wakes its worker at once, from the same CPU. */
void work_assign(struct analysis *analysis, struct cpu_state *cpu, struct task *worker, int target)
{
	struct work_item *item =
		cpu->queued_work ? table_get(&analysis->works, cpu->queued_work) : NULL;

	if (!item || (item->worker && item->worker != worker->tid) ||
	    (!item->unbound && item->cpu != target))
		return;
	item->worker = worker->tid;
	item->cpu = target;
	worker->work = *item;
}

/* The task that had the CPU longest between the two times, of those that are remembered. */
struct task *longest_runner(struct analysis *analysis, struct cpu_state *cpu, u64 from, u64 to)
{
	struct share {
		int tid;
		u64 ns;
	} shares[SLICES_KEPT + 1], *best = shares, *end = shares;
	int tid = cpu->current ? cpu->current->tid : IDLE_TID;
	unsigned int kept = MIN(cpu->nr_slices, (unsigned int)SLICES_KEPT);

	*best = (struct share){ 0 };
	for (unsigned int age = 0; age <= kept && to > from; age++) {
		const struct run_slice *earlier =
			&cpu->slices[(cpu->nr_slices - 1 - age) % SLICES_KEPT];
		u64 start = age < kept ? MIN(MAX(earlier->end, from), to) : from;
		struct share *share = shares;

		/* The oldest slice's start is known only if the ring has never wrapped. */
		if (age == SLICES_KEPT)
			break;
		while (share->ns && share->tid != tid)
			share++;
		if (share == end)
			*++end = (struct share){ 0 };
		*share = (struct share){ tid, share->ns + to - start };
		best = share->ns > best->ns ? share : best;
		tid = earlier->tid;
		to = start;
	}
	return best->tid ? table_get(&analysis->tasks, best->tid) : NULL;
}

static struct work_wait *find_wait(struct analysis *analysis, const struct work_item *item,
				   struct who blocker)
{
	struct measurement *result = analysis->result;
	u64 key =
		hash_u64(hash_u64((uintptr_t)item->function) ^ (uintptr_t)blocker.comm) + item->cpu;
	uintptr_t index = (uintptr_t)table_get(&analysis->waits, key);
	bool wanted = string_vec_has(&analysis->focus->works, item->function);

	if (index)
		return &result->waits.items[index - 1];
	if (result->waits.len >= MAX_WAITS && blocker.comm)
		return find_wait(analysis, item, task_who(NULL));
	if (result->waits.len >= 2 * (size_t)MAX_WAITS && !wanted)
		return NULL;
	*vec_push(&result->waits) =
		(struct work_wait){ .function = item->function, .cpu = item->cpu };
	table_put(&analysis->waits, key, (void *)result->waits.len);
	return &result->waits.items[result->waits.len - 1];
}

static void file_wait(struct analysis *analysis, const struct work_item *item, u64 end, bool ran)
{
	struct cpu_state *cpu = item->cpu == NO_CPU ? NULL : cpu_get(analysis, item->cpu);
	u64 ns = end - MIN(item->queued.time, end);
	struct task *runner = cpu ? longest_runner(analysis, cpu, item->queued.time, end) : NULL;
	struct who blocker = task_who(runner);
	struct work_wait *wait =
		in_window(analysis, end) ? find_wait(analysis, item, blocker) : NULL;

	if (!wait)
		return;
	if (ns >= wait->max_ns) {
		wait->max_ns = ns;
		wait->max_at_ns = item->queued.time - analysis->start;
		wait->workqueue = item->workqueue;
		wait->unbound = item->unbound;
		wait->worker = task_who(table_get(&analysis->tasks, item->worker));
		wait->blocker = blocker;
		wait->blocker_rt_priority =
			runner ? MAX(FIRST_NORMAL_PRIO - 1 - runner->prio, 0) : 0;
		wait->origin = item->queued.origin;
	}
	wait->count++;
	wait->total_ns += ns;
	wait->never_ran += !ran;
}

/* bh_worker() runs items in a softirq, over whatever task was interrupted. */
static bool is_bh_work(const struct cpu_state *cpu, const struct event *event)
{
	return event->flags & FLAG_SOFTIRQ ||
	       (cpu->depth && cpu->frames[cpu->depth - 1].type == FRAME_SOFTIRQ);
}

void on_work_start(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	struct work_item *item = table_remove(&analysis->works, event->work.id);
	struct task *worker = cpu->current;
	struct watched_cpu *watch = cpu->watch;

	if (!worker || worker->class == TASK_IDLE || is_bh_work(cpu, event))
		goto out;
	/* flush_work() puts a barrier behind the item that it waits for: it is part of that. */
	if (name_is(event->work.function, WORK_BARRIER))
		goto out;
	/* Whatever its name, a task that runs work items is a worker. */
	worker->class = TASK_KWORKER;
	worker->work = item ? *item : (struct work_item){ 0 };
	worker->work.function = event->work.function ?: worker->work.function;
	worker->work.unbound |= worker->unbound;
	worker->work.worker = worker->tid;
	worker->work.cpu = cpu->number;
	if (item)
		file_wait(analysis, &worker->work, cpu->now, true);
	if (!watch)
		goto out;
	if (watch->state == EPISODE_OPEN && watch->facts.displacer.candidate) {
		episode_charge(cpu, cpu->now);
		candidate_add_task(analysis, cpu);
		if (watch->facts.displacer.span && !watch->facts.displacer.span->function)
			watch->facts.displacer.span->function = worker->work.function;
	} else if (!trace_has(&analysis->facts, EVENT_SWITCH) &&
		   trace_has(&analysis->facts, EVENT_WORK_END)) {
		/* With no switches to go by, the item's own events time the displacement. */
		struct frame frame = { .type = FRAME_WORK,
				       .kind = SOURCE_THREAD,
				       .name = task_who(worker).comm,
				       .irq = -1 };

		frames_abandon(analysis, cpu);
		frame_enter(analysis, cpu, &frame, false);
	}
out:
	free(item);
}

void on_work_end(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	if (is_bh_work(cpu, event))
		return;
	if (cpu->depth && cpu->frames[0].type == FRAME_WORK)
		frames_leave(analysis, cpu, 0);
	if (cpu->current)
		cpu->current->work.function = NULL;
}

/* An item that was cancelled also never starts, but then its worker runs or its CPU idles. */
static bool still_waits(struct analysis *analysis, const struct work_item *item)
{
	const struct cpu_state *cpu = item->cpu == NO_CPU ? NULL : analysis->cpus[item->cpu];
	const struct task *worker = table_get(&analysis->tasks, item->worker);

	/* Its start might not be traced: then only its worker's absence shows that it waits. */
	if (!trace_has(&analysis->facts, EVENT_WORK_START) &&
	    (!worker || (!trace_has(&analysis->facts, EVENT_SWITCH) &&
			 !string_vec_has(&analysis->focus->works, item->function))))
		return false;
	if (worker && worker->last_ran > item->queued.time)
		return false;
	if (!cpu || !cpu->current)
		return analysis->windowed &&
		       string_vec_has(&analysis->focus->works, item->function);
	return cpu->current->class != TASK_IDLE && cpu->last_idle < item->queued.time;
}

void work_finish(struct analysis *analysis, u64 end)
{
	table_for_each(slot, &analysis->works)
		if (still_waits(analysis, slot->value))
			file_wait(analysis, slot->value, end, false);
	table_free_values(&analysis->works);
	table_free(&analysis->waits);
}
