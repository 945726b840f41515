// SPDX-License-Identifier: GPL-2.0-only
/* task-preemption, kthread-preemption and kworker-preemption: something else runs on the core. */
#include "diagnosis/fixes/remedies.h"
#include "known.h"

#define MOST_MOVED 16

static const char *in_place_of(struct inquiry *inquiry)
{
	return inquiry->finding->victim.tid
		       ? text_of(inquiry, " in place of %s", victim_text(inquiry))
		       : "";
}

static void step_displacement(struct inquiry *inquiry, const char *doing)
{
	const struct who *who = &inquiry->key->displacer;

	step(inquiry, "%s runs on %s%s%s", who->tid ? format_who(who).text : "another task",
	     where_text(inquiry), in_place_of(inquiry), doing);
}

/* A program's threads share a name, and so a finding: move every one that may run here. */
static void fix_move_namesakes(struct inquiry *inquiry, const struct who *who,
			       const struct cpuset *to)
{
	const struct thread *first = thread_of(inquiry->machine, who);
	struct fix *fix = fix_move_thread(inquiry, who, to);
	int moved = 1;

	if (!fix || !fix->command || !first)
		return;
	vec_for_each(thread, &inquiry->machine->threads) {
		struct who other = who_of(thread);

		if (thread == first || !streq(thread->comm, first->comm) ||
		    thread->last_cpu != inquiry->cpu ||
		    !cpuset_has(&thread->affinity, inquiry->cpu) ||
		    focus_has_victim(&inquiry->evidence->focus, thread->tid))
			continue;
		if (moved < MOST_MOVED && fix_move_thread(inquiry, &other, to))
			fix_combine(inquiry, text_of(inquiry, "moves the %d threads named %s to %s",
						     ++moved, first->comm, format_cpus(to).text));
	}
}

static void explain_own_thread(struct inquiry *inquiry)
{
	summarise(inquiry, "%s shares %s with %s, another thread of the same victim",
		  victim_text(inquiry), where_text(inquiry),
		  format_who(&inquiry->key->displacer).text);
	step_displacement(inquiry, "");
	advise(inquiry, "give each busy thread a core of its own");
}

static void explain_ordinary_load(struct inquiry *inquiry)
{
	struct label busiest = format_who(&inquiry->key->displacer);
	bool alone = true;

	vec_for_each(cause, &inquiry->group->causes)
		alone &= (*cause)->key.mechanism != BY_TASK ||
			 (*cause)->key.comm == inquiry->key->comm;
	summarise(inquiry, "%s %s on %s", busiest.text, alone ? "runs" : "and other tasks run",
		  where_text(inquiry));
	step(inquiry, "the core is not isolated, and no task is pinned to it");
	step(inquiry, "%s %s there, as any task may", busiest.text,
	     alone ? "runs" : "and others run");
	advise(inquiry,
	       "to judge an application, name it with -p or --task; to clear a core for one, see `corenoise topo --pick 1`");
	fix_isolate_core(inquiry);
}

void explain_task(struct inquiry *inquiry)
{
	const struct who *intruder = &inquiry->key->displacer;
	const struct thread *thread = thread_of(inquiry->machine, intruder);
	struct cpuset spare = spare_cpus(inquiry, -1);

	blame(inquiry, intruder, inquiry->cpu);
	if (inquiry->group->own) {
		explain_own_thread(inquiry);
		return;
	}
	if (is_ordinary_load(inquiry->evidence, inquiry->group)) {
		explain_ordinary_load(inquiry);
		return;
	}
	summarise(inquiry, "%s runs on %s%s",
		  intruder->tid ? format_who(intruder).text : "Another task", where_text(inquiry),
		  in_place_of(inquiry));
	step_affinity(inquiry, intruder);
	step_displacement(inquiry, thread && policy_is_realtime(thread->policy)
					   ? text_of(inquiry, ", at real-time priority %d",
						     thread->rt_priority)
					   : "");
	fix_move_namesakes(inquiry, intruder, &spare);
	fix_isolate_core(inquiry);
	if (inquiry->key->flags & CAUSE_NO_VICTIM && intruder->comm && inquiry->finding->severity)
		remark(inquiry, "If %s is your application, name it: --task %s", intruder->comm,
		       report_shell_word(inquiry->report, intruder->comm));
	if (!is_timed(inquiry->group->lead))
		remark_how_to_trace(inquiry, "for certain who it is, and for how long");
}

