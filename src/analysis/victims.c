// SPDX-License-Identifier: GPL-2.0-only
/* Where each victim's thread is, and whether a CPU is keeping one waiting. */
#include "episode.h"

void task_make_victim(struct task *task, int group)
{
	if (task->victim)
		return;
	task->victim = xcalloc(1, sizeof(*task->victim));
	task->victim->group = group;
	task->victim->cpu = task->victim->last_ran_on = NO_CPU;
}

/* Without switches, a handler is taken to have interrupted the victim. */
static bool sees_switches(const struct analysis *analysis)
{
	return trace_has(&analysis->facts, EVENT_SWITCH);
}

bool victim_runs(const struct analysis *analysis, const struct cpu_state *cpu)
{
	if (!sees_switches(analysis))
		return true;
	if (!cpu->current)
		return false;
	return cpu->watch->no_victim ? cpu->current->class == TASK_IDLE : !!cpu->current->victim;
}

/* The victim is the one that has waited longest, or NULL on a core that has none. */
bool victim_displaced(const struct analysis *analysis, const struct cpu_state *cpu,
		      struct task **victim)
{
	const struct task *current = cpu->current;

	*victim = NULL;
	if (!sees_switches(analysis) || !current)
		return false;
	if (cpu->watch->no_victim)
		return current->class != TASK_IDLE;
	vec_for_each_ptr(waiter, &cpu->watch->waiting) {
		if (!current->victim || current->victim->group != waiter->victim->group) {
			*victim = waiter;
			return true;
		}
	}
	return false;
}

static void stop_waiting(struct watched_cpu *watch, struct task *task)
{
	size_t kept = 0;

	vec_for_each_ptr(waiter, &watch->waiting)
		if (waiter != task)
			watch->waiting.items[kept++] = waiter;
	watch->waiting.len = kept;
}

static void note_sharing(struct analysis *analysis, struct watched_cpu *watch, struct task *runner,
			 u64 now)
{
	vec_for_each_ptr(waiter, &watch->waiting) {
		const struct victim_thread *other = waiter->victim;

		if (other->group == runner->victim->group && !other->presumed) {
			account_sharing(analysis, watch->core->cpu, runner, waiter,
					MAX(other->since, runner->victim->since), now);
			return;
		}
	}
}

/* No victim has run on the core from when the last one left until now. */
void victim_note_absence(const struct analysis *analysis, struct watched_cpu *watch, u64 now)
{
	u64 ns = now - MIN(MAX(watch->victim_left_at, analysis->start), now);

	watch->core->longest_absence_ns = MAX(watch->core->longest_absence_ns, ns);
}

u64 victim_run_ns(struct analysis *analysis, const struct victim_thread *victim, u64 now)
{
	const struct watched_cpu *watch = watch_of(analysis, victim->cpu);
	u64 since = MAX(victim->since, analysis->start), ns = now - MIN(since, now);

	if (victim->state != VICTIM_RUNNING)
		return victim->stats.run_ns;
	return victim->stats.run_ns + ns -
	       MIN(watch ? watch->handler_ns - victim->handler_ns : 0, ns);
}

static void leave_state(struct analysis *analysis, struct task *task, u64 now)
{
	struct victim_thread *victim = task->victim;
	struct watched_cpu *watch = watch_of(analysis, victim->cpu);
	u64 since = MAX(victim->since, analysis->start), ns = now > since ? now - since : 0;

	victim->stats.run_ns = victim_run_ns(analysis, victim, now);
	if (victim->state == VICTIM_RUNNING && in_window(analysis, now))
		cpuset_add(&victim->stats.ran_on, victim->cpu);
	if (!watch || watch->no_victim)
		return;
	if (victim->state == VICTIM_WAITING)
		stop_waiting(watch, task);
	if (victim->state != VICTIM_RUNNING)
		return;
	watch->core->victim_ns += ns;
	victim_note_absence(analysis, watch, since);
	watch->victim_left_at = now;
	if (ns && watch->waiting.len)
		note_sharing(analysis, watch, task, now);
	if (victim->stats.run_ns > watch->victim_best_ns || watch->core->victim.tid == task->tid) {
		watch->victim_best_ns = victim->stats.run_ns;
		watch->core->victim = task_who(task);
	}
}

void victim_set_state(struct analysis *analysis, struct task *task, enum victim_state state,
		      int cpu, u64 now)
{
	struct victim_thread *victim = task->victim;
	struct watched_cpu *watch = watch_of(analysis, cpu);

	leave_state(analysis, task, now);
	victim->state = state;
	victim->cpu = cpu;
	victim->since = now;
	victim->handler_ns = watch ? watch->handler_ns : 0;
	victim->presumed = false;
	/* If nothing was seen to wake it, there is no telling how long it slept. */
	victim->sleep.open = false;
	victim->first_seen = victim->first_seen ?: now;
	/* A core that was thought to have no victim has just been given one. */
	if (watch && analysis->focus->victims_named)
		watch->no_victim = false;
	if (state == VICTIM_WAITING && watch && !watch->no_victim)
		*vec_push(&watch->waiting) = task;
	if (state != VICTIM_RUNNING)
		return;
	if (victim->last_ran_on != NO_CPU && victim->last_ran_on != cpu && in_window(analysis, now))
		victim->stats.migrations++;
	victim->last_ran_on = cpu;
}
