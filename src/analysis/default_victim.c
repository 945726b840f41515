// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where no victim is named, a core's is the best of the threads pinned to it that ever becomes
 * runnable. That shows only as they wake. A better one lost nothing while it slept, so at its first
 * wakeup the core's totals start again from zero.
 */
#include "episode.h"

static void replace_victim(struct analysis *analysis, struct cpu_state *cpu,
			   const struct victim *pinned)
{
	episode_discard(cpu);
	vec_for_each(each, &analysis->focus->pinned) {
		struct task *task = table_get(&analysis->tasks, each->who.tid);

		if (each->cpu != cpu->number || !task)
			continue;
		if (each->group == pinned->group) {
			task_make_victim(task, each->group);
		} else if (task->victim) {
			victim_set_state(analysis, task, VICTIM_UNSEEN, NO_CPU, cpu->now);
			free(task->victim);
			task->victim = NULL;
		}
	}
	account_restart(analysis, cpu->watch);
	cpu->watch->core->victim = pinned->who;
	cpu->watch->victim_yields = false;
}

/* The task is runnable, on the CPU that it is pinned to. */
void pinned_thread_wakes(struct analysis *analysis, struct task *task)
{
	const struct victim *pinned = task->as_pinned;
	struct watched_cpu *watch = watch_of(analysis, pinned->cpu);

	task->as_pinned = NULL;
	/* The focus lists them best first. */
	if (watch->pinned && watch->pinned < pinned)
		return;
	watch->pinned = pinned;
	if (!task->victim)
		replace_victim(analysis, analysis->cpus[pinned->cpu], pinned);
}
