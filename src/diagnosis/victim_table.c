// SPDX-License-Identifier: GPL-2.0-only
/* The table of the victims' threads: CPU share, switches and migrations. */
#include "steps.h"

static struct task_report *add_task(struct report *report, const struct who *who)
{
	const struct evidence *evidence = report->evidence;
	const struct thread *thread = thread_of(evidence->machine, who);
	struct task_report *task = vec_push(&report->tasks);
	u64 interval = evidence->machine->interval_ns;

	task->who = with_process(evidence->machine, *who);
	task->cpu_share = -1;
	task->switches = task->migrations = UNMEASURED;
	if (!thread)
		return task;
	task->policy = thread->policy;
	task->affinity = thread->affinity;
	if (evidence->machine->basis != BASIS_DELTA)
		return task;
	if (thread->cpu_ns != UNMEASURED && interval && interval != UNMEASURED)
		task->cpu_share = MIN((double)thread->cpu_ns / interval, 1.0);
	if (thread->forced_switches != UNMEASURED && thread->voluntary_switches != UNMEASURED)
		task->switches = thread->forced_switches + thread->voluntary_switches;
	return task;
}

static enum policy policy_by_prio(int prio)
{
	/* A trace cannot tell SCHED_FIFO from SCHED_RR. */
	return prio < 0			   ? POLICY_DEADLINE
	       : prio >= FIRST_NORMAL_PRIO ? POLICY_OTHER
					   : POLICY_UNKNOWN;
}

static int busiest_first(const void *left, const void *right)
{
	const struct task_report *a = left, *b = right;

	return COMPARE(b->cpu_share, a->cpu_share) ?: COMPARE(a->who.tid, b->who.tid);
}

void list_tasks(struct report *report)
{
	const struct measurement *measurement = report->evidence->measurement;

	if (measurement && trace_has(&measurement->facts, EVENT_SWITCH)) {
		vec_for_each(stats, &measurement->tasks) {
			struct task_report *task = add_task(report, &stats->who);

			task->policy = task->policy ?: policy_by_prio(stats->prio);
			task->cpu_share =
				measurement->window_ns
					? MIN((double)stats->run_ns / measurement->window_ns, 1.0)
					: -1;
			if (did_not_run(report->evidence, &stats->who))
				task->cpu_share = 0;
			task->switches = stats->switches;
			task->migrations = stats->migrations;
		}
	} else {
		vec_for_each(victim, &report->evidence->focus.victims)
			add_task(report, &victim->who);
	}
	vec_sort(&report->tasks, busiest_first);
}