void explain_kthread(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;
	const struct known *known = known_find(KNOWN_THREAD, key->comm);
	const char *waker = origin_text(inquiry, &key->origin);
	struct cpuset spare = spare_cpus(inquiry, -1);
	const struct thread *thread = thread_of(inquiry->machine, &key->displacer);

	blame(inquiry, &key->displacer, inquiry->cpu);
	summarise(inquiry, "The kernel thread %s runs on %s", format_who(&key->displacer).text,
		  where_text(inquiry));
	if (waker)
		step(inquiry, "%s wakes the kernel thread %s", waker, key->comm ?: "");
	step_affinity(inquiry, &key->displacer);
	step_displacement(inquiry, known ? text_of(inquiry, ": it %s", known->purpose) : "");
	if (thread)
		fix_move_thread(inquiry, &key->displacer, &spare);
	known_fix(inquiry, known);
	if (key->origin.kind == ORIGIN_TASK)
		fix_stop_process(inquiry, &key->origin.task, "requests to that thread");
	if (!inquiry->finding->fixes.len)
		advise(inquiry,
		       "if it is not bound to the core, move it with taskset; else stop what gives it work");
}

static void fix_unbound_pool(struct inquiry *inquiry)
{
	struct cpuset spare = spare_cpus(inquiry, -1);

	step_setting(inquiry, WORKQUEUE_MASK,
		     text_of(inquiry, "the item is unbound, and such work may run on %s",
			     where_text(inquiry)));
	if (!cpuset_empty(&spare))
		fix_write_mask(
			inquiry,
			text_of(inquiry, "confines unbound work to %s", format_cpus(&spare).text),
			WORKQUEUE_MASK, &spare);
}

static void fix_bound_pool(struct inquiry *inquiry)
{
	const struct origin *origin = &inquiry->key->origin;
	struct cpuset spare = spare_cpus(inquiry, -1);

	step(inquiry, "the item is bound to the CPU, so no workqueue mask moves it");
	if (origin->kind == ORIGIN_UNKNOWN || origin->cpu != inquiry->cpu)
		return;
	/* It runs where it was queued, so it follows whoever queues it. */
	if (origin->irq >= 0)
		fix_move_irq(inquiry, origin->irq, origin->name);
	else if (origin->task.tid == inquiry->finding->victim.tid && origin->task.tid)
		advise(inquiry,
		       "make the system call that queues it from a thread on a housekeeping core");
	else if (origin->kind == ORIGIN_TASK)
		fix_move_thread(inquiry, &origin->task, &spare);
}

void explain_kworker(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;
	const struct known *known = known_find(KNOWN_WORK, key->function);
	const char *queuer = origin_text(inquiry, &key->origin);
	const char *item = key->function ?: "a work item";

	blame(inquiry, &key->displacer, inquiry->cpu);
	if (key->origin.kind != ORIGIN_WORK)
		blame_origin(inquiry, &key->origin);
	summarise(inquiry, "A kworker runs %s (%s) on %s", item,
		  key->flags & CAUSE_UNBOUND ? "unbound" : "bound", where_text(inquiry));
	if (key->function)
		step(inquiry, "%s queues %s%s", queuer ?: "something outside the trace", item,
		     known_clause(inquiry, known));
	if (key->flags & CAUSE_UNBOUND)
		fix_unbound_pool(inquiry);
	else
		fix_bound_pool(inquiry);
	step_displacement(inquiry, "");
	known_fix(inquiry, known);
	if (key->origin.kind == ORIGIN_TASK)
		fix_stop_process(inquiry, &key->origin.task, "work items");
	if (!key->function)
		remark_how_to_trace(inquiry, "which work item it is, and who queues it");
	if (!inquiry->finding->fixes.len && key->function)
		advise(inquiry, "stop what queues it; a scan with --stacks shows the path");
	remark_other_origins(inquiry);
}
